//! What the tracker tells, as rows.

use std::time::Duration;

use symbiote_model::video::Rows as Kind;
use symbiote_model::{RowBatch, Schema, Table};
use symbiote_vision::{Event, Rows, Vehicle};

/// A vehicle or an event, with the time and the id of its row.
pub(crate) struct Sighting {
    pub time: i64,
    pub id: u64,
    what: What,
}

enum What {
    Vehicle(Vehicle),
    Event(Event),
}

impl Sighting {
    /// All the rows, in order of time.
    pub fn all_of(rows: &Rows, origin: i64, spent_ids: u64) -> Vec<Self> {
        let new = |time, id, what| Self { time: instant(origin, time), id: spent_ids + id, what };
        let vehicles =
            rows.vehicles.iter().map(|it| new(it.time, it.id, What::Vehicle(it.clone())));
        let events = rows.events.iter().map(|it| new(it.time, it.id, What::Event(it.clone())));
        let mut all: Vec<_> = vehicles.chain(events).collect();
        all.sort_by_key(|sighting| sighting.time);
        all
    }

    pub fn kind(&self) -> Kind {
        match self.what {
            What::Vehicle(_) => Kind::Vehicles,
            What::Event(_) => Kind::Events,
        }
    }

    /// Its lane, and its direction or its kind of event.
    pub fn gist(&self) -> (u32, &'static str) {
        match &self.what {
            What::Vehicle(vehicle) => (vehicle.lane, vehicle.direction.name()),
            What::Event(event) => (event.lane, event.kind.name()),
        }
    }

    /// Adds its row to a batch that has the schema of its kind.
    pub fn push_to(&self, batch: &mut RowBatch) {
        let mut row = batch.push();
        row.set_int(0, self.time);
        match &self.what {
            What::Vehicle(vehicle) => {
                row.set_int(1, self.id as i64);
                row.set_int(2, vehicle.lane.into());
                row.set_text(3, vehicle.direction.name());
                row.set_text(4, vehicle.size_class.name());
                row.set_float(5, vehicle.length);
                row.set_float(6, vehicle.speed);
            }
            What::Event(event) => {
                row.set_text(1, event.kind.name());
                row.set_int(2, self.id as i64);
                row.set_int(3, event.lane.into());
                match event.from_lane {
                    Some(lane) => row.set_int(4, lane.into()),
                    None => row.set_null(4),
                }
            }
        }
    }
}

/// A time within a video, in nanoseconds since 1970.
pub(crate) fn instant(origin: i64, time: Duration) -> i64 {
    origin.saturating_add(time.as_nanos().try_into().unwrap_or(i64::MAX))
}

/// Turns a camera's rows into those that a video table's scan gives.
pub struct Projection {
    schema: Schema,
    /// The camera's column for each of the scan's but the last.
    columns: Vec<usize>,
}

impl Projection {
    /// The planner has seen to it that the table's columns are among those of its rows.
    pub fn new(table: &Table) -> Self {
        let whole = table.location.video().expect("the table is a video").rows.schema();
        let place = |&column: &usize| {
            let name = &table.schema.columns()[column].name;
            let place = whole.columns().iter().position(|it| it.name.eq_ignore_ascii_case(name));
            place.expect("a video's table has only the video's columns")
        };
        Self { schema: table.scan_schema(), columns: table.scanned.iter().map(place).collect() }
    }

    /// The scan's rows, numbered from `first_line`.
    pub fn scan(&self, whole: &RowBatch, first_line: u64) -> RowBatch {
        let mut batch = RowBatch::with_capacity(&self.schema, whole.len());
        for (from, line) in whole.rows().zip(first_line..) {
            let mut row = batch.push();
            self.columns.iter().enumerate().for_each(|(to, &column)| row.copy(to, from, column));
            row.set_int(self.columns.len(), line as i64);
        }
        batch
    }
}
