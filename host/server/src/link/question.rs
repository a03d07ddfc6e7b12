//! Fetches from a node what is too large, or too seldom needed, for its reports.

use std::time::Duration;

use axum::http::{Method, StatusCode};
use hyper::body::Bytes;
use serde_json::Value;
use symbiote_service::{Error, ErrorKind, NodeState, NodeStatus, Peer, Result, SampleOrder};
use tokio::time::timeout;

use super::Dialer;

const ANSWER_TIME: Duration = Duration::from_secs(10);

impl Dialer {
    /// The JSON object that a node gives for a `GET`. It comes, or fails, within a bounded time.
    pub async fn ask_node(&self, node: &NodeStatus, path: &str) -> Result<Value> {
        let unavailable = |what: &str| {
            let help = "help: see that it runs, and that the server can reach its address";
            Error::new(ErrorKind::Unavailable, format!("node `{}` {what}\n  {help}", node.name))
        };
        if node.state == NodeState::Silent {
            return Err(unavailable("is silent"));
        }
        let exchange = self.ask_at(&node.address, Method::GET, path, Vec::new());
        let answer = timeout(ANSWER_TIME, exchange).await;
        let answer = answer.unwrap_or_else(|_| Err(format!("it took over {ANSWER_TIME:?}")));
        let (status, body) =
            answer.map_err(|why| unavailable(&format!("does not answer: {why}")))?;
        let body: Value = serde_json::from_slice(&body).unwrap_or_default();
        match body["error"]["message"].as_str() {
            Some(why) => Err(Error::new(kind(status), format!("on node `{}`: {why}", node.name))),
            None if status.is_success() && body.is_object() => Ok(body),
            None => Err(unavailable(&format!("answers {status}, but not as a node does"))),
        }
    }

    /// The samples that a node takes for a profile. The caller bounds the wait.
    pub async fn sample(&self, node: &Peer, order: &SampleOrder) -> Result<Vec<u8>> {
        let order = serde_json::to_vec(order).expect("every key is a string");
        let answer = self.ask_at(&node.address, Method::POST, "/v1/samples", order).await;
        let (status, body) = answer.map_err(|why| Error::new(ErrorKind::Unavailable, why))?;
        let kind = match status {
            StatusCode::OK => return Ok(body.into()),
            StatusCode::NOT_FOUND => {
                let why = "it takes no samples\n  help: run the server's release on it";
                return Err(Error::new(ErrorKind::Conflict, why));
            }
            StatusCode::BAD_REQUEST | StatusCode::CONFLICT => ErrorKind::BadQuery,
            StatusCode::FORBIDDEN => ErrorKind::Forbidden,
            StatusCode::UNPROCESSABLE_ENTITY => ErrorKind::Limit,
            _ => ErrorKind::Unavailable,
        };
        let refusal: Value = serde_json::from_slice(&body).unwrap_or_default();
        let why = refusal["error"]["message"].as_str().map(String::from);
        Err(Error::new(kind, why.unwrap_or_else(|| format!("it answers {status}"))))
    }

    async fn ask_at(
        &self,
        address: &str,
        method: Method,
        path: &str,
        body: Vec<u8>,
    ) -> Result<(StatusCode, Bytes), String> {
        self.dial(&address.parse()?).await?.ask(method, path, body).await
    }
}

/// Any other refusal, as of the token, is between the two sites, and no fault of the client's.
fn kind(status: StatusCode) -> ErrorKind {
    match status {
        StatusCode::NOT_FOUND => ErrorKind::NotFound,
        StatusCode::CONFLICT => ErrorKind::Failed,
        StatusCode::GONE => ErrorKind::Gone,
        _ => ErrorKind::Unavailable,
    }
}
