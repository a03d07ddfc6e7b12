//! Reads the values of the slots out of a parcel's rows.

use std::ops::Range;

use symbiote_abi::SLOTS;
use symbiote_model::plan::Join;

use super::frames::{Frames, Values};
use super::parcel::Part;
use super::{Dictionary, Parcel};
use crate::compile::{Encoding, Shipment};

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
        self.starts.clear();
        self.slots.iter().for_each(|&(slot, _)| frames.values(slot).clear());
        let mut shipped = 0_usize;
        for part @ Part { input, rows, .. } in &parcel.parts {
            self.starts.push(shipped.wrapping_sub(rows.start));
            shipped += rows.len();
            for tile in rows.clone().step_by(TILE_ROWS).map(|at| at..rows.end.min(at + TILE_ROWS)) {
                for &(slot, shipments) in &self.slots {
                    encode(part, &tile, shipments[*input], coder, frames.values(slot));
                }
            }
        }
        let place =
            |&(part, row): &(u32, u32)| self.starts[part as usize].wrapping_add(row as usize);
        for &(slot, _) in &self.slots {
            if parcel.is_interleaved {
                std::mem::swap(frames.values(slot), &mut self.by_part);
                frames.values(slot).set_to(&self.by_part, parcel.picks.iter().map(place));
            }
            frames.shape(slot);
        }
    }
}

fn encode(
    part: &Part,
    rows: &Range<usize>,
    shipment: Option<Shipment>,
    coder: &mut Coder,
    values: &mut Values,
) {
    let Part { input, batch, .. } = part;
    let Shipment { column, encoding } =
        shipment.unwrap_or(Shipment { column: 0, encoding: Encoding::Constant(0) });
    let cells = batch.nullable_cells(column, rows.clone());
    let texts = rows.clone().map(|row| batch.row(row));
    let first = values.numbers.len();
    let has_null = match encoding {
        Encoding::Constant(value) => {
            return values.numbers.resize(first + rows.len(), value.into());
        }
        Encoding::Exact => values.extend(cells, |cell| cell as i64),
        Encoding::Clamped => {
            values.extend(cells, |cell| (cell as i64).clamp(i32::MIN.into(), i32::MAX.into()))
        }
        Encoding::Presence => values.extend(cells, |_| 0),
        Encoding::Code => {
            values.extend(texts.map(|row| (!row.is_null(column)).then_some(row)), |row| {
                let time = coder.join.map_or(i64::MIN, |join| row.int(join.time[*input]));
                coder.dictionary.code(row.text(column), time).into()
            })
        }
        Encoding::LiteralCode => values
            .extend(texts.map(|row| (!row.is_null(column)).then_some(row)), |row| {
                coder.dictionary.literal_code(row.text(column)).into()
            }),
    };
    if has_null {
        let places = (first..).zip(batch.nullable_cells(column, rows.clone()));
        values.nulls.extend(places.filter(|(_, cell)| cell.is_none()).map(|(place, _)| place));
    }
}
