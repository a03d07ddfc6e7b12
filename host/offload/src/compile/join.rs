//! Puts a join's keys and bands in the lanes, and its other conditions in the second filter/map.
//!
//! The fabric may find pairs that do not match, but never misses one. If it is exact, what follows
//! the join can run in the same pass. If not, the host checks each pair.

mod fields;

use symbiote_abi::{Bounds as LaneBounds, JoinProgram, Junction, NARROW_SLOTS, RANGES, WIDE_SLOTS};
use symbiote_model::band::{self, Band};
use symbiote_model::plan::Join;
use symbiote_model::{Arithmetic, Bounds, Comparison, DataType, Expr, ExprKind, Schema, Value};

use super::cells::{INT, Operand};
use super::filter_map::FilterMap;
use super::slots::{Binding, Columns};
use super::{Chain, Compiler, Encoding, Ending, Reason, Shipment, State, aggregate, is_picked};
use fields::{Computed, Field, Fields, no_room};

/// The widest range that a lane takes. It holds the difference of any two fields.
const ANY: Bounds = Bounds::new(-(1 << 32), 1 << 32);

/// The lanes' part of a join.
struct Lanes {
    fields: Fields,
    /// For each field that is compared, how much the right row's may exceed the left row's.
    ranges: [Option<Bounds>; NARROW_SLOTS],
    keys: u8,
    recheck: Option<Reason>,
}

pub fn compile(
    compiler: &mut Compiler,
    join: &Join,
    after: &Chain,
) -> Result<(State, Ending), Reason> {
    let left_width = compiler.draft.legs[0].input.width();
    let fields = Fields::new(&after.input, left_width, compute_in_front(compiler)?);
    compiler.require_no_ejections()?;
    let mut lanes = Lanes { fields, ranges: [None; NARROW_SLOTS], keys: 0, recheck: None };
    lanes.add_keys(join, left_width)?;
    let others = lanes.add_bands(&join.conditions, left_width, compiler.clamps);
    let (mut back, mut checked) = check_in_back(compiler, &mut lanes, others);

    let ending = if compiler.draft.works_after(after) {
        if let Some(reason) = &lanes.recheck {
            return Err(format!("the host must check the join's pairs first: {reason}"));
        }
        checked.extend_from_slice(after.offloaded_conjuncts());
        back.keep(0, &checked, &mut Columns::new(&mut lanes.fields, &mut compiler.literals))?;
        end_pairs(compiler, &mut back, &mut lanes.fields, after)?
    } else {
        back.keep(0, &checked, &mut Columns::new(&mut lanes.fields, &mut compiler.literals))?;
        Ending::Whole
    };
    if !lanes.fields.holds_all_computed() {
        return Err(no_room());
    }
    for side in [0, 1] {
        route_fields(compiler, side, join.time[side], &lanes.fields)?;
    }
    let right_has_pane = matches!(&ending, Ending::Partials(it) if it.times[1].is_some());
    compiler.program.junction = Junction::Join;
    compiler.program.back = back.finish();
    compiler.program.join = JoinProgram { right_has_pane, ..lanes.program(join)? };
    Ok((State::Join { recheck: lanes.recheck }, ending))
}

/// Puts the legs' maps on the first filter/map, so that the join can store their values.
fn compute_in_front(compiler: &mut Compiler) -> Result<Vec<Computed>, Reason> {
    let (mut computed, mut first_column) = (Vec::new(), 0);
    for (side, leg) in compiler.draft.legs.iter().enumerate() {
        for (output, expr) in leg.outputs.iter().enumerate().filter(|(_, expr)| !is_picked(expr)) {
            let columns = &mut Columns::new(&mut compiler.sides[side], &mut compiler.literals);
            let Operand { bounds, risks, .. } = compiler.front.value(expr, columns)?;
            if risks != 0 || !INT.holds(bounds) {
                return Err(format!(
                    "`{}` may not fit a 32-bit field of the join",
                    expr.display(&leg.input)
                ));
            }
            let expr = expr
                .substitute(&|column, data_type| Expr::column(first_column + column, data_type));
            computed.push(Computed { side, output, expr, bounds });
        }
        first_column += leg.input.width();
    }
    Ok(computed)
}

