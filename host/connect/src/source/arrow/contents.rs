//! The bytes of Arrow IPC or Parquet, unpacked if the whole file is compressed.

use std::io::ErrorKind;

use symbiote_model::Result;

use crate::source::encoding;
use crate::source::feed::bytes::{self, Bytes};
use crate::source::input::Input;

pub struct Contents {
    input: Input,
    bytes: Bytes,
    /// The input's length, if it is a file whose bytes these are.
    length: Option<u64>,
    read: u64,
}

impl Contents {
    pub fn new(input: &Input) -> Result<Self> {
        let mut start = [0; 4];
        let is_known = input.length().is_some() && input.read_at(&mut start, 0).is_ok();
        let (bytes, length) = match encoding::compression(&start).filter(|_| is_known) {
            Some(compression) => (bytes::unpacked(bytes::of(input), compression), None),
            None => (Ok(bytes::of(input)), input.length()),
        };
        let bytes = bytes.map_err(|fault| input.error(&fault))?;
        Ok(Self { input: input.clone(), bytes, length, read: 0 })
    }

    /// Whether they can also be read from the file, in any order.
    #[cfg(feature = "parquet")]
    pub fn are_stored(&self) -> bool {
        self.length.is_some()
    }

    pub fn share_read(&self) -> Option<f64> {
        Some(self.read as f64 / self.length?.max(1) as f64)
    }

    /// As [`Input::read`].
    pub fn read(&mut self, buffer: &mut [u8]) -> Result<Option<usize>> {
        match self.bytes.read(buffer) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(None),
            Err(error) => Err(bytes::explain(error, &self.input)),
            Ok(bytes) => {
                self.read += bytes as u64;
                Ok(Some(bytes))
            }
        }
    }
}
