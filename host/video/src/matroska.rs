//! Reads the Matroska in which ffmpeg hands over raw frames. Unlike bare pixels, it has their size
//! and their times. This knows only what ffmpeg writes: one track, timed in milliseconds.

use std::io::{self, BufRead, ErrorKind, Read};
use std::time::Duration;

use symbiote_model::nanoseconds::SECOND;
use symbiote_vision::Frame;

/// The segment, its info, tracks, track entry and video, a cluster, and a block group.
const PARENTS: [u64; 7] = [0x1853_8067, 0x1549_a966, 0x1654_ae6b, 0xae, 0xe0, 0x1f43_b675, 0xa0];
const DATE: u64 = 0x4461;
const WIDTH: u64 = 0xb0;
const HEIGHT: u64 = 0xba;
const CLUSTER_TIME: u64 = 0xe7;
const SIMPLE_BLOCK: u64 = 0xa3;
const BLOCK: u64 = 0xa1;

/// A block's track, time and flags.
const BLOCK_HEADER_BYTES: usize = 4;
/// Dates count from 2001.
const EPOCH: i64 = 978_307_200 * SECOND;

pub struct Reader<R> {
    input: R,
    /// When the video was made, in nanoseconds since 1970, if it says.
    pub created: Option<i64>,
    width: usize,
    height: usize,
    cluster_time: u64,
}

impl<R: BufRead> Reader<R> {
    pub fn new(input: R) -> Self {
        Self { input, created: None, width: 0, height: 0, cluster_time: 0 }
    }

    /// The next frame beside its time, or `None` at the end.
    pub fn frame(&mut self) -> io::Result<Option<(Frame, Duration)>> {
        while !self.input.fill_buf()?.is_empty() {
            let (id, _) = self.marked()?;
            let size = self.marked().map(|(size, marker)| size ^ marker)?;
            match id {
                SIMPLE_BLOCK | BLOCK => return self.block(size).map(Some),
                DATE => self.created = (self.number(size)? as i64).checked_add(EPOCH),
                WIDTH => self.width = self.number(size)? as usize,
                HEIGHT => self.height = self.number(size)? as usize,
                CLUSTER_TIME => self.cluster_time = self.number(size)?,
                _ if PARENTS.contains(&id) => {}
                _ => io::copy(&mut self.input.by_ref().take(size), &mut io::sink()).map(drop)?,
            }
        }
        Ok(None)
    }

    fn block(&mut self, size: u64) -> io::Result<(Frame, Duration)> {
        if !(BLOCK_HEADER_BYTES..=BLOCK_HEADER_BYTES + 3 * Frame::MAX_PIXELS)
            .contains(&(size as usize))
        {
            return Err(invalid(format!("a frame has {size} bytes")));
        }
        let mut block = vec![0; size as usize];
        self.input.read_exact(&mut block)?;
        let offset = i16::from_be_bytes([block[1], block[2]]);
        let time = Duration::from_millis(self.cluster_time.saturating_add_signed(offset.into()));
        let frame = Frame::from_planes(self.width, self.height, &block[BLOCK_HEADER_BYTES..]);
        Ok((frame.map_err(|why| invalid(why.to_string()))?, time))
    }

    /// A number whose first set bit marks its length, and that bit.
    fn marked(&mut self) -> io::Result<(u64, u64)> {
        let first = self.number(1)?;
        let more = u64::from((first as u8).leading_zeros());
        if more == 8 {
            return Err(invalid("a number has no length".into()));
        }
        Ok((first << (8 * more) | self.number(more)?, 1 << (7 * (more + 1))))
    }

    fn number(&mut self, bytes: u64) -> io::Result<u64> {
        let start = 8_u64.checked_sub(bytes).ok_or(invalid("a number is too long".into()))?;
        let mut digits = [0; 8];
        self.input.read_exact(&mut digits[start as usize..])?;
        Ok(u64::from_be_bytes(digits))
    }
}

fn invalid(fault: String) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, fault)
}
