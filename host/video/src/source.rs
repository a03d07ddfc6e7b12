//! A camera, as the source of one table.

use std::time::Duration;

use symbiote_connect::{Bell, LiveSource, Tidings};
use symbiote_model::video::{Rows, Source};
use symbiote_model::{Moment, Result, RowBatch, Stored, Table, Watermark};

use crate::{Camera, Gauge, Projection, Sightings, Vision};

/// How long a read waits for a file's next frame. Were it not to wait, the turns that a query's
/// sources take would differ from run to run. Were it to wait for ever, it could not be stopped.
const PATIENCE: Duration = Duration::from_secs(1);

/// The rows of a video table.
pub struct VideoSource {
    camera: Camera,
    rows: Rows,
    projection: Projection,
    origins: [String; 1],
    is_live: bool,
    lines: u64,
    gauge: Gauge,
}

impl VideoSource {
    /// Opens the source of a video table, after a bookmark if there is one.
    pub fn open(
        table: &Table,
        source: &Source,
        vision: Vision,
        bookmark: Option<&Stored>,
    ) -> Result<Self> {
        let video = table.location.video().expect("the table is a video");
        let stored: Option<(u64, Stored)> = bookmark.map(Stored::read).transpose()?;
        let (lines, bookmark) = stored.unzip();
        let pacing = (source, table.reading.is_paced);
        let camera = Camera::start(pacing, &video.options, vision, bookmark.as_ref())?;
        let gauge = Gauge::default();
        gauge.set(camera.facts());
        Ok(Self {
            camera,
            rows: video.rows,
            projection: Projection::new(table),
            origins: [source.origin()],
            is_live: source.is_live(),
            lines: lines.unwrap_or(0),
            gauge,
        })
    }

    /// Shows what it has read.
    pub fn gauge(&self) -> Gauge {
        self.gauge.clone()
    }
}

impl LiveSource for VideoSource {
    fn partitions(&self) -> &[String] {
        &self.origins
    }

    fn read(
        &mut self,
        rows: usize,
        tidings: &mut dyn Tidings,
    ) -> Result<Option<(usize, RowBatch)>> {
        if !self.is_live {
            self.camera.wait(PATIENCE);
        }
        let read = self.camera.read(rows, &mut |warning| tidings.warn(warning))?;
        let Some(Sightings { vehicles, events }) = read else { return Ok(None) };
        let whole = if self.rows == Rows::Vehicles { vehicles } else { events };
        let batch = self.projection.scan(&whole, self.lines + 1);
        self.lines += batch.len() as u64;
        self.gauge.set(self.camera.facts());
        Ok(Some((0, batch)))
    }

    fn watermark(&self) -> Option<Watermark> {
        Some(self.camera.watermark())
    }

    fn bell(&self) -> &Bell {
        self.camera.bell()
    }

    fn arrival(&self) -> Option<(Moment, Moment)> {
        self.camera.captured().filter(|_| self.is_live).map(|at| (at, at))
    }

    fn backlog(&self) -> u64 {
        0
    }

    fn bookmark(&mut self) -> Stored {
        Stored::of(&(self.lines, self.camera.bookmark()))
    }
}
