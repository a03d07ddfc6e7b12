//! Finds the operand that holds a column, and so chooses the columns to ship.

use symbiote_abi::{FIRST_HIGH_HALF, SLOTS, WIDE_SLOTS};
use symbiote_model::{Bounds, Expr, Schema, Storage};

use super::cells::{INT, LONG, Operand};
use super::{Encoding, Reason, Shipment};

/// Where a filter/map finds columns: in the slots of a row, or in those of a join's pair.
pub trait Binding {
    fn schema(&self) -> &Schema;

    /// The operand that holds a column.
    fn bind(&mut self, shipment: Shipment) -> Result<Operand, Reason>;

    /// The operand that holds an expression's value, if an earlier filter/map computes that.
    fn bind_computed(&mut self, _expr: &Expr) -> Option<Result<Operand, Reason>> {
        None
    }

    /// The routes to the low and the high half of a column, as 64 bits.
    fn halves(&mut self, column: usize) -> Result<[u8; 2], Reason>;
}

/// All that an expression can name.
pub struct Columns<'a, B> {
    pub binding: &'a mut B,
    pub literals: &'a mut Literals,
}

impl<'a, B: Binding> Columns<'a, B> {
    pub fn new(binding: &'a mut B, literals: &'a mut Literals) -> Self {
        Self { binding, literals }
    }
}

/// The texts that a program names. Their codes are their places here.
#[derive(Default)]
pub struct Literals(Vec<String>);

impl Literals {
    pub fn code(&mut self, text: &str) -> i128 {
        let code = self.0.iter().position(|known| known == text).unwrap_or_else(|| {
            self.0.push(text.to_owned());
            self.0.len() - 1
        });
        code as i128
    }

    pub fn finish(self) -> Vec<String> {
        self.0
    }
}

impl Shipment {
    pub fn bounds(self, schema: &Schema) -> Bounds {
        let range = schema.data_type(self.column).range();
        match (self.encoding, range) {
            (Encoding::Exact, Some(range)) => Bounds::new(*range.start(), *range.end()),
            (Encoding::Exact, None) => LONG,
            _ => INT,
        }
    }

    /// Whether a column that is sent in this way can stand in for `wanted`.
    pub fn serves(self, wanted: Self) -> bool {
        self.column == wanted.column
            && match wanted.encoding {
                Encoding::Presence => {
                    !matches!(self.encoding, Encoding::Constant(_) | Encoding::Place)
                }
                Encoding::LiteralCode => {
                    matches!(self.encoding, Encoding::Code | Encoding::LiteralCode)
                }
                encoding => self.encoding == encoding,
            }
    }

    /// The shipment that keeps equal values equal and others apart, if there is one.
    pub fn as_key(column: usize, schema: &Schema) -> Option<Self> {
        match schema.data_type(column).storage() {
            Storage::Int => Some(Self { column, encoding: Encoding::Exact }),
            Storage::Text => Some(Self { column, encoding: Encoding::Code }),
            Storage::Wide | Storage::Float => None,
        }
    }
}

/// The slots of the rows of one input.
#[derive(Clone)]
pub struct Slots {
    schema: Schema,
    slots: [Option<Shipment>; SLOTS],
}

impl Slots {
    pub fn new(schema: &Schema) -> Self {
        Self { schema: schema.clone(), slots: [None; SLOTS] }
    }

    pub fn finish(self) -> [Option<Shipment>; SLOTS] {
        self.slots
    }
}

impl Binding for Slots {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn halves(&mut self, column: usize) -> Result<[u8; 2], Reason> {
        let wanted = Some(Shipment { column, encoding: Encoding::Exact });
        let find = |held| self.slots[..WIDE_SLOTS].iter().position(|it| *it == held);
        let slot = find(wanted).or_else(|| find(None)).ok_or_else(no_slot)?;
        self.slots[slot] = wanted;
        Ok([slot as u8, FIRST_HIGH_HALF + slot as u8])
    }

    fn bind(&mut self, wanted: Shipment) -> Result<Operand, Reason> {
        let bounds = wanted.bounds(&self.schema);
        let shipped = self
            .slots
            .iter_mut()
            .enumerate()
            .filter_map(|(slot, held)| Some((slot, held.as_mut()?)));
        for (slot, held) in shipped {
            if wanted.encoding == Encoding::Code && wanted.serves(*held) {
                *held = wanted;
            }
            if held.serves(wanted) {
                return Ok(Operand::slot(slot, held.bounds(&self.schema)));
            }
        }
        // Narrow slots are used first, since any column fits a wide one.
        let narrow = if INT.holds(bounds) { WIDE_SLOTS..SLOTS } else { 0..0 };
        let slot = narrow.chain(0..WIDE_SLOTS).find(|&slot| self.slots[slot].is_none());
        let slot = slot.ok_or_else(no_slot)?;
        self.slots[slot] = Some(wanted);
        Ok(Operand::slot(slot, bounds))
    }
}

fn no_slot() -> Reason {
    format!("a row has {SLOTS} slots, and only {WIDE_SLOTS} of them hold 64 bits")
}
