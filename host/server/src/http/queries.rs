//! The routes that manage queries.

use std::collections::BTreeMap;

use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use serde::Deserialize;
use serde_json::json;
use symbiote_service::{Offload, Restart, Start, Submission};

use super::body::{self, Bounds};
use super::extract::{self, Name, NoParameters, Parameters};
use super::{Context, Json, Reply, listing, reply};
use crate::problem::{Kind, Problem};
use crate::shared::Shared;

/// The fields of a [`Submission`], for a script that is sent as it is.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Choices {
    name: Option<String>,
    device: Option<String>,
    offload: Option<Offload>,
    #[serde(default, deserialize_with = "extract::start")]
    from: Option<Start>,
    #[serde(default, deserialize_with = "extract::pins")]
    pins: BTreeMap<String, String>,
}

pub async fn submit(
    State(shared): Context,
    Parameters(choices): Parameters<Choices>,
    request: Request,
) -> Reply {
    let submission = submission(&shared, choices, request).await?;
    let submitted = shared.call(move |service| service.submit(&submission)).await?;
    Ok((StatusCode::CREATED, Json(submitted)).into_response())
}

pub async fn explain(
    State(shared): Context,
    Parameters(choices): Parameters<Choices>,
    request: Request,
) -> Reply {
    let submission = submission(&shared, choices, request).await?;
    reply(shared.call(move |service| service.explain(&submission)).await?)
}

pub async fn check(
    State(shared): Context,
    Parameters(choices): Parameters<Choices>,
    request: Request,
) -> Reply {
    let submission = submission(&shared, choices, request).await?;
    reply(shared.call(move |service| service.check(&submission)).await?)
}

pub async fn list(State(shared): Context, _: NoParameters) -> Reply {
    listing("queries", shared.call(|service| Ok(service.queries())).await?)
}

pub async fn inspect(State(shared): Context, Name(name): Name, _: NoParameters) -> Reply {
    reply(shared.call(move |service| service.query(&name)).await?)
}

pub async fn rejects(State(shared): Context, Name(name): Name, _: NoParameters) -> Reply {
    listing("rejects", shared.call(move |service| service.query(&name)).await?.rejects)
}

pub async fn stop(State(shared): Context, Name(name): Name, _: NoParameters) -> Reply {
    reply(shared.call(move |service| service.stop(&name)).await?)
}

pub async fn start(
    State(shared): Context,
    Name(name): Name,
    Parameters(chosen): Parameters<Restart>,
    request: Request,
) -> Reply {
    let sent = match read(&shared, request).await?.trim_ascii() {
        [] => Restart::default(),
        body => body::object(body, r#"{"device": "cpu"}"#)?,
    };
    let restart =
        Restart { device: chosen.device.or(sent.device), offload: chosen.offload.or(sent.offload) };
    reply(shared.call(move |service| service.start(&name, &restart)).await?)
}

pub async fn drop(State(shared): Context, Name(name): Name, _: NoParameters) -> Reply {
    reply(
        shared
            .call(move |service| service.drop_query(&name).map(|()| json!({"dropped": name})))
            .await?,
    )
}

/// The body tells what it is, since `curl -d` calls everything a form.
async fn submission(
    shared: &Shared,
    choices: Choices,
    request: Request,
) -> Result<Submission, Problem> {
    let says_json =
        extract::media_type(request.headers(), header::CONTENT_TYPE) == "application/json";
    let body = read(shared, request).await?;
    let sent = if says_json || body::is_object(&body) {
        body::object(&body, r#"{"sql": "SELECT …", "name": "fast"}"#)?
    } else {
        let not_text = |_| Kind::BadInput.because("the script is not UTF-8", "save it as UTF-8");
        Submission { sql: String::from_utf8(body).map_err(not_text)?, ..Submission::default() }
    };
    Ok(Submission {
        name: choices.name.or(sent.name),
        device: choices.device.or(sent.device),
        offload: choices.offload.or(sent.offload),
        from: choices.from.unwrap_or(sent.from),
        pins: sent.pins.into_iter().chain(choices.pins).collect(),
        ..sent
    })
}

pub async fn read(shared: &Shared, request: Request) -> Result<Vec<u8>, Problem> {
    let bounds = Bounds {
        bytes: shared.service_limits.sql_bytes,
        help: "shorten the script, or raise --max-sql",
        patience: shared.limits.read_timeout,
    };
    body::read(request, bounds).await
}
