//! The HTTP routes. `docs/http.md` describes each, and they are a promise to clients.

mod bindings;
mod body;
mod extract;
mod frames;
mod nodes;
mod profile;
mod queries;
mod results;
mod streams;

use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::http::{Method, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{delete, get, post};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::json::Json;
use crate::problem::{Kind, Problem};
use crate::shared::Shared;
use crate::{console, metrics};
use extract::NoParameters;

/// The header that gives the offset of a reply's first row.
pub const OFFSET_HEADER: &str = "symbiote-offset";
/// The header that says what that offset belongs to. The parameter `log` takes its value.
pub const LOG_HEADER: &str = "symbiote-log";

type Reply = Result<Response, Problem>;
type Context = State<Arc<Shared>>;

pub fn routes(shared: Arc<Shared>) -> Router {
    console::routes()
        .route("/health", get(health))
        .route("/metrics", get(metrics))
        .route("/v1/bindings", get(bindings::list).post(bindings::bind))
        .route("/v1/bindings/{name}", delete(bindings::drop))
        .route("/v1/limits", get(limits))
        .route("/v1/devices", get(devices))
        .route("/v1/check", post(queries::check))
        .route("/v1/explain", post(queries::explain))
        .route("/v1/nodes", get(nodes::list).post(nodes::report))
        .route("/v1/nodes/{name}", get(nodes::inspect).delete(nodes::drop))
        .route("/v1/nodes/{name}/frame", get(frames::of_node))
        .route("/v1/frame", get(frames::own))
        .route("/v1/probe", get(nodes::probe))
        .route("/v1/profile", post(profile::profile))
        .route("/v1/queries", get(queries::list).post(queries::submit))
        .route("/v1/queries/{name}", get(queries::inspect).delete(queries::drop))
        .route("/v1/queries/{name}/stop", post(queries::stop))
        .route("/v1/queries/{name}/start", post(queries::start))
        .route("/v1/queries/{name}/rejects", get(queries::rejects))
        .route("/v1/queries/{name}/results", get(results::of_query))
        .route("/v1/samples", post(profile::sample))
        .route("/v1/streams", get(streams::list))
        .route("/v1/streams/{name}", get(streams::inspect).delete(streams::drop))
        .route("/v1/streams/{name}/rejects", get(streams::rejects))
        .route("/v1/streams/{name}/rows", get(results::of_stream).post(streams::push))
        .method_not_allowed_fallback(bad_method)
        .fallback(no_route)
        .with_state(shared)
}

fn reply(value: impl Serialize) -> Reply {
    Ok(Json(value).into_response())
}

/// A list goes inside an object, which leaves room to say more beside it.
fn listing(name: &str, items: impl Serialize) -> Reply {
    reply(std::collections::BTreeMap::from([(name, items)]))
}

/// How rows are written.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Format {
    #[serde(alias = "json", alias = "ndjson")]
    Jsonl,
    Csv,
}

async fn health(State(shared): Context) -> Reply {
    if shared.stopping.is_cancelled() {
        return Err(Problem::stopping());
    }
    reply(json!({"status": "ok"}))
}

async fn metrics(State(shared): Context, _: NoParameters) -> Reply {
    let text = metrics::scrape(&shared).await?;
    Ok(([(header::CONTENT_TYPE, metrics::CONTENT_TYPE)], text).into_response())
}

async fn limits(State(shared): Context, _: NoParameters) -> Reply {
    let mut limits = json!(shared.service_limits);
    limits["decoded_push_bytes"] = shared.service_limits.decoded_push_bytes().into();
    limits["connections"] = shared.limits.connections.into();
    limits["subscribers"] = shared.limits.subscribers.into();
    limits["pushes"] = shared.limits.pushes.into();
    reply(limits)
}

async fn devices(State(shared): Context, _: NoParameters) -> Reply {
    listing("devices", shared.call(|service| Ok(service.devices())).await?)
}

async fn bad_method(method: Method) -> Problem {
    let help = "use a method that the reply's Allow header lists";
    Kind::BadMethod.because(format!("this route does not take {method}"), help)
}

async fn no_route() -> Problem {
    let help = "start from /v1/queries or /v1/streams; docs/http.md lists every route";
    Kind::NotFound.because("there is no such route", help)
}
