//! The sender's end of a link. It reads from the disk only when the receiver has room.

use std::net::IpAddr;

use arrow_flight::{FlightData, SchemaAsIpc};
use arrow_ipc::writer::IpcWriteOptions;
use futures::{Stream, StreamExt, stream};
use symbiote_connect::arrow_schema;
use symbiote_service::{Entry, LinkReader};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;
use tonic::Streaming;

use super::datagram::{self, Datagram, Emitter};
use super::parcel::{self, Timed};
use super::{Request, feedback};
use crate::problem::{Kind, Problem};
use crate::shared::{Place, Shared, blocking};

/// A parcel takes whatever is ready, until it has this much.
const PARCEL_BYTES: usize = 256 << 10;
const PARCEL_ENTRIES: usize = 1024;

/// The first message has the schema, and the channel's id as its `app_metadata`. The receiver of a
/// prompt link gives `feedback`.
pub async fn send(
    shared: &Shared,
    Request { link, udp }: Request,
    caller: IpAddr,
    feedback: Option<Streaming<FlightData>>,
) -> Result<impl Stream<Item = Result<FlightData, Problem>> + use<>, Problem> {
    let _place = shared.links.take().await?;
    let reader = shared.call(move |service| service.read_link(&link)).await?;
    let schema = arrow_schema(reader.schema());
    let opening = FlightData::from(SchemaAsIpc::new(&schema, &IpcWriteOptions::default()))
        .with_app_metadata(reader.channel().to_owned());
    let emitter = match udp.filter(|_| shared.is_lossy) {
        Some(session) => Some(Emitter::open(caller, session).await.map_err(Problem::internal)?),
        None => None,
    };
    let heeding = feedback.zip(reader.ear(emitter.is_some())).map(feedback::heed);
    let _heeding = heeding.map(|it| AbortOnDropHandle::new(tokio::spawn(it)));
    let stopping = shared.stopping.clone();
    let sender = Sender { reader, emitter, after: 0, has_ended: false, stopping, _heeding, _place };
    let messages = stream::try_unfold(sender, Sender::next).flat_map(|messages| match messages {
        Ok(messages) => stream::iter(messages.into_iter().map(Ok).collect::<Vec<_>>()),
        Err(problem) => stream::iter(vec![Err(problem)]),
    });
    Ok(stream::iter([Ok(opening)]).chain(messages))
}

struct Sender {
    reader: LinkReader,
    emitter: Option<Emitter>,
    /// The offset after the last entry that has gone over Flight.
    after: u64,
    has_ended: bool,
    stopping: CancellationToken,
    _heeding: Option<AbortOnDropHandle<()>>,
    _place: Place,
}

/// What one look at the channel gives to send.
#[derive(Default)]
struct Load {
    datagrams: Vec<Datagram>,
    messages: Vec<FlightData>,
}

impl Sender {
    async fn next(mut self) -> Result<Option<(Vec<FlightData>, Self)>, Problem> {
        while !self.has_ended {
            let ready = self.stopping.run_until_cancelled(self.reader.ready()).await;
            // The receiver tells its user these words, as why the link is down.
            ready.ok_or_else(|| {
                Kind::Unavailable.because("its sender is stopping", "try again when it is back")
            })?;
            let load;
            (load, self) = blocking(move || Ok((self.load()?, self))).await?;
            if let Some(emitter) = &mut self.emitter {
                for datagram in load.datagrams {
                    emitter.send(datagram).await;
                }
            }
            if !load.messages.is_empty() {
                return Ok(Some((load.messages, self)));
            }
        }
        Ok(None)
    }

    fn load(&mut self) -> Result<Load, Problem> {
        self.reader.catch_up()?;
        let (mut first, mut entries, mut bytes) = (None, Vec::new(), 0);
        // A datagram would only wait at the receiver for a watermark that was held back here.
        let most = if self.emitter.is_some() { 1 } else { PARCEL_ENTRIES };
        while !self.has_ended && bytes < PARCEL_BYTES && entries.len() < most {
            let Some((offset, entry)) = self.reader.poll()? else { break };
            first.get_or_insert(offset);
            bytes += if let Entry::Rows(rows) = &entry { rows.used_bytes() } else { 0 };
            self.has_ended = matches!(entry, Entry::End);
            entries.push((entry, self.reader.arrived()));
        }
        let (mut load, Some(offset)) = (Load::default(), first) else { return Ok(Load::default()) };
        match entries[..] {
            [(Entry::Rows(ref batch), arrived)] if self.emitter.is_some() => {
                let mut taken = 0;
                while taken < batch.len() {
                    let (rows, offset) = (datagram::piece(batch, taken), offset + taken as u64);
                    taken += rows.len();
                    if datagram::fits(&rows) {
                        load.datagrams.push(Datagram { offset, after: self.after, rows, arrived });
                    } else {
                        load.messages.push(self.parcel(offset, &[(Entry::Rows(rows), arrived)])?);
                    }
                }
            }
            _ => load.messages.push(self.parcel(offset, &entries)?),
        }
        Ok(load)
    }

    fn parcel(&mut self, offset: u64, entries: &[Timed]) -> Result<FlightData, Problem> {
        self.after = offset + entries.iter().map(|(entry, _)| entry.span()).sum::<u64>();
        parcel::pack(self.reader.schema(), offset, entries)
    }
}
