//! A socket as timely sees it: one that never fails.
//!
//! timely's threads panic if a connection breaks. So a wire gives them only whole messages, and
//! after a break the empty one with which a peer takes its leave. The break is noted for the worker.

use std::io::{self, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use socket2::Socket;
use symbiote_connect::Bell;
use timely::communication::allocator::zero_copy::stream::Stream;
use timely::communication::networking::MessageHeader;

const READ_BYTES: usize = 256 << 10;
const FAREWELL: [u8; size_of::<MessageHeader>()] = [0; _];

/// The connection to one other process.
pub struct Line {
    pub socket: Socket,
    /// It rings once timely has what has come.
    bell: Bell,
    /// How it has ended. All that came before is with timely by then.
    pub end: OnceLock<End>,
    pub bytes_sent: AtomicU64,
}

pub enum End {
    Farewell,
    Break(io::Error),
}

pub struct Wire {
    line: Arc<Line>,
    buffer: Vec<u8>,
    /// In the buffer: where the bytes that timely has had end, and those of whole messages, and all.
    given: usize,
    whole: usize,
    filled: usize,
}

impl Line {
    pub fn new(socket: Socket, bell: Bell) -> Arc<Self> {
        Arc::new(Self { socket, bell, end: OnceLock::new(), bytes_sent: AtomicU64::new(0) })
    }
}

impl Wire {
    pub fn new(line: &Arc<Line>) -> Self {
        Self { line: line.clone(), buffer: Vec::new(), given: 0, whole: 0, filled: 0 }
    }

    /// Waits for a whole message, unless the line ends first.
    fn fill(&mut self) -> Result<(), End> {
        self.buffer.copy_within(self.whole..self.filled, 0);
        (self.given, self.whole, self.filled) = (0, 0, self.filled - self.whole);
        loop {
            while let Some(header) = MessageHeader::try_read(&self.buffer[self.whole..self.filled])
            {
                match header.length {
                    0 if self.whole == 0 => return Err(End::Farewell),
                    0 => break,
                    _ => self.whole += header.required_bytes(),
                }
            }
            if self.whole > 0 {
                return Ok(());
            }
            self.buffer.resize(self.buffer.len().max(self.filled + READ_BYTES), 0);
            match (&self.line.socket).read(&mut self.buffer[self.filled..]) {
                Ok(0) => return Err(End::Break(io::Error::other("its connection has closed"))),
                Ok(bytes) => self.filled += bytes,
                Err(why) if why.kind() == ErrorKind::Interrupted => {}
                Err(why) => return Err(End::Break(why)),
            }
        }
    }
}

impl Read for Wire {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.given == self.whole && self.line.end.get().is_none() {
            self.line.bell.ring();
            if let Err(end) = self.fill() {
                self.line.end.get_or_init(|| end);
                self.line.bell.ring();
                (self.buffer, self.whole) = (FAREWELL.into(), FAREWELL.len());
            }
        }
        let bytes = (&self.buffer[self.given..self.whole]).read(into)?;
        self.given += bytes;
        Ok(bytes)
    }
}

impl Write for Wire {
    /// After a break it takes everything, and sends nothing. The reader finds that break too.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match (&self.line.socket).write_all(bytes) {
            Ok(()) => drop(self.line.bytes_sent.fetch_add(bytes.len() as u64, Relaxed)),
            Err(_) => self.shutdown(Shutdown::Both)?,
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for Wire {
    fn try_clone(&self) -> io::Result<Self> {
        Ok(Self::new(&self.line))
    }

    fn set_nonblocking(&self, nonblocking: bool) -> io::Result<()> {
        self.line.socket.set_nonblocking(nonblocking)
    }

    fn shutdown(&self, how: Shutdown) -> io::Result<()> {
        // It fails only if the connection has gone already.
        self.line.socket.shutdown(how).or(Ok(()))
    }
}
