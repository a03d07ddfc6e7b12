//! A source of messages, such as a topic or a pushed stream, and the bell that announces them.

use std::io::{Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::sync::Arc;

use symbiote_model::{Error, Moment, Pace, Result, RowBatch, Stored, Watermark};

use crate::Malformed;

/// A table's rows, in one or more partitions. It never waits.
pub trait LiveSource: Send {
    /// What messages call each partition. The list only grows, and may be empty at first.
    fn partitions(&self) -> &[String];

    /// Up to `rows` of one partition, beside its number, or `None` if nothing is ready.
    ///
    /// They are as `Table::scan_schema`, and the last column numbers them within the partition.
    /// There are none if all that came were skipped. An error comes after the rows before it.
    fn read(&mut self, rows: usize, tidings: &mut dyn Tidings)
    -> Result<Option<(usize, RowBatch)>>;

    /// A promise about all the rows not yet read, if it gives its own watermarks, as it then does
    /// from the start. It is asked after each read, so one that moves rings the bell.
    ///
    /// A source ends only so: with [`Watermark::END`], and nothing more to read.
    fn watermark(&self) -> Option<Watermark> {
        None
    }

    /// It rings when a read may give something. The reader hushes it before it reads.
    fn bell(&self) -> &Bell;

    /// When it will next have rows, if it knows. Its bell need not ring for those.
    fn due(&self) -> Option<Moment> {
        None
    }

    /// When the rows of the last read arrived, if it knows: the first and the last of them. For a
    /// link, that is when the rows that caused them arrived at the sender.
    fn arrival(&self) -> Option<(Moment, Moment)> {
        None
    }

    /// Hears of the slowest stage that its rows meet, and of the rows read that are not past it.
    ///
    /// It is told after each batch, and whenever that has changed.
    fn pace(&mut self, _pace: &Pace) {}

    /// Whether it has rows of a partition yet to give, or cannot tell as its link is down. Such a
    /// partition is not silent, however long it has given nothing.
    fn is_behind(&self, _partition: usize) -> bool {
        false
    }

    /// Whether it is a link whose sender cannot be reached, and so cannot tell of stale sources.
    fn is_cut_off(&self) -> bool {
        false
    }

    /// The rows or messages that wait to be read, as far as it knows.
    fn backlog(&self) -> u64;

    /// Whether a checkpoint should be taken before it is read again, even if none is due. It is
    /// asked after each read, so a source that comes to want one rings its bell.
    fn wants_checkpoint(&self) -> bool {
        false
    }

    /// The place after the last row that was read, from which the source can be opened again.
    fn bookmark(&mut self) -> Stored;

    /// Whether opening it at a bookmark gives again the rows that it has given since.
    fn can_go_back(&self) -> bool {
        true
    }

    /// Hears that the last bookmark is in a durable checkpoint. The one before it may still be
    /// used.
    fn checkpointed(&mut self) {}
}

/// What a [`LiveSource`] tells beside its rows.
pub trait Tidings {
    /// Takes a row that cannot be read. The source itself fails if the table does not skip those.
    fn malformed(&mut self, partition: usize, row: Malformed<'_>) -> Result<()>;

    /// Takes news for the user, such as of a lost link.
    fn warn(&mut self, warning: &str);
}

/// Wakes a thread that waits on files and pipes too. Clones are the same bell.
#[derive(Clone)]
pub struct Bell(Arc<(UnixStream, UnixStream)>);

impl Bell {
    /// A bell that is not ringing.
    pub fn new() -> Result<Self> {
        let ends = UnixStream::pair().and_then(|(ear, clapper)| {
            ear.set_nonblocking(true).and(clapper.set_nonblocking(true)).map(|()| (ear, clapper))
        });
        let ends = ends.map_err(|why| Error::Machine(format!("cannot wait for input: {why}")))?;
        Ok(Self(Arc::new(ends)))
    }

    /// Makes it ring until it is hushed.
    pub fn ring(&self) {
        // It fails only if the socket is full, and so rings already.
        let _ = (&self.0.1).write(&[0]);
    }

    /// Stops its ringing.
    pub fn hush(&self) {
        let mut rings = [0; 512];
        while (&self.0.0).read(&mut rings).is_ok_and(|read| read == rings.len()) {}
    }
}

impl AsFd for Bell {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.0.as_fd()
    }
}
