//! The route that compares hardware with software, and that by which it samples a node's tables.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use axum::extract::{Request, State};
use axum::http::header;
use axum::response::IntoResponse;
use symbiote_service::{Error, ErrorKind, Peer, ProfileRequest, SampleOrder, Service};
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use super::body::{self, Bounds};
use super::extract::NoParameters;
use super::{Context, Reply, queries, reply};
use crate::problem::{Kind, Problem};
use crate::shared::Shared;

const LONGEST: Duration = Duration::from_secs(120);
/// An order holds a script, and the declarations of the streams that it reads.
const MOST_ORDER_BYTES: usize = 16 << 20;

/// Tells a profile's work, in both of the ways that it listens, when nobody waits for it.
#[derive(Clone, Default)]
struct Abandonment {
    flag: Arc<AtomicBool>,
    token: CancellationToken,
}

/// A request's wait. It is dropped with the request if the client hangs up.
struct Waiting(Abandonment);

impl Drop for Waiting {
    fn drop(&mut self) {
        self.0.flag.store(true, Relaxed);
        self.0.token.cancel();
    }
}

pub async fn profile(State(shared): Context, _: NoParameters, request: Request) -> Reply {
    let body = queries::read(&shared, request).await?;
    let asked: ProfileRequest = body::object(&body, r#"{"query": "fast", "rows": 5000}"#)?;
    let (runtime, dialer) = (Handle::current(), shared.dialer.clone());
    let comparison = alone(&shared, move |service, Abandonment { flag, token }| {
        let courier = |node: &Peer, order: &SampleOrder| {
            let fetched = runtime.block_on(token.run_until_cancelled(dialer.sample(node, order)));
            fetched.unwrap_or_else(|| Err(Error::new(ErrorKind::Unavailable, "nobody waits")))
        };
        service.profile(&asked, &courier, &flag)
    });
    reply(comparison.await?)
}

pub async fn sample(State(shared): Context, _: NoParameters, request: Request) -> Reply {
    let (help, patience) = ("shorten the script", shared.limits.read_timeout);
    let body = body::read(request, Bounds { bytes: MOST_ORDER_BYTES, help, patience }).await?;
    let order: SampleOrder = serde_json::from_slice(&body).map_err(|_| {
        let help = "only a server sends one, and it must be of this node's release";
        Kind::BadInput.because("bad order for samples", help)
    })?;
    let samples = alone(&shared, move |service, it| service.sample(&order, &it.flag)).await?;
    Ok(([(header::CONTENT_TYPE, "application/octet-stream")], samples).into_response())
}

/// Does the work of one profile at a time, for as long as it is wanted and may last.
async fn alone<T: Send + 'static>(
    shared: &Shared,
    work: impl FnOnce(&Service, Abandonment) -> symbiote_service::Result<T> + Send + 'static,
) -> Result<T, Problem> {
    let place = shared.profiles.soon().await.ok_or_else(|| {
        Kind::Busy.because("another profile is being taken", "try again when it is done")
    })?;
    let waiting = Waiting(Abandonment::default());
    let abandonment = waiting.0.clone();
    let mut working = std::pin::pin!(shared.call(move |service| {
        // The place is free only once the work has stopped.
        let _place = place;
        work(service, abandonment)
    }));
    tokio::select! {
        done = &mut working => done,
        () = tokio::time::sleep(LONGEST) => {
            Err(Kind::Limit.because(format!("the profile took over {LONGEST:?}"), "lower `rows`"))
        }
        () = shared.stopping.cancelled() => {
            // The process must not end under a simulator that still runs.
            drop(waiting);
            let _ = working.await;
            Err(Problem::stopping())
        }
    }
}
