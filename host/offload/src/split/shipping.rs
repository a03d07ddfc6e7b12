//! Reads the values of the slots out of a parcel's rows.

use std::ops::Range;

use symbiote_abi::{Region, SLOTS};
use symbiote_model::Row;
use symbiote_model::plan::Join;
use symbiote_operators::KeyNumbers;

use super::frames::{Frames, Values};
use super::parcel::Part;
use super::{Dictionary, Parcel};
use crate::compile::{Blueprint, Draft, Encoding, Shipment, State};

/// The rows that are read together: few enough to stay in the first cache from slot to slot.
const TILE_ROWS: usize = 256;

pub struct Shipper {
    /// Each slot that has a column, and what each input sends in it.
    slots: Vec<(usize, [Option<Shipment>; 2])>,
    /// Room for values in the order of their parts, and for where each part starts among them.
    by_part: Values,
    starts: Vec<usize>,
}

/// What turns text into codes. Behind a join, a code is kept as long as a row of its time.
pub struct Coder<'a> {
    pub dictionary: &'a mut Dictionary,
    pub join: Option<&'a Join>,
    pub places: Option<&'a mut Places>,
}

/// Where each key is in the table of changes. The first to come take the places, and keep them.
pub struct Places {
    numbers: KeyNumbers,
    first: u16,
}

impl Places {
    pub fn of(draft: &Draft, blueprint: &Blueprint) -> Option<Self> {
        let State::Changes(changes) = &blueprint.state else { return None };
        let Region { first, count } = blueprint.program.changes.keys;
        let numbers = KeyNumbers::new(&changes.keys, &draft.legs[0].input, count.into());
        Some(Self { numbers, first })
    }

    #[inline]
    fn of_row(&mut self, row: Row<'_>) -> Option<i64> {
        Some(i64::from(self.first) + i64::from(self.numbers.number(row)?))
    }
}

impl Shipper {
    pub fn new(sides: &[[Option<Shipment>; SLOTS]]) -> Self {
        let of_slot =
            |slot| (slot, [0, 1].map(|input| sides.get(input).and_then(|side| side[slot])));
        let slots = (0..SLOTS).map(of_slot).filter(|(_, sent)| *sent != [None; 2]).collect();
        Self { slots, by_part: Values::default(), starts: Vec::new() }
    }

    /// Sets each slot's column to a value for each row id.
    pub fn ship(&mut self, parcel: &Parcel, coder: &mut Coder, frames: &mut Frames) {
        self.slots.iter().for_each(|&(slot, _)| frames.values(slot).clear());
        self.starts.clear();
        let mut shipped = 0_usize;
        for part in &parcel.parts {
            self.starts.push(shipped.wrapping_sub(part.rows.start));
            shipped += part.rows.len();
            for first in part.rows.clone().step_by(TILE_ROWS) {
                let rows = first..part.rows.end.min(first + TILE_ROWS);
                let tile = Tile { part, null_bits: part.batch.null_bits(rows.clone()), rows };
                for &(slot, shipments) in &self.slots {
                    tile.encode(shipments[part.input], coder, frames.values(slot));
                }
            }
        }
        let place =
            |&(part, row): &(u32, u32)| self.starts[part as usize].wrapping_add(row as usize);
        for &(slot, _) in &self.slots {
            if !parcel.picks.is_empty() {
                std::mem::swap(frames.values(slot), &mut self.by_part);
                frames.values(slot).set_to(&self.by_part, parcel.picks.iter().map(place));
            }
            frames.shape(slot);
        }
    }
}

/// Some rows of a part.
struct Tile<'a> {
    part: &'a Part,
    rows: Range<usize>,
    null_bits: u64,
}

impl Tile<'_> {
    fn encode(&self, shipment: Option<Shipment>, coder: &mut Coder, values: &mut Values) {
        let (Part { input, batch, .. }, Values { numbers, nulls }) = (self.part, values);
        let (first, end) = (numbers.len(), numbers.len() + self.rows.len());
        let Some(Shipment { column, encoding }) = shipment else { return numbers.resize(end, 0) };
        let cells = || batch.cells(column, self.rows.clone()).map(|cell| cell as i64);
        let rows = || self.rows.clone().map(|row| batch.row(row));
        match encoding {
            Encoding::Constant(value) => return numbers.resize(end, value.into()),
            Encoding::Place => {
                for row in rows() {
                    let place = coder.places.as_mut().and_then(|places| places.of_row(row));
                    nulls.extend(place.is_none().then_some(numbers.len()));
                    numbers.push(place.unwrap_or(0));
                }
                return;
            }
            Encoding::Exact => numbers.extend(cells()),
            Encoding::Clamped => {
                numbers.extend(cells().map(|it| it.clamp(i32::MIN.into(), i32::MAX.into())))
            }
            Encoding::Presence => numbers.resize(end, 0),
            Encoding::Code => numbers.extend(rows().map(|row| {
                let time = coder.join.map_or(i64::MIN, |join| row.int(join.time[*input]));
                i64::from(coder.dictionary.code(row.text(column), time))
            })),
            Encoding::LiteralCode => {
                numbers.extend(
                    rows().map(|row| i64::from(coder.dictionary.literal_code(row.text(column)))),
                );
            }
        }
        if self.null_bits >> (column % 64) & 1 == 1 {
            for (place, _) in (first..).zip(rows()).filter(|(_, row)| row.is_null(column)) {
                numbers[place] = 0;
                nulls.push(place);
            }
        }
    }
}
