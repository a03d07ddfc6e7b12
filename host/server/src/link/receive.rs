//! The receiver's end of a link: it asks the sender for what comes next, again after each cut.

use std::time::Duration;

use arrow_flight::flight_service_client::FlightServiceClient;
use arrow_flight::{FlightData, Ticket};
use prost::Message;
use symbiote_service::{Entry, Inbox, Tempo, Transport};
use tokio::runtime::Handle;
use tokio::time::{Instant, sleep_until, timeout};
use tonic::metadata::MetadataValue;
use tonic::{Code, Status, Streaming};

use super::age::Ages;
use super::datagram::{Collector, Datagram};
use super::dial::{Backoff, Dialer, cause};
use super::reorder::{Arrival, Reorder};
use super::{Request, TICKET_HEADER, Url, feedback, parcel};

/// A parcel is small unless one of its rows is not.
const MOST_MESSAGE_BYTES: usize = 256 << 20;

/// The longest pause before a prompt link is dialled again.
const PROMPT_PAUSE: Duration = Duration::from_millis(100);

/// Gives each inbox a task.
#[derive(Clone)]
pub struct Receivers {
    pub runtime: Handle,
    pub dialer: Dialer,
    /// Where the server is, if this is a node.
    pub server: Option<Url>,
}

/// Why a session has ended before its link.
enum Cut {
    ForNow(String),
    ForGood(String),
}

impl Transport for Receivers {
    fn receive(&self, inbox: Inbox) {
        let receivers = self.clone();
        self.runtime.spawn(async move {
            tokio::select! {
                () = receivers.follow(&inbox) => {}
                () = inbox.closed() => {}
            }
        });
    }
}

impl Receivers {
    async fn follow(&self, inbox: &Inbox) {
        let (mut backoff, mut last_told) = (Backoff::default(), None);
        loop {
            let before = inbox.ticket();
            let why = match self.session(inbox).await {
                Ok(()) => return,
                Err(Cut::ForGood(why)) => return inbox.fail(&why),
                Err(Cut::ForNow(why)) => why,
            };
            inbox.disconnected(&why);
            if inbox.ticket().offset > before.offset {
                (backoff, last_told) = (Backoff::default(), None);
            }
            // A sender's fragment often starts a moment after its receiver's.
            if before.channel.is_some() && last_told.as_ref() != Some(&why) {
                tracing::warn!(query = before.query, link = before.link, why, "link is down");
                last_told = Some(why);
            }
            match inbox.tempo() {
                Tempo::Checkpointed => backoff.pause().await,
                _ => drop(timeout(PROMPT_PAUSE, backoff.pause()).await),
            }
        }
    }

    async fn session(&self, inbox: &Inbox) -> Result<(), Cut> {
        let peer = inbox.peer();
        let url = match inbox.sender() {
            Some(_) => peer.as_ref().and_then(|peer| peer.address.parse().ok()),
            None => self.server.clone(),
        };
        let url = url.ok_or_else(|| Cut::ForNow("its sender has not reported".into()))?;
        let line = self.dialer.dial(&url).await.map_err(Cut::ForNow)?;
        let collector = match peer.is_some_and(|peer| peer.is_lossy) {
            true => Some(Collector::open(line.local).await?),
            false => None,
        };
        let request =
            Request { link: inbox.ticket(), udp: collector.as_ref().map(|it| it.session) };
        let ticket = serde_json::to_vec(&request).expect("every key is a string");
        let mut client = FlightServiceClient::with_origin(line, url.at("/"))
            .max_decoding_message_size(MOST_MESSAGE_BYTES);
        let mut messages = if inbox.tempo() == Tempo::Checkpointed {
            client.do_get(Ticket::new(ticket)).await?.into_inner()
        } else {
            let mut call = tonic::Request::new(feedback::tell(inbox.clone()));
            call.metadata_mut().insert_bin(TICKET_HEADER, MetadataValue::from_bytes(&ticket));
            client.do_exchange(call).await?.into_inner()
        };
        let opening = messages.message().await?.ok_or_else(ended_early)?;
        inbox.connected(&String::from_utf8_lossy(&opening.app_metadata));
        match collector {
            Some(collector) => merge(inbox, messages, &collector, request.link.offset).await,
            None => relay(inbox, messages).await,
        }
    }
}

