//! Reads one slot's values out of a parcel's rows, a batch at a time.

use symbiote_model::plan::Join;

use super::frames::Values;
use super::parcel::Part;
use super::{Dictionary, Parcel};
use crate::compile::{Encoding, Shipment};

/// Room for values in the order of their parts, and for where each part starts among them.
#[derive(Default)]
pub struct Shipper {
    by_part: Values,
    starts: Vec<usize>,
}

/// What turns text into codes. Behind a join, a code is kept as long as a row of its time.
pub struct Coder<'a> {
    pub dictionary: &'a mut Dictionary,
    pub join: Option<&'a Join>,
}

impl Shipper {
    /// Sets `values` to one for each row id. `shipments` has what each input sends.
    pub fn ship(
        &mut self,
        parcel: &Parcel,
        shipments: [Option<Shipment>; 2],
        coder: &mut Coder,
        values: &mut Values,
    ) {
        self.starts.clear();
        values.clear();
        for part in &parcel.parts {
            self.starts.push(values.numbers.len().wrapping_sub(part.rows.start));
            encode(part, shipments[part.input], coder, values);
        }
        if parcel.is_interleaved {
            std::mem::swap(values, &mut self.by_part);
            let place =
                |&(part, row): &(u32, u32)| self.starts[part as usize].wrapping_add(row as usize);
            values.set_to(&self.by_part, parcel.picks.iter().map(place));
        }
    }
}

fn encode(part: &Part, shipment: Option<Shipment>, coder: &mut Coder, values: &mut Values) {
    let Part { input, batch, rows } = part;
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
