//! A lossy link's rows, as UDP datagrams. Its watermarks and its end still go over Flight.
//!
//! | Bytes | |
//! |---|---|
//! | 4 | `SYL` and the version |
//! | 8 | The session's key, which the receiver chose |
//! | 8 | The offset of the first row |
//! | 8 | The offset after all that has gone over Flight before it |
//! | 16 | In version 2, which a prompt link has: the stamp of the rows' age |
//! | | A stored batch |
//! | 4 | The CRC-32 of all that |

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use symbiote_model::{RowBatch, Schema};
use tokio::net::UdpSocket;

use super::age::{Ages, stamp};
use super::parcel::take;

const MAGIC: [u8; 4] = *b"SYL\x01";
const MAGIC_WITH_AGE: [u8; 4] = *b"SYL\x02";
/// It fits IPv6's least MTU, so no path breaks it up.
pub const MOST_BYTES: usize = 1200;
/// What is left after the header, the batch's count of rows, and the checksum.
const MOST_ROW_BYTES: usize = MOST_BYTES - 44 - 8 - 4;

/// A backlog leaves in bursts of so many, lest it overrun the receiver's socket.
const BURST: u64 = 4;
const BURST_PAUSE: Duration = Duration::from_millis(2);

/// What a receiver tells its sender. It cannot name an address: that is the caller's own.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Session {
    port: u16,
    key: u64,
}

pub struct Datagram {
    pub offset: u64,
    /// Where the Flight stream had come to when it was sent.
    pub after: u64,
    pub rows: RowBatch,
    pub arrived: Option<Instant>,
}

impl Datagram {
    fn pack(&self, key: u64) -> Vec<u8> {
        let mut bytes = self.arrived.map_or(MAGIC, |_| MAGIC_WITH_AGE).to_vec();
        bytes.extend([key, self.offset, self.after].map(u64::to_le_bytes).as_flattened());
        bytes.extend(self.arrived.into_iter().flat_map(stamp));
        self.rows.store(&mut bytes);
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    fn unpack(bytes: &[u8], key: u64, schema: &Schema, ages: &Ages) -> Option<Self> {
        let (mut bytes, checksum) = bytes.split_last_chunk()?;
        let is_whole = crc32fast::hash(bytes) == u32::from_le_bytes(*checksum);
        let magic = take(&mut bytes)?;
        let is_ours =
            [MAGIC, MAGIC_WITH_AGE].contains(&magic) && take(&mut bytes)? == key.to_le_bytes();
        (is_whole && is_ours).then_some(())?;
        let [offset, after] = [take(&mut bytes)?, take(&mut bytes)?].map(u64::from_le_bytes);
        let arrived = if magic == MAGIC { None } else { ages.arrived(take(&mut bytes)?) };
        let rows = RowBatch::load(schema, bytes).filter(|rows| !rows.is_empty())?;
        offset.checked_add(rows.len() as u64).map(|_| Self { offset, after, rows, arrived })
    }
}

/// As many rows from `first` on as a datagram holds, or else one that is too long for any.
pub fn piece(batch: &RowBatch, first: usize) -> RowBatch {
    let mut piece = RowBatch::new(batch.schema());
    for row in (first..batch.len()).map(|at| batch.row(at)) {
        let mut alone = RowBatch::new(batch.schema());
        alone.push_row(row);
        if !piece.is_empty() && piece.used_bytes() + alone.used_bytes() > MOST_ROW_BYTES {
            break;
        }
        piece.push_row(row);
    }
    piece
}

pub fn fits(rows: &RowBatch) -> bool {
    rows.used_bytes() <= MOST_ROW_BYTES
}

/// The sender's socket.
pub struct Emitter {
    socket: UdpSocket,
    to: SocketAddr,
    key: u64,
    sent: u64,
}

impl Emitter {
    pub async fn open(caller: IpAddr, Session { port, key }: Session) -> io::Result<Self> {
        let to = SocketAddr::new(caller.to_canonical(), port);
        let from: IpAddr = match to.ip() {
            ip if ip.is_loopback() => ip,
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        Ok(Self { socket: UdpSocket::bind((from, 0)).await?, to, key, sent: 0 })
    }

    pub async fn send(&mut self, datagram: Datagram) {
        // One that cannot be sent is lost like any other, and the receiver counts it.
        let _ = self.socket.send_to(&datagram.pack(self.key), self.to).await;
        self.sent += 1;
        if self.sent.is_multiple_of(BURST) {
            tokio::time::sleep(BURST_PAUSE).await;
        }
    }
}

/// The receiver's socket, for one session.
pub struct Collector {
    socket: UdpSocket,
    pub session: Session,
}

impl Collector {
    pub async fn open(local: IpAddr) -> io::Result<Self> {
        let (socket, mut key) = (UdpSocket::bind((local, 0)).await?, [0; 8]);
        let random = crate::cryptography().secure_random.fill(&mut key);
        random.map_err(|_| io::Error::other("the system gives no random numbers"))?;
        let session = Session { port: socket.local_addr()?.port(), key: u64::from_le_bytes(key) };
        Ok(Self { socket, session })
    }

    /// The next datagram of this session, and its length. It may be cancelled.
    pub async fn next(&self, schema: &Schema, ages: &Ages) -> io::Result<(Datagram, u64)> {
        let mut bytes = [0; MOST_BYTES];
        loop {
            let length = self.socket.recv(&mut bytes).await?;
            if let Some(datagram) =
                Datagram::unpack(&bytes[..length], self.session.key, schema, ages)
            {
                return Ok((datagram, length as u64));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use symbiote_model::{Column, DataType};

    use super::*;

    fn notes(lengths: impl IntoIterator<Item = usize>) -> RowBatch {
        let mut batch = RowBatch::new(&Schema::new([Column::new("note", DataType::Varchar)]));
        lengths.into_iter().for_each(|length| batch.push().set_text(0, &"x".repeat(length)));
        batch
    }

    #[test]
    fn every_piece_fits_a_datagram_but_for_a_row_that_is_too_long() {
        let batch = notes((0..400).chain([MOST_BYTES, 1]));
        let (mut offset, mut too_long) = (0, Vec::new());
        while offset < batch.len() {
            let datagram = Datagram {
                offset: 0,
                after: 0,
                rows: piece(&batch, offset),
                arrived: Some(Instant::now()),
            };
            assert_eq!(fits(&datagram.rows), datagram.pack(1).len() <= MOST_BYTES);
            too_long.extend((!fits(&datagram.rows)).then_some(offset));
            offset += datagram.rows.len();
        }
        assert_eq!(too_long, [400]);
    }

    #[test]
    fn a_stray_a_damaged_or_a_short_datagram_is_dropped() {
        let (schema, ages) = (notes([]).schema().clone(), Ages::default());
        let bytes = Datagram { offset: 5, after: 3, rows: notes([2, 4]), arrived: None }.pack(77);
        let whole = Datagram::unpack(&bytes, 77, &schema, &ages).unwrap();
        assert_eq!((whole.offset, whole.after, whole.rows.row(1).text(0)), (5, 3, "xxxx"));
        assert!(Datagram::unpack(&bytes, 78, &schema, &ages).is_none());
        for at in 0..bytes.len() {
            let mut damaged = bytes.clone();
            damaged[at] ^= 1;
            assert!(Datagram::unpack(&damaged, 77, &schema, &ages).is_none());
            assert!(Datagram::unpack(&bytes[..at], 77, &schema, &ages).is_none());
        }
    }
}
