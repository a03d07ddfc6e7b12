//! Reads a request's body, within limits of size and time.

use std::time::Duration;

use axum::body::HttpBody;
use axum::extract::Request;
use axum::http::header;
use http_body_util::BodyExt;
use serde::de::DeserializeOwned;
use tokio::time::{Instant, timeout};

use crate::problem::{Kind, Problem};

/// A body must come this fast on average, so that a trickle cannot hold its place for ever.
const LEAST_BYTES_A_SECOND: f64 = 1024.0;

pub struct Bounds {
    pub bytes: usize,
    /// What to do about a larger body.
    pub help: &'static str,
    pub patience: Duration,
}

pub async fn read(request: Request, bounds: Bounds) -> Result<Vec<u8>, Problem> {
    if request.headers().get(header::CONTENT_ENCODING).is_some_and(|it| it != "identity") {
        return Err(Kind::BadInput.because("the body is compressed", "send it as it is"));
    }
    let (mut body, mut bytes, began) = (request.into_body(), Vec::new(), Instant::now());
    bounds.admit(body.size_hint().lower())?;
    loop {
        let earned = Duration::from_secs_f64(bytes.len() as f64 / LEAST_BYTES_A_SECOND);
        let patience = bounds.patience.saturating_sub(began.elapsed().saturating_sub(earned));
        let frame = timeout(patience, body.frame()).await.map_err(|_| {
            let help = "send each request whole, or raise --read-timeout";
            Kind::Timeout.because("the body took too long to come, and none of it was used", help)
        })?;
        let Some(frame) = frame else { return Ok(bytes) };
        let frame = frame.map_err(|_| {
            Kind::BadInput.because("the body broke off, and none of it was used", "send it again")
        })?;
        if let Some(data) = frame.data_ref() {
            bounds.admit((bytes.len() + data.len()) as u64)?;
            bytes.extend_from_slice(data);
        }
    }
}

impl Bounds {
    fn admit(&self, bytes: u64) -> Result<(), Problem> {
        if bytes <= self.bytes as u64 {
            return Ok(());
        }
        let what = format!("the body is larger than the limit of {} bytes", self.bytes);
        Err(Kind::TooLarge.because(what, self.help))
    }
}

/// Neither SQL nor a CSV header starts as a JSON object does.
pub fn is_object(body: &[u8]) -> bool {
    without_byte_order_mark(body).trim_ascii_start().starts_with(b"{")
}

/// An array counts, so that its sender is told how to convert it.
pub fn is_json(body: &[u8]) -> bool {
    matches!(without_byte_order_mark(body).trim_ascii_start(), [b'{' | b'[', ..])
}

/// Reads a JSON object, of which `example` is one.
pub fn object<T: DeserializeOwned>(body: &[u8], example: &str) -> Result<T, Problem> {
    let help = format!("send an object such as {example}");
    // Of a lone string, serde would quote the whole, and it may be a script with a password.
    if !is_object(body) {
        return Err(Kind::BadInput.because("the body is not a JSON object", &help));
    }
    serde_json::from_slice(without_byte_order_mark(body))
        .map_err(|why| Kind::BadInput.because(format!("bad JSON: {why}"), &help))
}

fn without_byte_order_mark(body: &[u8]) -> &[u8] {
    body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body)
}
