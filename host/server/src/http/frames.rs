//! Still frames, which are the only video that crosses the network, and only on request.

use axum::extract::State;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Serialize;
use symbiote_service::Still;

use super::extract::{Name, NoParameters};
use super::{Context, Reply, reply};
use crate::problem::Problem;
use crate::shared::blocking;

#[derive(Serialize)]
struct Frame {
    png: String,
    #[serde(flatten)]
    still: Still,
}

/// The server's route, which asks the node.
pub async fn of_node(State(shared): Context, Name(name): Name, _: NoParameters) -> Reply {
    let _place = shared.subscribers.take().await?;
    let node = shared.call(move |service| service.node(&name)).await?;
    reply(shared.dialer.ask_node(&node, "/v1/frame").await?)
}

/// The node's route.
pub async fn own(State(shared): Context, _: NoParameters) -> Reply {
    let _place = shared.subscribers.take().await?;
    let still = shared.call(|service| service.still()).await?;
    let encode = move || {
        let png = lodepng::encode24(&still.rgb, still.width, still.height);
        Ok(Frame { png: BASE64_STANDARD.encode(png.map_err(Problem::internal)?), still })
    };
    reply(blocking(encode).await?)
}
