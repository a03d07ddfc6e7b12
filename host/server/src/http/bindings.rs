//! The routes of bindings.

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde_json::json;
use symbiote_service::{BindingRequest, NodeStatus};
use tokio::runtime::Handle;

use super::body::{self, Bounds};
use super::extract::{Name, NoParameters};
use super::{Context, Json, Reply, listing, reply};

const EXAMPLE: &str = r#"{"name": "vehicles", "node": "north", "source": "camera"}"#;
const MOST_BYTES: usize = 4 << 10;

pub async fn list(State(shared): Context, _: NoParameters) -> Reply {
    listing("bindings", shared.call(|service| Ok(service.bindings())).await?)
}

pub async fn bind(State(shared): Context, _: NoParameters, request: Request) -> Reply {
    let (help, patience) = ("send only a name, a node and a source", shared.limits.read_timeout);
    let body = body::read(request, Bounds { bytes: MOST_BYTES, help, patience }).await?;
    let request: BindingRequest = body::object(&body, EXAMPLE)?;
    let (place, dialer) = (shared.subscribers.take().await?, shared.dialer.clone());
    let ask = move |node: &NodeStatus, stream: &str| {
        // The wait goes on if the client leaves, and so it keeps the place.
        let (_place, path) = (place, format!("/v1/streams/{stream}"));
        let stream = Handle::current().block_on(dialer.ask_node(node, &path))?;
        Ok(stream["sql"].as_str().unwrap_or_default().to_owned())
    };
    let binding = shared.call(move |service| service.bind(&request, ask)).await?;
    Ok((StatusCode::CREATED, Json(binding)).into_response())
}

pub async fn drop(State(shared): Context, Name(name): Name, _: NoParameters) -> Reply {
    let dropped = json!({"dropped": name});
    shared.call(move |service| service.drop_binding(&name)).await?;
    reply(dropped)
}
