//! The superbox compiler: turns neighbouring operators into one program of the fabric, and into
//! what split-choose and merge must do around it. Where it cannot, it says why.

mod aggregate;
mod blueprint;
mod cells;
mod chain;
mod changes;
mod draft;
mod filter_map;
mod join;
mod predicate;
mod slots;

pub use blueprint::*;
pub use chain::Chain;
pub use draft::{Core, Draft, Meeting};
pub use filter_map::can_eject;

use symbiote_abi::{Capacities, Junction, Program};
use symbiote_model::plan::{BoundedSort, Shed};
use symbiote_model::{Arithmetic, DataType, Expr, ExprKind, Schema, Storage};

use filter_map::FilterMap;
use slots::{Binding, Columns, Literals, Slots};

/// Why something is not on the device, as `explain` prints it.
pub type Reason = String;

/// Compiles a draft. The program's regions are left for placement to fill in.
pub fn compile(draft: &Draft, capacities: Capacities) -> Result<Blueprint, Reason> {
    attempt(draft, capacities, true).or_else(|reason| match draft.meeting {
        // A clamped copy of a column only saves time, and its field may be needed.
        Meeting::Join { .. } => attempt(draft, capacities, false),
        _ => Err(reason),
    })
}

fn attempt(draft: &Draft, capacities: Capacities, clamps: bool) -> Result<Blueprint, Reason> {
    let mut compiler = Compiler {
        draft,
        capacities,
        clamps,
        front: FilterMap::new(capacities.front_cells, capacities.front_tests),
        sides: draft.legs.iter().map(|leg| Slots::new(&leg.input)).collect(),
        literals: Literals::default(),
        program: Program::default(),
    };
    for (side, leg) in draft.legs.iter().enumerate() {
        if let Some(column) = leg.shed.and_then(Shed::column) {
            compiler.shed_by(side, column)?;
        }
        let columns = &mut Columns::new(&mut compiler.sides[side], &mut compiler.literals);
        compiler.front.keep(side, leg.offloaded_conjuncts(), columns)?;
    }
    let (state, ending) = match &draft.meeting {
        Meeting::None => (State::None, compiler.end_legs()?),
        Meeting::Union => {
            compiler.program.junction = Junction::Union;
            (State::None, compiler.end_legs()?)
        }
        Meeting::Sort { sort, .. } => (compiler.sort(sort)?, Ending::Whole),
        Meeting::Changes { changes, .. } => {
            (changes::compile(&mut compiler, changes)?, Ending::Whole)
        }
        Meeting::Join { join, after } => join::compile(&mut compiler, join, after)?,
    };
    let Compiler { front, sides, literals, program, .. } = compiler;
    Ok(Blueprint {
        program: Program { front: front.finish(), ..program },
        sides: sides.into_iter().map(Slots::finish).collect(),
        literals: literals.finish(),
        state,
        ending,
    })
}

struct Compiler<'a> {
    draft: &'a Draft,
    capacities: Capacities,
    /// Whether a join's lanes compare bands on columns that they cannot hold exactly.
    clamps: bool,
    front: FilterMap,
    /// What is shipped for the rows of each side.
    sides: Vec<Slots>,
    literals: Literals,
    program: Program,
}