/// An empty second filter/map, and those of the conditions that it can take.
fn check_in_back(
    compiler: &mut Compiler,
    lanes: &mut Lanes,
    conditions: Vec<Expr>,
) -> (FilterMap, Vec<Expr>) {
    let back = FilterMap::new(compiler.capacities.back_cells, compiler.capacities.back_tests);
    let mut checked = Vec::new();
    for condition in conditions {
        checked.push(condition);
        let mut fields = lanes.fields.clone();
        let columns = &mut Columns::new(&mut fields, &mut compiler.literals);
        if let Err(reason) = back.clone().keep(0, &checked, columns) {
            checked.pop();
            lanes.recheck.get_or_insert(reason);
        }
    }
    (back, checked)
}

/// Gives the pairs to the aggregate, or back to the host with their computed values.
fn end_pairs(
    compiler: &mut Compiler,
    back: &mut FilterMap,
    fields: &mut Fields,
    after: &Chain,
) -> Result<Ending, Reason> {
    let columns = &mut Columns::new(fields, &mut compiler.literals);
    let Some(plan) = &compiler.draft.aggregate else {
        let rebuild = back.give(0, after, columns);
        compiler.program.value_words = rebuild.value_words();
        return Ok(Ending::Rows(vec![rebuild]));
    };
    let mut grouping = aggregate::Plan::new(plan, 1)?;
    grouping.route(back, 0, after, columns)?;
    let (side, time) = fields.locate(after.plain_column(plan.time)?);
    let times = [0, 1].map(|input| (input == side).then_some(time));
    Ok(grouping.finish(&mut compiler.program, times.into()))
}

/// Has the first filter/map put a side's time in slot 0, and its fields in the narrow slots.
fn route_fields(
    compiler: &mut Compiler,
    side: usize,
    time: usize,
    fields: &Fields,
) -> Result<(), Reason> {
    let slots = &mut compiler.sides[side];
    let time = slots.bind(Shipment { column: time, encoding: Encoding::Exact })?;
    compiler.front.route(side, 0, time);
    for (slot, field) in (WIDE_SLOTS..).zip(fields.of_side(side)) {
        let number = match field {
            Some(Field::Whole(shipment)) => slots.bind(shipment)?.number,
            Some(Field::Low(column)) => slots.halves(column)?[0],
            Some(Field::High(column)) => slots.halves(column)?[1],
            Some(Field::Computed(output)) => {
                let expr = &compiler.draft.legs[side].outputs[output];
                compiler.front.value(expr, &mut Columns::new(slots, &mut compiler.literals))?.number
            }
            None => continue,
        };
        compiler.front.route_number(side, slot, number);
    }
    Ok(())
}

impl Lanes {
    fn add_keys(&mut self, join: &Join, left_width: usize) -> Result<(), Reason> {
        let schema = self.fields.schema().clone();
        for &[left, right] in &join.keys {
            let [a, b] = [left, left_width + right].map(|column| Shipment::as_key(column, &schema));
            let Some((a, b)) = a.zip(b) else {
                let column = &schema.columns()[left];
                self.recheck = Some(format!(
                    "the lanes cannot compare `{}`, a {}; \
                     declare it as a DECIMAL of up to 18 digits",
                    column.name, column.data_type
                ));
                continue;
            };
            let parts = if INT.holds(a.bounds(&schema)) && INT.holds(b.bounds(&schema)) {
                vec![[a, b].map(Field::Whole)]
            } else {
                vec![
                    [a, b].map(|it| Field::Low(it.column)),
                    [a, b].map(|it| Field::High(it.column)),
                ]
            };
            for part in parts {
                match self.compare(0, part, Bounds::new(0, 0)) {
                    Some(field) => self.keys |= 1 << field,
                    None => self.recheck = Some("the lanes compare 128 bits of keys".into()),
                }
            }
        }
        match &self.recheck {
            // With no key at all, the fabric would give every pair in the window.
            Some(reason) if self.keys == 0 => Err(reason.clone()),
            _ => Ok(()),
        }
    }

