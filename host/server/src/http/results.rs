//! Streams rows to a subscriber, one a line.
//!
//! The reply ends properly only if all that was asked for has been sent. On any failure it is cut,
//! and asking again from the next offset brings either more rows or the reason.

use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::response::IntoResponse;
use futures::{StreamExt, stream};
use serde::Deserialize;
use symbiote_connect::Printer;
use symbiote_service::Start;

use super::extract::{self, Name, Parameters};
use super::{Context, Format, LOG_HEADER, OFFSET_HEADER, Reply};
use crate::feed::{Feed, Source, Span};
use crate::shared::Shared;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Choices {
    format: Option<Format>,
    #[serde(default, deserialize_with = "extract::start")]
    from: Option<Start>,
    log: Option<String>,
    committed: Option<bool>,
    follow: Option<bool>,
    limit: Option<u64>,
}

pub async fn of_query(
    State(shared): Context,
    Name(name): Name,
    Parameters(choices): Parameters<Choices>,
    headers: HeaderMap,
) -> Reply {
    rows(&shared, Source::Query(name), choices, &headers).await
}

pub async fn of_stream(
    State(shared): Context,
    Name(name): Name,
    Parameters(choices): Parameters<Choices>,
    headers: HeaderMap,
) -> Reply {
    rows(&shared, Source::Stream(name), choices, &headers).await
}

async fn rows(shared: &Shared, source: Source, choices: Choices, headers: &HeaderMap) -> Reply {
    let Choices { format, from, log, committed, follow, limit } = choices;
    let feed = Feed::open(shared, source, Span::new(from, log, committed, follow, limit)).await?;
    let wants_csv = extract::media_type(headers, header::ACCEPT) == "text/csv";
    let (printer, media_type) = match format.map_or(wants_csv, |format| format == Format::Csv) {
        true => (Printer::csv(feed.schema()), "text/csv; charset=utf-8"),
        false => (Printer::json(feed.schema()), "application/x-ndjson"),
    };
    let place = [(OFFSET_HEADER, feed.start.to_string()), (LOG_HEADER, feed.log().to_owned())];
    let heading = printer.header().to_vec();
    let lines = feed.encoded(move |rows| {
        let mut lines = Vec::new();
        printer.batch(&rows.batch, &mut lines);
        Ok(lines)
    });
    let lines = lines.then(|lines| async {
        if lines.is_err() {
            // What is buffered goes out only while the body waits, and an error discards it.
            tokio::task::yield_now().await;
        }
        lines
    });
    let body = Body::from_stream(stream::iter([Ok(heading)]).chain(lines));
    Ok(([(header::CONTENT_TYPE, media_type)], place, body).into_response())
}