impl Compiler<'_> {
    /// A cut reads slot 0, which its column gets by being the first to ask for a wide one.
    fn shed_by(&mut self, side: usize, column: usize) -> Result<(), Reason> {
        let input = &self.draft.legs[side].input;
        if input.data_type(column).storage() != Storage::Int {
            return Err("a cut compares whole numbers of at most 64 bits".into());
        }
        self.sides[side].halves(column)?;
        self.program.shed.cuts[side].reads_slot = true;
        Ok(())
    }

    /// Gives the legs' rows to the aggregate, or back to the host.
    fn end_legs(&mut self) -> Result<Ending, Reason> {
        let legs = &self.draft.legs;
        if let Some(plan) = &self.draft.aggregate {
            let passes = if legs.len() == 1 { 2 } else { 1 };
            let mut grouping = aggregate::Plan::new(plan, passes)?;
            // A second pass is a second side, with the same rows and the same filter.
            for side in 0..legs.len().max(grouping.passes()) {
                let (leg, slots) = (side.min(legs.len() - 1), &mut self.sides);
                let columns = &mut Columns::new(&mut slots[leg], &mut self.literals);
                self.front.keep(side, legs[leg].offloaded_conjuncts(), columns)?;
                grouping.route(&mut self.front, side, &legs[leg], columns)?;
            }
            if grouping.passes() == 2 {
                self.front.eject_sides_alike();
                self.program.shed.rows_come_twice = true;
            }
            let times = legs.iter().map(|leg| leg.plain_column(plan.time));
            let times = times.map(|time| time.map(Some)).collect::<Result<_, _>>()?;
            return Ok(grouping.finish(&mut self.program, times));
        }
        let mut rebuilds = Vec::new();
        for (side, leg) in legs.iter().enumerate() {
            let columns = &mut Columns::new(&mut self.sides[side], &mut self.literals);
            rebuilds.push(self.front.give(side, leg, columns));
        }
        self.program.value_words = rebuilds.iter().map(Rebuild::value_words).max().unwrap_or(0);
        Ok(Ending::Rows(rebuilds))
    }

    fn sort(&mut self, sort: &BoundedSort) -> Result<State, Reason> {
        let (leg, most) = (&self.draft.legs[0], self.capacities.sort_rows);
        let slack = u8::try_from(sort.slack).ok().filter(|&slack| slack <= most);
        self.program.slack = slack.ok_or_else(|| format!("the sort core holds {most} rows"))?;
        self.program.junction = Junction::Sort;
        let key = &leg.outputs[sort.key];
        let columns = &mut Columns::new(&mut self.sides[0], &mut self.literals);
        let key_operand = self.front.value(key, columns)?;
        self.front.route(0, 0, key_operand);
        self.require_no_ejections()?;
        let time = sort.time.map(|time| leg.plain_column(time)).transpose()?;
        Ok(State::Sort(BoundedSort { key: leg.plain_column(sort.key)?, time, ..*sort }))
    }

    /// A row that the host finished could not take its place among those that the device holds.
    fn require_no_ejections(&self) -> Result<(), Reason> {
        if self.front.can_eject() {
            return Err("the filter's arithmetic may be too wide for a cell".into());
        }
        Ok(())
    }
}

/// Whether merge gives an output with no computing: it is a column or a constant.
pub fn is_picked(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Column(_) | ExprKind::Literal(_))
}

/// Refuses an expression that is not a whole number of at most 64 bits.
fn require_exact(expr: &Expr, schema: &Schema) -> Result<(), Reason> {
    let what = match expr.data_type.storage() {
        Storage::Int => return Ok(()),
        // The cells eject a row whose result does not fit.
        Storage::Wide if expr.as_column().is_none() => return Ok(()),
        Storage::Wide => "hold at most 18 digits",
        Storage::Float => &format!("have no floating point{}", decimal_advice(expr, schema)),
        Storage::Text => "only test text for equality",
    };
    Err(format!("`{}` is {}, and the cores {what}", expr.display(schema), expr.data_type))
}

/// Suggests `DECIMAL` for the `DOUBLE` columns of an expression, unless it divides.
fn decimal_advice(expr: &Expr, schema: &Schema) -> String {
    fn divides(expr: &Expr) -> bool {
        matches!(expr.kind, ExprKind::Arithmetic(Arithmetic::Divide | Arithmetic::Remainder, ..))
            || expr.operands().into_iter().any(divides)
    }
    let doubles = expr.columns().into_iter().filter(|&it| schema.data_type(it) == DataType::Double);
    let names: Vec<_> = doubles.map(|column| &*schema.columns()[column].name).collect();
    match &names[..] {
        _ if divides(expr) => String::new(),
        [] => "; compute in DECIMAL instead".into(),
        names => format!("; declare `{}` as a DECIMAL of up to 18 digits", names.join("` and `")),
    }
}
