//! `DoPut`: batches into a stream, each acknowledged once it is durable.
//!
//! ```text
//! messages ─▶ append ─▶ (a queue) ─▶ sync ─▶ acknowledgements ─▶ client
//! ```
//!
//! Appending goes on during a sync, and the next sync serves all that was appended meanwhile.
//! Neither ever waits for the client to read. The call ends well only if every batch is durable.

use std::sync::Arc;

use arrow_flight::{FlightData, PutResult};
use futures::{Stream, StreamExt, stream};
use symbiote_connect::IpcDecoder;
use symbiote_service::{Appended, Push, Pusher, SkippedRow};
use tokio::sync::mpsc;
use tokio::time::timeout;
use tonic::{Code, Status, Streaming};

use super::acknowledgements::Acknowledgements;
use super::address::Address;
use crate::problem::{Kind, Problem};
use crate::shared::{Shared, blocking};

/// Batches that may be written and not yet synced. They wait on disk, not in memory.
const MOST_UNSYNCED: usize = 256;

pub async fn start(
    shared: &Arc<Shared>,
    mut messages: Streaming<FlightData>,
) -> Result<impl Stream<Item = Result<PutResult, Problem>> + use<>, Problem> {
    let place = shared.pushes.take().await?;
    let most_bytes = shared.service_limits.push_bytes;
    let first = timeout(shared.limits.read_timeout, messages.message()).await.map_err(|_| {
        Kind::Timeout.because("no message came", "send the descriptor as soon as the call starts")
    })?;
    let first = first.map_err(|status| unreadable(&status, most_bytes))?.unwrap_or_default();
    let name = stream_of(&first)?;
    let pusher = shared.call(move |service| service.pusher(&name)).await?;

    let appender = Appender { decoder: IpcDecoder::new(most_bytes), pusher };
    let messages = stream::iter([Ok(first)]).chain(messages);
    let messages = messages.map(move |it| it.map_err(|status| unreadable(&status, most_bytes)));
    let (acknowledgements, results) = Acknowledgements::new();
    let stopping = shared.stopping.clone();
    tokio::spawn(async move {
        let (appended, unsynced) = mpsc::channel(MOST_UNSYNCED);
        let appending = async move {
            let all = appender.append_all(messages, &appended);
            let ended = stopping.run_until_cancelled(all).await;
            ended.unwrap_or_else(|| Err(Problem::stopping()))
        };
        let (appended, synced) = tokio::join!(appending, sync_all(unsynced, &acknowledgements));
        drop(place);
        acknowledgements.end(synced.and_then(|skipped| {
            appended.and(skipped.map_or(Ok(()), |first| Err(Problem::all_malformed(&first))))
        }));
    });
    Ok(results)
}

fn stream_of(first: &FlightData) -> Result<String, Problem> {
    let address = first.flight_descriptor.as_ref().map(Address::of_descriptor).transpose()?;
    address.as_ref().and_then(Address::stream).map(str::to_owned).ok_or_else(|| {
        let help = "give the first message a descriptor whose path is the stream's name";
        Kind::BadInput.because("the call names no stream", help)
    })
}

struct Appender {
    decoder: IpcDecoder,
    pusher: Pusher,
}

impl Appender {
    async fn append_all(
        mut self,
        mut messages: impl Stream<Item = Result<FlightData, Problem>> + Unpin,
        unsynced: &mpsc::Sender<Appended>,
    ) -> Result<(), Problem> {
        loop {
            let message = tokio::select! {
                message = messages.next() => message,
                // A sync has failed, and its error ends the call.
                () = unsynced.closed() => None,
            };
            let Some(message) = message.transpose()? else { return Ok(()) };
            let appended;
            (appended, self) = blocking(move || Ok((self.append(message)?, self))).await?;
            if let Some(appended) = appended {
                let _ = unsynced.send(appended).await;
            }
        }
    }

    fn append(&mut self, message: FlightData) -> Result<Option<Appended>, Problem> {
        let batch =
            self.decoder.decode(&message.data_header, message.data_body).map_err(|why| {
                let help = "send Arrow IPC, a schema and then record batches within --max-push";
                Kind::BadInput.because(why, help)
            })?;
        Ok(batch.map(|batch| self.pusher.append(Push::Arrow(&batch))).transpose()?)
    }
}

/// Returns the first row of the call, if every one was malformed.
async fn sync_all(
    mut unsynced: mpsc::Receiver<Appended>,
    acknowledgements: &Acknowledgements,
) -> Result<Option<SkippedRow>, Problem> {
    let (mut has_stored, mut first_skipped) = (false, None);
    loop {
        let mut group = Vec::new();
        if unsynced.recv_many(&mut group, MOST_UNSYNCED).await == 0 {
            return Ok(first_skipped.filter(|_| !has_stored));
        }
        let sync = move || Ok(group.into_iter().map(Appended::sync).collect::<Vec<_>>());
        for receipt in blocking(sync).await? {
            let receipt = receipt?;
            has_stored |= receipt.rows > 0;
            first_skipped = first_skipped.or_else(|| receipt.skipped.first().cloned());
            acknowledgements.add(receipt);
        }
    }
}

fn unreadable(status: &Status, most_bytes: usize) -> Problem {
    match status.code() {
        Code::OutOfRange => Kind::TooLarge.because(
            format!("a batch is larger than the limit of {most_bytes} bytes"),
            "send smaller ones, as with `write_table(table, max_chunksize=65536)`, \
             or raise --max-push",
        ),
        _ => Kind::BadInput.because(
            format!("a message cannot be read: {}", status.message()),
            "send again the batches that were not acknowledged",
        ),
    }
}
