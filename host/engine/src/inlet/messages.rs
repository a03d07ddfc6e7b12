//! The rows of a topic, a pushed stream, a link or a video, with `'max-jump'` for each partition.

use std::sync::Arc;

use symbiote_brokers::Resumption;
use symbiote_connect::{JumpLimit, LiveSource, Poll};
use symbiote_model::{Error, Location, PARTITION_BITS, Result, Share, Stored, Table, Watermark};
use symbiote_video::{Gauge, VideoSource};

use super::Access;
use crate::ledger::SourceClerk;
use crate::scan::{Clerk, position};
use crate::{links, natives};

/// The streams of a service.
pub trait Streams {
    /// Opens a table's stream, after a bookmark if there is one.
    fn open(&self, table: &Arc<Table>, bookmark: Option<&Stored>) -> Result<Box<dyn LiveSource>>;
}

pub struct Inbox {
    table: Arc<Table>,
    pub source: Box<dyn LiveSource>,
    /// Which partitions it reads. It knows of the others too.
    pub share: Share,
    /// The source's own watermark after the last read, if it gives those.
    pub promise: Option<Watermark>,
    /// What has been read of its video, if it watches one itself.
    pub gauge: Option<Gauge>,
    /// One for each partition, if the table has a `'max-jump'`.
    jump_limits: Vec<JumpLimit>,
    /// An error that waits for the rows before it to leave.
    failure: Option<Error>,
}

impl Inbox {
    pub fn open(
        table: &Arc<Table>,
        access: Access,
        share: Share,
        bookmark: Option<&Stored>,
    ) -> Result<Self> {
        let stored: Option<(Stored, Vec<Stored>)> = bookmark.map(Stored::read).transpose()?;
        let (bookmark, saved_limits) = stored.unzip();
        let mut jump_limits = Vec::new();
        for saved in saved_limits.iter().flatten() {
            let mut limit = JumpLimit::new(table).ok_or_else(Stored::misfit)?;
            limit.restore(saved)?;
            jump_limits.push(limit);
        }
        let bookmark = bookmark.as_ref();
        let mut gauge = None;
        let source: Box<dyn LiveSource> = match (&table.location, access.streams) {
            (Location::Video(video), streams) => match (&video.source, streams) {
                (Some(source), _) => {
                    let opened =
                        VideoSource::open(table, source, access.settings.vision, bookmark)?;
                    gauge = Some(opened.gauge());
                    Box::new(opened)
                }
                (None, Some(streams)) => streams.open(table, bookmark)?,
                (None, None) => return Err(needs_node(table)),
            },
            (Location::Topic(topic), _) => {
                let resumption = access.identity.map(|identity| Resumption { identity, bookmark });
                symbiote_brokers::source(table, topic, share, resumption)?
            }
            (Location::Generator(generator), _) => {
                symbiote_connect::generator(table, generator, access.timeline.clone(), bookmark)?
            }
            (Location::Rust, _) => {
                natives::required(access.natives, &table.name)?.source(table, bookmark)?
            }
            (Location::Violations, None) => {
                access.violations.open(table, access.timeline.clone())?
            }
            (Location::Link(_), _) => {
                links::required(access.links, table)?.receiver(table, bookmark)?
            }
            (_, Some(streams)) => streams.open(table, bookmark)?,
            (_, None) => {
                return Err(Error::Input(format!(
                    "`{}` is a stream, and only the service has those\n  \
                     help: start `symbiote serve`, and give it the query with `symbiote submit`",
                    table.name
                )));
            }
        };
        let promise = source.watermark().map(|_| Watermark::START);
        Ok(Self { table: table.clone(), source, share, promise, gauge, jump_limits, failure: None })
    }

    pub fn partitions(&self) -> usize {
        self.source.partitions().len()
    }

    pub fn bookmark(&mut self) -> Stored {
        let jump_limits: Vec<_> = self.jump_limits.iter().map(JumpLimit::save).collect();
        Stored::of(&(self.source.bookmark(), jump_limits))
    }

    /// The bookmark of a whole topic, from those of the workers that share its partitions.
    pub fn merge(shares: &[Stored]) -> Result<Stored> {
        let (places, jump_limits): (Vec<Stored>, Vec<Vec<Stored>>) =
            Stored::read_all(shares)?.into_iter().unzip();
        Ok(Stored::of(&(symbiote_brokers::merge_bookmarks(&places)?, Share::gather(&jump_limits))))
    }

    fn video_bytes(&self) -> u64 {
        self.gauge.as_ref().map_or(0, |gauge| gauge.read().bytes)
    }

    /// The rows that are ready, beside their partition.
    pub fn read(&mut self, rows: usize, clerk: &mut SourceClerk) -> Result<(usize, Poll)> {
        self.failure.take().map_or(Ok(()), Err)?;
        self.source.bell().hush();
        clerk.name_partitions(self.source.partitions());
        let bytes_before = self.video_bytes();
        let read = self.source.read(rows, clerk)?;
        clerk.name_partitions(self.source.partitions());
        if self.partitions() > 1 << PARTITION_BITS {
            let (origin, most) = (self.table.location.origin(), 1 << PARTITION_BITS);
            return Err(Error::Limit(format!("{origin} has more than {most} partitions")));
        }
        self.promise = self.source.watermark();
        let Some((partition, mut batch)) = read else {
            let has_ended = self.promise == Some(Watermark::END);
            return Ok((0, if has_ended { Poll::End } else { Poll::Pending }));
        };
        let new = (self.jump_limits.len()..=partition).map_while(|_| JumpLimit::new(&self.table));
        self.jump_limits.extend(new);
        if let Some(limit) = self.jump_limits.get_mut(partition) {
            let origin = &self.source.partitions()[partition];
            let kept =
                limit.enforce(&mut batch, origin, &mut |row| clerk.malformed(partition, row));
            self.failure = kept.err();
        }
        clerk.well_formed(batch.len(), Some((self.video_bytes() - bytes_before) as f64));
        if partition > 0 && !self.table.is_link() {
            let column = batch.schema().width() - 1;
            let lines = batch.cells(column, 0..batch.len());
            let positions: Vec<_> = lines.map(|line| position(partition, line)).collect();
            batch.set_cells(column, 0, positions.into_iter().map(Some));
        }
        Ok((partition, Poll::Rows(batch)))
    }
}

fn needs_node(table: &Table) -> Error {
    Error::Input(format!(
        "`{}` is the camera of node `{}`, and only the service has nodes\n  \
         help: give the table a 'path', or give the query to the server with `symbiote submit`",
        table.name,
        table.site()
    ))
}
