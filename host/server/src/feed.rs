//! A subscription as an asynchronous stream, for HTTP and Flight alike.
//!
//! Rows are read from the disk only when the client has room for them.

use futures::{Stream, stream};
use symbiote_model::Schema;
use symbiote_service::{
    Error, ErrorKind, LogStatus, Next, Rows, Service, Start, Subscription, Visibility,
};
use tokio_util::sync::CancellationToken;

use crate::problem::Problem;
use crate::shared::{Place, Shared, blocking};

/// Whose rows are read.
#[derive(Clone)]
pub enum Source {
    Query(String),
    Stream(String),
}

/// Which of them.
pub struct Span {
    from: Start,
    /// The id of the log that `from` belongs to, if the client knows it.
    log: Option<String>,
    committed: bool,
    /// Whether to wait for rows that are yet to come.
    follow: bool,
    limit: u64,
}

pub struct Feed {
    subscription: Subscription,
    /// Read before the reply starts, so that a failure by then is a plain refusal.
    first: Option<Next>,
    /// The offset of the first row.
    pub start: u64,
    /// The offset at which to end.
    end: u64,
    /// Whether `end` is the client's limit, rather than the end of what there was.
    is_limited: bool,
    follows: bool,
    stopping: CancellationToken,
    _place: Place,
}

/// What comes of one look at the log.
enum Step<T> {
    Give(T),
    Wait,
    End,
}

impl Feed {
    pub async fn open(shared: &Shared, source: Source, span: Span) -> Result<Self, Problem> {
        let (_place, stopping) = (shared.subscribers.take().await?, shared.stopping.clone());
        let open = move |service: &Service| {
            let mut subscription = source.subscribe(service, &span)?;
            let present = match span {
                Span { follow: true, .. } => u64::MAX,
                Span { committed: true, .. } => source.log(service)?.committed_offset,
                _ => source.log(service)?.next_offset,
            };
            let first = subscription.poll()?;
            let start =
                if let Next::Rows(rows) = &first { rows.offset } else { subscription.offset() };
            let limit = start.saturating_add(span.limit);
            let (end, is_limited) = (present.min(limit), limit <= present);
            let (first, follows) = (Some(first), span.follow);
            Ok(Self { subscription, first, start, end, is_limited, follows, stopping, _place })
        };
        shared.call(open).await
    }

    pub fn schema(&self) -> &Schema {
        self.subscription.schema()
    }

    /// The id of the log that the offsets belong to.
    pub fn log(&self) -> &str {
        self.subscription.id()
    }

    /// It ends with an error unless it has given all that was asked for.
    pub fn encoded<T, E>(self, encode: E) -> impl Stream<Item = Result<T, Problem>> + Send
    where
        T: Send + 'static,
        E: FnMut(&Rows) -> Result<T, Problem> + Send + 'static,
    {
        stream::try_unfold((self, encode), |(mut feed, mut encode)| async move {
            loop {
                let step;
                (step, feed, encode) =
                    blocking(move || Ok((feed.step(&mut encode)?, feed, encode))).await?;
                match step {
                    Step::Give(item) => return Ok(Some((item, (feed, encode)))),
                    Step::End => return Ok(None),
                    Step::Wait => {
                        feed.stopping.run_until_cancelled(feed.subscription.ready()).await;
                    }
                }
            }
        })
    }

    fn step<T>(
        &mut self,
        encode: impl FnOnce(&Rows) -> Result<T, Problem>,
    ) -> Result<Step<T>, Problem> {
        let next = match self.first.take() {
            Some(first) => first,
            None if self.subscription.offset() >= self.end => return self.finish(),
            None if self.stopping.is_cancelled() => return Err(Problem::stopping()),
            None => self.subscription.poll()?,
        };
        Ok(match next {
            Next::Rows(mut rows) if rows.offset < self.end => {
                let wanted = (self.end - rows.offset).min(rows.batch.len() as u64);
                rows.batch.truncate(wanted as usize);
                Step::Give(encode(&rows)?)
            }
            Next::Pending if self.follows && self.subscription.offset() < self.end => Step::Wait,
            _ => Step::End,
        })
    }

    /// All that there is of a failed query must not pass for its whole result.
    fn finish<T>(&mut self) -> Result<Step<T>, Problem> {
        match (!self.is_limited).then(|| self.subscription.poll()) {
            Some(Err(error)) if error.kind == ErrorKind::Failed => Err(error.into()),
            _ => Ok(Step::End),
        }
    }
}

impl Source {
    pub fn subscribe(
        &self,
        service: &Service,
        span: &Span,
    ) -> symbiote_service::Result<Subscription> {
        let sees = if span.committed { Visibility::Committed } else { Visibility::Immediate };
        let open = |from| match self {
            Self::Query(name) => service.subscribe(name, from, sees),
            Self::Stream(name) => service.subscribe_to_stream(name, from),
        };
        let check = |subscription: Subscription| match &span.log {
            Some(log) if log != subscription.id() => Err(self.replaced()),
            _ => Ok(subscription),
        };
        // That another log lacks the offset is beside the point.
        open(span.from)
            .or_else(|error| open(Start::Now).and_then(check).and(Err(error)))
            .and_then(check)
    }

    fn replaced(&self) -> Error {
        let (kind, name) = match self {
            Self::Query(name) => ("query", name),
            Self::Stream(name) => ("stream", name),
        };
        let what = format!("{kind} `{name}` has another log: it has been dropped and made again");
        let help = "its offsets have started afresh, so subscribe with no `log` and no offset";
        Error::new(ErrorKind::Gone, format!("{what}\n  help: {help}"))
    }

    fn log(&self, service: &Service) -> symbiote_service::Result<LogStatus> {
        Ok(match self {
            Self::Query(name) => service.query(name)?.status.results,
            Self::Stream(name) => service.stream(name)?.log,
        })
    }
}

impl Span {
    /// Unless a client says otherwise, it gets all rows, for as long as they come.
    pub fn new(
        from: Option<Start>,
        log: Option<String>,
        committed: Option<bool>,
        follow: Option<bool>,
        limit: Option<u64>,
    ) -> Self {
        Self {
            from: from.unwrap_or_default(),
            log,
            committed: committed.unwrap_or(false),
            follow: follow.unwrap_or(true),
            limit: limit.unwrap_or(u64::MAX),
        }
    }
}
