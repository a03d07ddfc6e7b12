//! Fetches from a node what is too large, or too seldom needed, for its reports.

use std::time::Duration;

use axum::http::{Method, StatusCode};
use serde_json::Value;
use symbiote_service::{Error, ErrorKind, NodeState, NodeStatus, Result};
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
        let exchange = async {
            self.dial(&node.address.parse()?).await?.ask(Method::GET, path, Vec::new()).await
        };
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
