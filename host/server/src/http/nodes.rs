//! The routes of nodes.

use std::net::IpAddr;

use axum::extract::{Request, State};
use axum::http::header;
use axum::response::IntoResponse;
use serde::Deserialize;
use serde_json::json;
use symbiote_service::Report;

use super::body::{self, Bounds};
use super::extract::{Name, NoParameters, Parameters};
use super::{Context, Reply, listing, reply};
use crate::connection::Caller;
use crate::guard::is_loopback;
use crate::link::Url;
use crate::problem::{Kind, Problem};

const BINARY: [(header::HeaderName, &str); 1] =
    [(header::CONTENT_TYPE, "application/octet-stream")];
const MOST_REPORT_BYTES: usize = 16 << 20;
const MOST_PROBE_BYTES: usize = 1 << 20;

pub async fn list(State(shared): Context, _: NoParameters) -> Reply {
    listing("nodes", shared.call(|service| Ok(service.nodes())).await?)
}

pub async fn inspect(State(shared): Context, Name(name): Name, _: NoParameters) -> Reply {
    reply(shared.call(move |service| service.node(&name)).await?)
}

pub async fn drop(State(shared): Context, Name(name): Name, _: NoParameters) -> Reply {
    let dropped = json!({"dropped": name});
    shared.call(move |service| service.forget_node(&name)).await?;
    reply(dropped)
}

pub async fn report(State(shared): Context, _: NoParameters, request: Request) -> Reply {
    let caller = Caller::of(request.extensions()).clone();
    let mut deltas = caller.reports.lock().await;
    let (help, patience) = ("run fewer queries on this node", shared.limits.read_timeout);
    let body = body::read(request, Bounds { bytes: MOST_REPORT_BYTES, help, patience }).await?;
    let report = deltas.unpack(&body, MOST_REPORT_BYTES);
    let report: Report = report.and_then(|it| Ok(serde_json::from_slice(it)?)).map_err(|why| {
        let help = "only `symbiote node` sends one, and it must be of the server's release";
        Kind::BadInput.because(format!("bad report: {why}"), help)
    })?;
    check_address(&report.address, caller.address.ip(), shared.has_token)?;
    let reply = shared.call(move |service| service.hear(report)).await?;
    let reply = serde_json::to_vec(&reply).expect("every key is a string");
    Ok((BINARY, deltas.pack(reply).map_err(Problem::internal)?).into_response())
}

/// The server and other nodes will dial it, and show it the token.
fn check_address(address: &str, caller: IpAddr, has_token: bool) -> Result<(), Problem> {
    let url: Url =
        address.parse().map_err(|help| Kind::BadInput.because("bad address of a node", help))?;
    if url.is_loopback() && !is_loopback(caller) {
        let what = format!("the node is on another machine, where {url} cannot be reached");
        return Err(Kind::BadInput.because(what, "start it with --listen 0.0.0.0:PORT"));
    }
    if !url.is_loopback() && !has_token {
        let what = format!("a server with no token reaches only loopback addresses, not {url}");
        return Err(Kind::Forbidden.because(what, "give the server and its nodes one token"));
    }
    Ok(())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Load {
    #[serde(default)]
    bytes: usize,
}

pub async fn probe(Parameters(Load { bytes }): Parameters<Load>) -> Reply {
    if bytes > MOST_PROBE_BYTES {
        let what = format!("a probe has at most {MOST_PROBE_BYTES} bytes");
        return Err(Kind::TooLarge.because(what, "ask for fewer"));
    }
    // Zeros would pass too quickly through a link that compresses.
    let mut noise = vec![0; bytes];
    let filled = crate::cryptography().secure_random.fill(&mut noise);
    filled.map_err(|_| Problem::internal("the system gives no random numbers"))?;
    Ok((BINARY, noise).into_response())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_must_be_one_that_the_server_may_and_can_dial() {
        let refusal = |address, caller: [u8; 4], has_token| {
            check_address(address, caller.into(), has_token).err().map(|problem| problem.kind)
        };
        let (near, far) = ([127, 0, 0, 1], [192, 0, 2, 7]);
        assert_eq!(refusal("http://127.0.0.1:9000", near, false), None);
        assert_eq!(refusal("https://north.example:9000", far, true), None);
        assert_eq!(refusal("http://north.example:9000", near, false), Some(Kind::Forbidden));
        assert_eq!(refusal("http://localhost:9000", far, true), Some(Kind::BadInput));
        assert_eq!(refusal("http://127.0.0.1:9000/path", near, true), Some(Kind::BadInput));
    }
}