    /// Compares what bands the lanes have room for, and gives the conditions that are left.
    fn add_bands(&mut self, conditions: &[Expr], left_width: usize, clamps: bool) -> Vec<Expr> {
        let schema = self.fields.schema().clone();
        let (bands, others) = band::find(conditions, left_width);
        let mut others: Vec<_> = others.into_iter().cloned().collect();
        for band in bands {
            let exact = band.columns.map(|column| Shipment { column, encoding: Encoding::Exact });
            let is_narrow = exact.iter().all(|column| INT.holds(column.bounds(&schema)));
            let (shipments, range) = if is_narrow {
                (exact, band.range)
            } else {
                // Clamping moves a difference toward zero, so the range must reach that far.
                let range = Bounds::new(band.range.low.min(0), band.range.high.max(0));
                (exact.map(|it| Shipment { encoding: Encoding::Clamped, ..it }), range)
            };
            let (first, pair) = (NARROW_SLOTS - RANGES, shipments.map(Field::Whole));
            let is_compared = (is_narrow || clamps) && self.compare(first, pair, range).is_some();
            if !(is_compared && is_narrow) {
                others.extend(cheapest_conditions(&band, &schema));
            }
        }
        others
    }

    /// Takes the first free field from `first` on.
    fn compare(&mut self, first: usize, pair: [Field; 2], range: Bounds) -> Option<usize> {
        let field = (first..NARROW_SLOTS).find(|&field| self.ranges[field].is_none())?;
        self.ranges[field] = Some(range);
        self.fields.put(field, pair);
        Some(field)
    }

    fn program(&self, join: &Join) -> Result<JoinProgram, Reason> {
        let ranges: [Bounds; RANGES] =
            std::array::from_fn(|range| self.ranges[range + 1].unwrap_or(ANY));
        let held = |end: i128| end.clamp(ANY.low, ANY.high) as i64;
        let (lows, highs) = (ranges.map(|it| held(it.low)), ranges.map(|it| held(it.high)));
        let negated = |end: i64| end.checked_neg().ok_or("a time bound needs over 64 bits");
        let of_left = LaneBounds { earliest: join.lower.0, latest: join.upper.0, lows, highs };
        let of_right = LaneBounds {
            earliest: negated(join.upper.0)?,
            latest: negated(join.lower.0)?,
            lows: highs.map(|end| -end),
            highs: lows.map(|end| -end),
        };
        let compared =
            self.ranges.iter().rev().fold(0, |bits, it| bits << 1 | u8::from(it.is_some()));
        let [left_is_wide, right_is_wide] = self.fields.are_wide();
        let (keys, bounds) = (self.keys, [of_left, of_right]);
        Ok(JoinProgram {
            keys,
            compared,
            bounds,
            left_is_wide,
            right_is_wide,
            ..JoinProgram::default()
        })
    }
}

/// A band's conditions in the form that takes the fewest cells: one difference, and its two ends.
fn cheapest_conditions(band: &Band, schema: &Schema) -> Vec<Expr> {
    if band.conditions.iter().any(|condition| condition.can_fail()) {
        return band.conditions.iter().copied().cloned().collect();
    }
    let [left, right] = band.columns.map(|it| Box::new(Expr::column(it, schema.data_type(it))));
    let data_type =
        DataType::Decimal { precision: DataType::MAX_PRECISION, scale: left.data_type.scale() };
    let difference =
        Expr { kind: ExprKind::Arithmetic(Arithmetic::Subtract, right, left), data_type };
    let ends =
        [(Comparison::GreaterOrEqual, band.range.low), (Comparison::LessOrEqual, band.range.high)];
    let condition = |(comparison, end)| {
        let end = Expr::literal(Value::Exact(end), data_type);
        let kind = ExprKind::Compare(comparison, difference.clone().into(), end.into());
        Expr { kind, data_type: DataType::Boolean }
    };
    ends.map(condition).into()
}
