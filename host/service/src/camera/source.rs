//! A query's view of its node's camera.

use std::sync::Arc;

use symbiote_connect::{Bell, LiveSource, Tidings};
use symbiote_engine::Size;
use symbiote_model::video::Rows;
use symbiote_model::{Error, Result, RowBatch, Stored, Table, Watermark};
use symbiote_video::Projection;

use super::{NodeCamera, Outset};
use crate::log::Log;
use crate::{Entry, ErrorKind, LinkReader, lock};

pub struct CameraSource {
    camera: Arc<NodeCamera>,
    log: Arc<Log>,
    reader: LinkReader,
    projection: Projection,
    origin: [String; 1],
    watermark: Watermark,
    bell: Arc<Bell>,
    /// The camera's failure, once the user has been told of it.
    told: Option<String>,
}

impl CameraSource {
    /// Reads from a bookmark, or else from the query's outset.
    pub fn open(
        camera: &Arc<NodeCamera>,
        table: &Table,
        outset: &Outset,
        bookmark: Option<&Stored>,
    ) -> Result<Self> {
        let is_events = table.location.video().is_some_and(|video| video.rows == Rows::Events);
        let kind = usize::from(is_events);
        let (channel, (id, start)) = (&camera.channels[kind], &outset.places[kind]);
        if *id != channel.log.id {
            return Err(Error::Input(format!(
                "`{}` was reading a camera that the node has replaced\n  \
                 help: drop the query, and submit it anew",
                table.name
            )));
        }
        let (next, watermark) = bookmark.map_or(Ok((*start, Watermark::START)), Stored::read)?;
        let bell = Arc::new(Bell::new()?);
        lock(&camera.bells).push(Arc::downgrade(&bell));
        Ok(Self {
            camera: camera.clone(),
            log: channel.log.clone(),
            reader: channel.reader(next),
            projection: Projection::new(table),
            origin: [camera.source.origin()],
            watermark,
            bell,
            told: None,
        })
    }

    fn unreadable(&self, error: crate::Error) -> Error {
        if error.kind != ErrorKind::Gone {
            return error.into_input();
        }
        Error::Input(format!(
            "the query has missed {} rows and watermarks of {}, which are no longer kept\n  \
             help: drop it and submit it anew; a camera keeps its last {}",
            self.log.status().first_offset - self.reader.offset(),
            self.log.title,
            Size(self.log.limit)
        ))
    }

    /// A live camera is tried again, so its failure is only news.
    fn tell_of_failure(&mut self, tidings: &mut dyn Tidings) {
        let failure = self.camera.status().error.filter(|_| self.camera.source.is_live());
        if let Some(why) = failure.as_ref().filter(|_| failure != self.told) {
            tidings.warn(&format!("the camera has failed, and is tried again: {why}"));
        }
        self.told = failure;
    }
}

impl LiveSource for CameraSource {
    fn partitions(&self) -> &[String] {
        &self.origin
    }

    fn read(&mut self, _: usize, tidings: &mut dyn Tidings) -> Result<Option<(usize, RowBatch)>> {
        let entry = self.reader.poll().map_err(|error| self.unreadable(error))?;
        let (offset, whole) = match entry {
            Some((offset, Entry::Rows(whole))) => (offset, whole),
            Some((offset, Entry::Watermark(time))) => {
                self.watermark = self.watermark.max(Watermark::at(time));
                (offset, RowBatch::new(self.reader.schema()))
            }
            Some((_, Entry::End)) | None => {
                if self.reader.has_ended() {
                    self.watermark = Watermark::END;
                }
                self.tell_of_failure(tidings);
                return Ok(None);
            }
        };
        Ok(Some((0, self.projection.scan(&whole, offset))))
    }

    fn watermark(&self) -> Option<Watermark> {
        Some(self.watermark)
    }

    fn bell(&self) -> &Bell {
        &self.bell
    }

    fn is_behind(&self, _partition: usize) -> bool {
        self.backlog() > 0
    }

    fn backlog(&self) -> u64 {
        self.log.status().committed_offset.saturating_sub(self.reader.offset())
    }

    fn bookmark(&mut self) -> Stored {
        Stored::of(&(self.reader.offset(), self.watermark))
    }
}
