//! Reads on past a refusal.
//!
//! Many clients send a whole request before they look at the reply. If nobody took the rest of it,
//! they would see a reset connection, or wait for ever, and never learn what was wrong.

use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{Request, State};
use http_body_util::BodyExt;
use hyper::body::{Frame, SizeHint};
use tokio::runtime::Handle;

pub async fn after_refusal(State(patience): State<Duration>, request: Request) -> Request {
    // A Flight client that reads no acknowledgement finds the refusal only when it closes.
    let patience = if crate::flight::is_grpc(&request) { Duration::MAX } else { patience };
    request.map(|body| Body::new(Lingering { body, patience }))
}

/// A body whose rest is read and thrown away, if it is dropped before its end.
struct Lingering {
    body: Body,
    patience: Duration,
}

impl HttpBody for Lingering {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, axum::Error>>> {
        let frame = ready!(Pin::new(&mut self.body).poll_frame(context));
        if !matches!(frame, Some(Ok(_))) {
            self.body = Body::empty();
        }
        Poll::Ready(frame)
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

impl Drop for Lingering {
    fn drop(&mut self) {
        let (mut body, patience) = (std::mem::take(&mut self.body), self.patience);
        if !body.is_end_stream()
            && let Ok(runtime) = Handle::try_current()
        {
            let discard = async move { while let Some(Ok(_)) = body.frame().await {} };
            runtime.spawn(async move { tokio::time::timeout(patience, discard).await });
        }
    }
}
