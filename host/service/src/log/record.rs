//! The unit in which a log is written and read: a header, and a stored batch.

use std::time::{Duration, SystemTime};

use symbiote_engine::DEFAULT_BATCH_ROWS;
use symbiote_model::{RowBatch, Schema};

use crate::rows;

pub const HEADER_BYTES: usize = 32;

/// Rows are cut into records of about this size at most, which is all that a reader holds.
const RECORD_BYTES: usize = 512 << 10;

/// The bit beside the count of rows that marks the last record of an append.
const IS_LAST: u32 = 1 << 31;

#[derive(Clone, Copy)]
pub struct Header {
    /// The offset of its first row.
    pub offset: u64,
    /// When its rows arrived, in nanoseconds since 1970.
    arrived: u64,
    pub rows: u32,
    pub is_last: bool,
    pub body_bytes: u32,
    pub body_checksum: u32,
}

/// The records of one append, which lack only their offsets.
pub struct Records {
    bytes: Vec<u8>,
    /// Each header, and where it belongs.
    headers: Vec<(usize, Header)>,
}

impl Header {
    pub fn unpack(bytes: &[u8; HEADER_BYTES]) -> Option<Self> {
        let mut fields = Fields::checked(bytes)?;
        let (offset, arrived, rows) = (fields.u64()?, fields.u64()?, fields.u32()?);
        let (body_bytes, body_checksum) = (fields.u32()?, fields.u32()?);
        let (rows, is_last) = (rows & !IS_LAST, rows & IS_LAST != 0);
        Some(Self { offset, arrived, rows, is_last, body_bytes, body_checksum })
    }

    fn pack(&self) -> Vec<u8> {
        let rows = self.rows | if self.is_last { IS_LAST } else { 0 };
        with_checksum(&[
            &self.offset.to_le_bytes(),
            &self.arrived.to_le_bytes(),
            &rows.to_le_bytes(),
            &self.body_bytes.to_le_bytes(),
            &self.body_checksum.to_le_bytes(),
        ])
    }

    pub fn arrived(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_nanos(self.arrived)
    }
}

impl Records {
    /// Stores the columns of `schema`, which are the first of the batch's.
    pub fn new(schema: &Schema, batch: &RowBatch, arrived: SystemTime) -> Self {
        let arrived = arrived.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let row_bytes = batch.used_bytes().div_ceil(batch.len().max(1)).max(1);
        let step = (RECORD_BYTES / row_bytes).clamp(1, DEFAULT_BATCH_ROWS);
        let mut bytes = Vec::with_capacity(batch.used_bytes() + 2 * HEADER_BYTES);
        let (mut headers, mut part) = (Vec::new(), RowBatch::new(schema));
        for first in (0..batch.len()).step_by(step) {
            let (start, end) = (bytes.len(), batch.len().min(first + step));
            part.clear();
            rows::copy(&mut part, batch, &rows::picks(first..end), 0..schema.width());
            bytes.extend([0; HEADER_BYTES]);
            part.store(&mut bytes);
            let body = &bytes[start + HEADER_BYTES..];
            let header = Header {
                offset: first as u64,
                arrived: arrived.as_nanos() as u64,
                rows: part.len() as u32,
                is_last: end == batch.len(),
                body_bytes: body.len() as u32,
                body_checksum: crc32fast::hash(body),
            };
            headers.push((start, header));
        }
        Self { bytes, headers }
    }

    pub fn rows(&self) -> u64 {
        self.headers.last().map_or(0, |(_, last)| last.offset + u64::from(last.rows))
    }

    pub fn bytes(&self) -> u64 {
        self.bytes.len() as u64
    }

    /// Their bytes, if the first row has this offset.
    pub fn at(mut self, first: u64) -> Vec<u8> {
        for (start, header) in self.headers {
            let header = Header { offset: first + header.offset, ..header };
            self.bytes[start..][..HEADER_BYTES].copy_from_slice(&header.pack());
        }
        self.bytes
    }
}

/// Some fields, and then their CRC.
pub fn with_checksum(fields: &[&[u8]]) -> Vec<u8> {
    let mut bytes = fields.concat();
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// Little-endian numbers, to be taken in order.
pub struct Fields<'a>(pub &'a [u8]);

impl<'a> Fields<'a> {
    /// Those that [`with_checksum`] was given, if they are unharmed.
    pub fn checked(bytes: &'a [u8]) -> Option<Self> {
        let (fields, checksum) = bytes.split_last_chunk()?;
        (crc32fast::hash(fields) == u32::from_le_bytes(*checksum)).then_some(Self(fields))
    }

    pub fn u32(&mut self) -> Option<u32> {
        self.take().map(u32::from_le_bytes)
    }

    pub fn u64(&mut self) -> Option<u64> {
        self.take().map(u64::from_le_bytes)
    }

    pub fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (field, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*field)
    }
}
