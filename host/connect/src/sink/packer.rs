//! The bytes of a table's file on their way to the disk, compressed as its name says.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use flate2::write::GzEncoder;
use symbiote_model::Compression;

use crate::{DurableFile, StagedFile};

/// Compresses a file's bytes, and gathers them into larger writes.
pub struct Packer {
    file: BufWriter<Store>,
    compression: Option<Compression>,
    /// The member or frame that is open.
    member: Option<Member>,
    is_empty: bool,
}

pub enum Store {
    Staged(StagedFile),
    Durable(DurableFile),
}

/// Each encodes into memory, from where the packer takes the bytes.
enum Member {
    Gzip(GzEncoder<Vec<u8>>),
    Zstd(zstd::Encoder<'static, Vec<u8>>),
}

impl Packer {
    pub fn new(path: &Path, store: Store) -> Self {
        let is_empty = !matches!(&store, Store::Durable(file) if !file.is_empty());
        let (file, compression) = (BufWriter::new(store), Compression::of_path(path));
        Self { file, compression, member: None, is_empty }
    }

    pub fn store(&mut self) -> &mut Store {
        self.file.get_mut()
    }

    /// Writes out all that it holds, so that the file could end here.
    pub fn end_member(&mut self) -> io::Result<()> {
        if let Some(member) = self.member.take() {
            self.file.write_all(&member.finish()?)?;
        }
        self.file.flush()
    }

    /// Ends the file, and syncs it.
    pub fn close(&mut self) -> io::Result<()> {
        // An archive of nothing still has a member.
        if self.is_empty {
            self.write(&[]).map(drop)?;
        }
        self.end_member()?;
        match self.store() {
            Store::Staged(file) => file.sync(),
            Store::Durable(file) => file.sync().map(drop),
        }
    }
}

impl Write for Packer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.is_empty = false;
        let member = match (&mut self.member, self.compression) {
            (_, None) => return self.file.write(bytes),
            (Some(member), _) => member,
            (none, Some(compression)) => none.insert(Member::new(compression)?),
        };
        member.front().write_all(bytes)?;
        member.hand_over(&mut self.file).map(|()| bytes.len())
    }

    /// Nobody reads a staged file yet, and each flush would make it compress worse.
    fn flush(&mut self) -> io::Result<()> {
        if self.store().is_staged() {
            return Ok(());
        }
        if let Some(member) = &mut self.member {
            member.front().flush()?;
            member.hand_over(&mut self.file)?;
        }
        self.file.flush()
    }
}

impl Store {
    fn is_staged(&self) -> bool {
        match self {
            Self::Staged(file) => file.is_staged(),
            Self::Durable(file) => file.is_staged(),
        }
    }
}

impl Write for Store {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Staged(file) => file.write(bytes),
            Self::Durable(file) => file.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Member {
    fn new(compression: Compression) -> io::Result<Self> {
        Ok(match compression {
            Compression::Gzip => Self::Gzip(GzEncoder::new(Vec::new(), Default::default())),
            Compression::Zstd => {
                let mut encoder = zstd::Encoder::new(Vec::new(), zstd::DEFAULT_COMPRESSION_LEVEL)?;
                encoder.include_checksum(true)?;
                Self::Zstd(encoder)
            }
        })
    }

    fn front(&mut self) -> &mut dyn Write {
        match self {
            Self::Gzip(encoder) => encoder,
            Self::Zstd(encoder) => encoder,
        }
    }

    /// Moves the bytes that are ready to a file.
    fn hand_over(&mut self, file: &mut impl Write) -> io::Result<()> {
        let ready = match self {
            Self::Gzip(encoder) => encoder.get_mut(),
            Self::Zstd(encoder) => encoder.get_mut(),
        };
        file.write_all(ready).map(|()| ready.clear())
    }

    fn finish(self) -> io::Result<Vec<u8>> {
        match self {
            Self::Gzip(encoder) => encoder.finish(),
            Self::Zstd(encoder) => encoder.finish(),
        }
    }
}
