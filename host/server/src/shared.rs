//! What all requests share: the service, and the places that the limits allow.

use std::sync::Arc;
use std::time::Duration;

use symbiote_service::Service;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::link::Dialer;
use crate::problem::{Kind, Problem};
use crate::{Limits, Settings};

/// How long a request waits for a place, so that a burst of short ones is not refused.
const QUEUE_TIME: Duration = Duration::from_millis(500);

pub struct Shared {
    service: Service,
    pub limits: Limits,
    pub service_limits: symbiote_service::Limits,
    pub pushes: Places,
    pub subscribers: Places,
    /// For the senders of links, each of which has a connection to itself.
    pub links: Places,
    pub profiles: Places,
    pub dialer: Dialer,
    pub has_token: bool,
    pub is_lossy: bool,
    pub connections: TaskTracker,
    pub stopping: CancellationToken,
}

impl Shared {
    pub fn new(service: Service, settings: &Settings, connections: TaskTracker) -> Self {
        let limits = settings.limits;
        Self {
            service_limits: service.limits(),
            service,
            limits,
            pushes: Places::new("pushes", limits.pushes),
            subscribers: Places::new("subscribers", limits.subscribers),
            links: Places::new("connections", limits.connections),
            profiles: Places::new("profiles", 1),
            dialer: Dialer { token: settings.token.clone(), trust: settings.trust.clone() },
            has_token: settings.token.is_some(),
            is_lossy: settings.membership.as_ref().is_some_and(|it| it.is_lossy),
            connections,
            stopping: CancellationToken::new(),
        }
    }

    /// The only way to the service, so that none of its calls blocks a task.
    pub async fn call<T: Send + 'static>(
        &self,
        call: impl FnOnce(&Service) -> symbiote_service::Result<T> + Send + 'static,
    ) -> Result<T, Problem> {
        let service = self.service.clone();
        blocking(move || Ok(call(&service)?)).await
    }
}

/// Does work that may block, on a thread that is lent for it.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Problem> + Send + 'static,
) -> Result<T, Problem> {
    let done = tokio::task::spawn_blocking(work).await;
    done.unwrap_or_else(|_| Err(Problem::internal("the server failed in the midst of the request")))
}

/// Room for so many clients of one kind.
pub struct Places {
    name: &'static str,
    most: usize,
    free: Arc<Semaphore>,
}

/// It is free again once it is dropped.
pub type Place = OwnedSemaphorePermit;

impl Places {
    fn new(name: &'static str, most: usize) -> Self {
        let most = most.min(Semaphore::MAX_PERMITS);
        Self { name, most, free: Arc::new(Semaphore::new(most)) }
    }

    /// A place, if one is free or soon comes to be.
    pub async fn soon(&self) -> Option<Place> {
        tokio::time::timeout(QUEUE_TIME, self.free.clone().acquire_owned()).await.ok()?.ok()
    }

    pub async fn take(&self) -> Result<Place, Problem> {
        let Self { name, most, .. } = self;
        self.soon().await.ok_or_else(|| {
            let what = format!("the server has its limit of {most} {name} at once");
            Kind::Busy.because(what, &format!("try again, or raise --max-{name}"))
        })
    }

    pub fn taken(&self) -> usize {
        self.most - self.free.available_permits()
    }
}