async fn relay(inbox: &Inbox, mut messages: Streaming<FlightData>) -> Result<(), Cut> {
    let ages = Ages::default();
    loop {
        let message = messages.message().await?.ok_or_else(ended_early)?;
        for arrival in arrivals(inbox, message, &ages).await? {
            if !deliver(inbox, arrival).await {
                return Ok(());
            }
        }
    }
}

async fn merge(
    inbox: &Inbox,
    mut messages: Streaming<FlightData>,
    collector: &Collector,
    offset: u64,
) -> Result<(), Cut> {
    let (mut order, mut has_end, ages) = (Reorder::new(offset), false, Ages::default());
    loop {
        let (due, has_room) = (order.due(), !order.is_full());
        // No datagram is given up while it lies in the socket.
        tokio::select! {
            biased;
            datagram = collector.next(inbox.schema(), &ages), if has_room => {
                let (Datagram { offset, after, rows, arrived }, bytes) = datagram?;
                let entry = Entry::Rows(rows);
                order.put(Arrival { offset, entry, arrived, bytes, after }, Instant::now());
            }
            () = sleep_until(due.unwrap_or_else(Instant::now)), if due.is_some() => {}
            message = messages.message(), if !has_end && (has_room || due.is_none()) => {
                for arrival in arrivals(inbox, message?.ok_or_else(ended_early)?, &ages).await? {
                    has_end |= matches!(arrival.entry, Entry::End);
                    order.put(arrival, Instant::now());
                }
            }
            else => return Err(ended_early()),
        }
        while let Some(arrival) = order.pop(Instant::now()) {
            if !deliver(inbox, arrival).await {
                return Ok(());
            }
        }
    }
}

/// The first of them is charged with the message's bytes.
async fn arrivals(inbox: &Inbox, message: FlightData, ages: &Ages) -> Result<Vec<Arrival>, Cut> {
    let (schema, ages, mut bytes) =
        (inbox.schema().clone(), ages.clone(), message.encoded_len() as u64);
    let entries =
        tokio::task::spawn_blocking(move || parcel::unpack(&schema, &message, &ages)).await;
    let entries = entries.ok().flatten().ok_or_else(|| {
        Cut::ForGood("its sender sent what is not rows of the link: is it another release?".into())
    })?;
    let arrival = |(offset, (entry, arrived))| Arrival {
        offset,
        entry,
        arrived,
        bytes: std::mem::take(&mut bytes),
        after: 0,
    };
    Ok(entries.into_iter().map(arrival).collect())
}

/// Whether more is wanted.
async fn deliver(inbox: &Inbox, Arrival { offset, entry, arrived, bytes, .. }: Arrival) -> bool {
    let (is_open, is_last) = (inbox.room().await, matches!(entry, Entry::End));
    if is_open {
        inbox.deliver(offset, entry, arrived, bytes);
    }
    is_open && !is_last
}

fn ended_early() -> Cut {
    Cut::ForNow("its sender has closed the connection".into())
}

impl From<Status> for Cut {
    fn from(status: Status) -> Self {
        let is_senders = std::error::Error::source(&status).is_none();
        match status.code() {
            Code::OutOfRange => Self::ForGood(status.message().into()),
            _ if is_senders => Self::ForNow(status.message().lines().take(1).collect()),
            _ => Self::ForNow(cause(status)),
        }
    }
}

impl From<std::io::Error> for Cut {
    fn from(error: std::io::Error) -> Self {
        Self::ForNow(format!("cannot take datagrams: {error}"))
    }
}
