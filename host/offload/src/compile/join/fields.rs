//! The four fields that a join stores with each row, and where a pair has them.

use symbiote_abi::NARROW_SLOTS;
use symbiote_model::{Bounds, Expr, Schema};

use crate::compile::cells::{INT, Operand};
use crate::compile::slots::Binding;
use crate::compile::{Encoding, Reason, Shipment};

/// For each side, the slot of a pair that holds each field.
const PAIR_SLOTS: [[usize; NARROW_SLOTS]; 2] = [[4, 5, 0, 1], [6, 7, 2, 3]];
/// The field that holds the low half of a side's one 64-bit value. The next holds its high half.
const WIDE_FIELD: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Whole(Shipment),
    /// Half of a column.
    Low(usize),
    High(usize),
    /// An output of the side's map.
    Computed(usize),
}

/// A value that the first filter/map computes for the rows of one side.
#[derive(Clone)]
pub struct Computed {
    pub side: usize,
    pub output: usize,
    /// The same, over the columns of a pair.
    pub expr: Expr,
    pub bounds: Bounds,
}

/// What each field holds, in terms of the columns of a pair.
#[derive(Clone)]
pub struct Fields {
    schema: Schema,
    left_width: usize,
    computed: Vec<Computed>,
    sides: [[Option<Field>; NARROW_SLOTS]; 2],
}

impl Fields {
    pub fn new(pair: &Schema, left_width: usize, computed: Vec<Computed>) -> Self {
        Self { schema: pair.clone(), left_width, computed, sides: Default::default() }
    }

    pub fn put(&mut self, field: usize, [left, right]: [Field; 2]) {
        (self.sides[0][field], self.sides[1][field]) = (Some(left), Some(right));
    }

    /// The side of a pair's column, and its place in that side's rows.
    pub fn locate(&self, column: usize) -> (usize, usize) {
        column.checked_sub(self.left_width).map_or((0, column), |column| (1, column))
    }

    /// The fields of a side, in terms of that side's own columns.
    pub fn of_side(&self, side: usize) -> [Option<Field>; NARROW_SLOTS] {
        let own = |column| self.locate(column).1;
        self.sides[side].map(|field| {
            Some(match field? {
                Field::Whole(it) => Field::Whole(Shipment { column: own(it.column), ..it }),
                Field::Low(column) => Field::Low(own(column)),
                Field::High(column) => Field::High(own(column)),
                computed @ Field::Computed(_) => computed,
            })
        })
    }

    pub fn are_wide(&self) -> [bool; 2] {
        self.sides.map(|fields| {
            matches!(fields[WIDE_FIELD..], [Some(Field::Low(_)), Some(Field::High(_))])
        })
    }

    /// Whether every computed value has a field. One that has none is left to the host.
    pub fn holds_all_computed(&self) -> bool {
        let is_held =
            |it: &Computed| self.sides[it.side].contains(&Some(Field::Computed(it.output)));
        self.computed.iter().all(is_held)
    }

    /// The field that `serves`, or else a free one, which is then given `wanted`.
    fn take(
        &mut self,
        side: usize,
        wanted: Field,
        serves: impl Fn(Field) -> bool,
    ) -> Result<usize, Reason> {
        let free = || self.sides[side].iter().position(Option::is_none);
        let field = self.find(side, serves).or_else(free).ok_or_else(no_room)?;
        self.sides[side][field].get_or_insert(wanted);
        Ok(field)
    }

    fn find(&self, side: usize, holds: impl Fn(Field) -> bool) -> Option<usize> {
        self.sides[side].iter().position(|field| field.is_some_and(&holds))
    }
}

impl Binding for Fields {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn bind(&mut self, wanted: Shipment) -> Result<Operand, Reason> {
        let (side, bounds) = (self.locate(wanted.column).0, wanted.bounds(&self.schema));
        let field = if INT.holds(bounds) {
            let serves = |field| matches!(field, Field::Whole(it) if it.serves(wanted));
            self.take(side, Field::Whole(wanted), serves)?
        } else {
            let halves = [Field::Low(wanted.column), Field::High(wanted.column)].map(Some);
            let place = &mut self.sides[side][WIDE_FIELD..];
            if *place != halves && *place != [None; 2] {
                return Err(no_room());
            }
            place.copy_from_slice(&halves);
            WIDE_FIELD
        };
        Ok(Operand::slot(PAIR_SLOTS[side][field], bounds))
    }

    fn bind_computed(&mut self, expr: &Expr) -> Option<Result<Operand, Reason>> {
        let &Computed { side, output, bounds, .. } =
            self.computed.iter().find(|it| it.expr == *expr)?;
        let wanted = Field::Computed(output);
        let field = self.take(side, wanted, |field| field == wanted);
        Some(field.map(|field| Operand::slot(PAIR_SLOTS[side][field], bounds)))
    }

    fn halves(&mut self, column: usize) -> Result<[u8; 2], Reason> {
        let side = self.locate(column).0;
        let [low, high] =
            [Field::Low(column), Field::High(column)].map(|half| self.find(side, |it| it == half));
        if low.is_none() || high.is_none() {
            self.bind(Shipment { column, encoding: Encoding::Exact })?;
        }
        let fields = low.zip(high).map_or([WIDE_FIELD, WIDE_FIELD + 1], Into::into);
        Ok(fields.map(|field| PAIR_SLOTS[side][field] as u8))
    }
}

pub fn no_room() -> Reason {
    format!("the join stores {} bits of each row", 32 * NARROW_SLOTS)
}
