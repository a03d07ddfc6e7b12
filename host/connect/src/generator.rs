//! The source of a table whose rows are made up.
//!
//! It reads only the clock that it is given, and never sleeps: it says when its next row is due.

mod schedule;
mod values;

use std::sync::Arc;

use symbiote_model::generator::{Field, Generator};
use symbiote_model::{Clock, Moment, Result, RowBatch, Schema, Stored, Table, Watermark};

use crate::{Bell, LiveSource, Tidings};
use schedule::Schedule;
use values::Values;

/// A read gives fewer rows than were asked for, rather than more text than this.
const TEXT_BYTES: usize = 4 << 20;

/// Opens a generator, after a bookmark if there is one. Its time starts with its first read.
pub fn generator(
    table: &Arc<Table>,
    generator: &Generator,
    clock: Arc<dyn Clock>,
    bookmark: Option<&Stored>,
) -> Result<Box<dyn LiveSource>> {
    let (made, last_time): (u64, Option<i64>) = bookmark.map_or(Ok((0, None)), Stored::read)?;
    let fields = || table.scanned.iter().map(|&column| (column, generator.fields[column]));
    let text = fields().map(|(_, field)| if let Field::Text(length) = field { length } else { 0 });
    Ok(Box::new(Generated {
        origins: [table.location.origin()],
        schema: table.scan_schema(),
        columns: fields().map(|(at, field)| Values::new(field, generator.seed, at)).collect(),
        most_rows: (TEXT_BYTES / text.sum::<usize>().max(1)).max(1),
        schedule: Schedule::new(generator.rate, table.reading.is_paced, last_time.map(Moment)),
        made,
        end: generator.rows.unwrap_or(u64::MAX),
        arrival: None,
        clock,
        bell: Bell::new()?,
    }))
}

struct Generated {
    origins: [String; 1],
    schema: Schema,
    /// One for each scanned column.
    columns: Vec<Values>,
    most_rows: usize,
    schedule: Schedule,
    /// The rows so far, in this run and those before it.
    made: u64,
    end: u64,
    arrival: Option<(Moment, Moment)>,
    clock: Arc<dyn Clock>,
    bell: Bell,
}

impl Generated {
    fn left(&self) -> u64 {
        self.end.saturating_sub(self.made)
    }
}

impl LiveSource for Generated {
    fn partitions(&self) -> &[String] {
        &self.origins
    }

    fn read(&mut self, rows: usize, _: &mut dyn Tidings) -> Result<Option<(usize, RowBatch)>> {
        let wanted = self.left().min(rows.min(self.most_rows) as u64);
        let Some(lot) = self.schedule.take(self.clock.now(), wanted) else { return Ok(None) };
        let numbers = self.made..self.made + lot.rows;
        let mut batch = RowBatch::new(&self.schema);
        batch.resize(lot.rows as usize);
        for (column, values) in self.columns.iter().enumerate() {
            values.fill(&mut batch, column, numbers.clone(), lot.times);
        }
        batch.set_cells(self.columns.len(), 0, numbers.map(|number| Some(number + 1)));
        (self.made, self.arrival) = (self.made + lot.rows, Some(lot.arrival));
        if self.left() == 0 {
            self.bell.ring();
        }
        Ok(Some((0, batch)))
    }

    fn watermark(&self) -> Option<Watermark> {
        Some(match (self.left(), self.schedule.last_time) {
            (0, _) => Watermark::END,
            (_, None) => Watermark::START,
            (_, Some(last)) => Watermark::at(last.0.saturating_add(1)),
        })
    }

    fn bell(&self) -> &Bell {
        &self.bell
    }

    fn due(&self) -> Option<Moment> {
        (self.left() > 0).then(|| self.schedule.due().unwrap_or_else(|| self.clock.now()))
    }

    fn arrival(&self) -> Option<(Moment, Moment)> {
        self.arrival
    }

    fn backlog(&self) -> u64 {
        self.schedule.backlog(self.clock.now()).min(self.left())
    }

    fn bookmark(&mut self) -> Stored {
        Stored::of(&(self.made, self.schedule.last_time.map(|time| time.0)))
    }
}
