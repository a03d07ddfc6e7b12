//! The routes that manage streams, and push rows into them.

use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use serde::Deserialize;
use serde_json::json;
use symbiote_service::Push;

use super::body::{self, Bounds};
use super::extract::{self, Name, NoParameters, Parameters};
use super::{Context, Format, Json, Reply, listing, reply};
use crate::problem::{Kind, Problem};
use crate::shared::blocking;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Choices {
    format: Option<Format>,
}

pub async fn list(State(shared): Context, _: NoParameters) -> Reply {
    listing("streams", shared.call(|service| Ok(service.streams())).await?)
}

pub async fn inspect(State(shared): Context, Name(name): Name, _: NoParameters) -> Reply {
    reply(shared.call(move |service| service.stream(&name)).await?)
}

pub async fn rejects(State(shared): Context, Name(name): Name, _: NoParameters) -> Reply {
    listing("rejects", shared.call(move |service| service.stream_rejects(&name)).await?)
}

pub async fn drop(State(shared): Context, Name(name): Name, _: NoParameters) -> Reply {
    reply(
        shared
            .call(move |service| service.drop_stream(&name).map(|()| json!({"dropped": name})))
            .await?,
    )
}

/// Replies once the rows are durable.
pub async fn push(
    State(shared): Context,
    Name(name): Name,
    Parameters(choices): Parameters<Choices>,
    request: Request,
) -> Reply {
    let place = shared.pushes.take().await?;
    let pusher = shared.call(move |service| service.pusher(&name)).await?;
    let media_type = extract::media_type(request.headers(), header::CONTENT_TYPE);
    let bounds = Bounds {
        bytes: shared.service_limits.push_bytes,
        help: "send the rows in pieces, as `symbiote push` does, or raise --max-push",
        patience: shared.limits.read_timeout,
    };
    let body = body::read(request, bounds).await?;
    let push = move || {
        // The work goes on if the client leaves, and so it keeps the place.
        let _place = place;
        let rows = match choices.format.unwrap_or_else(|| guess(&media_type, &body)) {
            Format::Jsonl => Push::JsonLines(&body),
            Format::Csv => Push::Csv(with_lines(&body)?),
        };
        Ok(pusher.push(rows)?)
    };
    let receipt = blocking(push).await?;
    match receipt.skipped.first().filter(|_| receipt.rows == 0) {
        // The receipt lets a client that sends a file in pieces count the rows, and go on.
        Some(first) => {
            let refusal = json!({"error": Problem::all_malformed(first), "receipt": receipt});
            Ok((StatusCode::BAD_REQUEST, Json(refusal)).into_response())
        }
        None => reply(receipt),
    }
}

fn guess(media_type: &str, body: &[u8]) -> Format {
    match media_type {
        "text/csv" => Format::Csv,
        _ if media_type.contains("json") || body::is_json(body) => Format::Jsonl,
        _ => Format::Csv,
    }
}

/// `curl -d @FILE` strips line breaks, which would make a whole file pass for a header.
fn with_lines(csv: &[u8]) -> Result<&[u8], Problem> {
    if csv.is_empty() || csv.iter().any(|byte| matches!(byte, b'\n' | b'\r')) {
        return Ok(csv);
    }
    let help = "send a header and then rows; with curl use --data-binary, not -d";
    Err(Kind::BadInput.because("the body is one line of CSV, so it holds no row", help))
}
