//! One file of a log: a header, a seal, and records.
//!
//! The seal says how much of the file is known to have been synced. What is wrong after that is a
//! torn tail, which nobody was promised. What is wrong before it is damage.

use std::fs::{self, File};
use std::io::ErrorKind::{NotFound, UnexpectedEof};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use super::record::{Fields, HEADER_BYTES, Header, with_checksum};
use crate::disk::{self, VERSION};
use crate::{Error, Result};

const MAGIC: [u8; 8] = *b"symb-log";
const EXTENSION: &str = "log";
const SEAL_AT: usize = 24;
const RECORDS_AT: usize = 44;

/// A place between two records.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Place {
    /// The offset of the row that follows it.
    pub offset: u64,
    pub byte: u64,
}

pub struct Segment {
    path: PathBuf,
    file: File,
    /// The offset of its first row, which is also its name.
    pub first: u64,
}

impl Place {
    /// The place after the record that starts here.
    pub fn after(self, header: &Header) -> Self {
        Self {
            offset: self.offset + u64::from(header.rows),
            byte: self.byte + HEADER_BYTES as u64 + u64::from(header.body_bytes),
        }
    }

    fn pack(self) -> Vec<u8> {
        with_checksum(&[&self.offset.to_le_bytes(), &self.byte.to_le_bytes()])
    }
}

impl Segment {
    /// The first offset and the size of each segment in a folder, in order.
    pub fn list(folder: &Path) -> Result<Vec<(u64, u64)>> {
        let mut segments = Vec::new();
        for path in disk::list(folder)? {
            let first = path.file_stem().and_then(|stem| stem.to_str()?.parse().ok());
            if let Some(first) = first.filter(|&first| path == name(folder, first)) {
                segments.push((first, path.metadata().map_err(Error::at(&path))?.len()));
            }
        }
        Ok(segments)
    }

    pub fn create(folder: &Path, first: u64) -> Result<Self> {
        let header = with_checksum(&[&MAGIC, &VERSION.to_le_bytes(), &first.to_le_bytes()]);
        let seal = Place { offset: first, byte: RECORDS_AT as u64 }.pack();
        disk::replace(&name(folder, first), &[header, seal].concat())?;
        Self::open(folder, first)
    }

    pub fn open(folder: &Path, first: u64) -> Result<Self> {
        let path = name(folder, first);
        let file = File::options().read(true).write(true).open(&path).map_err(Error::at(&path))?;
        let (segment, mut header) = (Self { path, file, first }, [0; SEAL_AT]);
        let fields = segment.read(&mut header, 0)?.then(|| Fields::checked(&header)).flatten();
        match fields.and_then(|mut it| Some((it.take()?, it.u32()?, it.u64()?))) {
            Some((MAGIC, VERSION, offset)) if offset == first => Ok(segment),
            Some((MAGIC, version, _)) if version > VERSION => {
                Err(Error::newer(&segment.path, version))
            }
            _ => Err(Error::damaged(&segment.path, "its header is wrong")),
        }
    }

    pub fn remove(folder: &Path, first: u64) -> Result<()> {
        let path = name(folder, first);
        match fs::remove_file(&path) {
            Err(why) if why.kind() == NotFound => Ok(()),
            removed => removed.map_err(Error::at(&path)),
        }
    }

    pub fn start(&self) -> Place {
        Place { offset: self.first, byte: RECORDS_AT as u64 }
    }

    /// Cuts off a torn tail, and with it all of the append that it was a part of. Gives the end.
    pub fn recover(&self) -> Result<Place> {
        let length = self.file.metadata().map_err(Error::at(&self.path))?.len();
        let sealed = self.sealed()?;
        if length < sealed.byte {
            return Err(Error::damaged(&self.path, "it has lost its end"));
        }
        let (mut end, mut place) = (sealed, sealed);
        while let Some(header) = self.header(place)?
            && self.body(place, &header)?.is_some()
        {
            place = place.after(&header);
            if header.is_last {
                end = place;
            }
        }
        if length > sealed.byte {
            self.truncate(end.byte)?;
            self.sync(end)?;
        }
        Ok(end)
    }

    /// The record that holds a row, and its place, which is at or after `place`.
    pub fn find(&self, offset: u64, mut place: Place) -> Result<(Place, Header)> {
        loop {
            let header = self.header(place)?.ok_or_else(|| self.damaged_at(place))?;
            if offset < place.after(&header).offset {
                return Ok((place, header));
            }
            place = place.after(&header);
        }
    }

    /// The stored batch of the record at a place, unless it is cut short or changed.
    pub fn body(&self, place: Place, header: &Header) -> Result<Option<Vec<u8>>> {
        let mut body = vec![0; header.body_bytes as usize];
        let is_whole = self.read(&mut body, place.byte + HEADER_BYTES as u64)?;
        Ok((is_whole && crc32fast::hash(&body) == header.body_checksum).then_some(body))
    }

    pub fn damaged_at(&self, Place { offset, byte }: Place) -> Error {
        let why = format!("the rows from offset {offset}, at byte {byte}, are not as written");
        Error::damaged(&self.path, why)
    }

    pub fn write(&self, bytes: &[u8], at: u64) -> Result<()> {
        self.file.write_all_at(bytes, at).map_err(Error::at(&self.path))
    }

    pub fn truncate(&self, bytes: u64) -> Result<()> {
        self.file.set_len(bytes).map_err(Error::at(&self.path))
    }

    /// Makes all up to `end` durable. The seal follows, and so never says more than is true.
    pub fn sync(&self, end: Place) -> Result<()> {
        self.file.sync_data().map_err(Error::at(&self.path))?;
        self.write(&end.pack(), SEAL_AT as u64)
    }

    /// Takes back all after `end`. The seal moves first, or the loss would look like damage.
    pub fn cut(&self, end: Place) -> Result<()> {
        self.write(&end.pack(), SEAL_AT as u64)?;
        self.sync(end)?;
        self.truncate(end.byte)?;
        self.sync(end)
    }

    fn sealed(&self) -> Result<Place> {
        let mut seal = [0; RECORDS_AT - SEAL_AT];
        let fields = self.read(&mut seal, SEAL_AT as u64)?.then(|| Fields::checked(&seal));
        let place =
            fields.flatten().and_then(|mut it| Some(Place { offset: it.u64()?, byte: it.u64()? }));
        place.ok_or_else(|| Error::damaged(&self.path, "its seal is wrong"))
    }

    fn header(&self, place: Place) -> Result<Option<Header>> {
        let mut bytes = [0; HEADER_BYTES];
        let header = self.read(&mut bytes, place.byte)?.then(|| Header::unpack(&bytes));
        Ok(header.flatten().filter(|header| header.offset == place.offset))
    }

    /// Says whether the file is long enough.
    fn read(&self, bytes: &mut [u8], at: u64) -> Result<bool> {
        match self.file.read_exact_at(bytes, at) {
            Err(why) if why.kind() == UnexpectedEof => Ok(false),
            read => read.map(|()| true).map_err(Error::at(&self.path)),
        }
    }
}

fn name(folder: &Path, first: u64) -> PathBuf {
    folder.join(format!("{first:020}.{EXTENSION}"))
}
