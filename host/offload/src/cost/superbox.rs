//! What a superbox would use of the host, the link and the fabric. Prices are in nanoseconds.

use symbiote_abi::{WAYS, Word};
use symbiote_model::plan::{Changes, Join, Node, Op, Plan};
use symbiote_model::{DataType, Schema};

use super::{Load, software, taken};
use crate::compile::{Encoding, Ending, Shipment, State};
use crate::{Duty, Superbox};

const SPLIT_ROW: f64 = 1.0;
const SPLIT_COLUMN: f64 = 1.5;
const SPLIT_TEXT: f64 = 16.5;
/// For a row that waits on its time, and for one that must also be merged with another input's.
const SPLIT_TIMED_ROW: f64 = 6.5;
const SPLIT_JOIN_ROW: f64 = 23.0;

const MERGE_ROW: f64 = 5.0;
const MERGE_SORTED_ROW: f64 = 65.0;
const MERGE_HELD_ROW: f64 = 95.0;
const MERGE_PAIR: f64 = 55.0;
const MERGE_PARTIAL: f64 = 100.0;

const WORD_BYTES: f64 = size_of::<Word>() as f64;
const PARTIAL_WORDS: f64 = 4.0;

/// The cycles of a join's row, besides one for each page that it is compared with.
const JOIN_CYCLES: f64 = 2.5;

/// The share of a keyed join's pages, or of an aggregate's table, that fills before it spills.
const USABLE: f64 = 0.6;

/// For each row that the query reads.
#[derive(Default)]
pub struct Usage {
    pub host: f64,
    /// Toward the device, and from it.
    pub bytes: [f64; 2],
    pub cycles: f64,
}

pub fn usage(superbox: &Superbox, duties: &[Duty], plan: &Plan, loads: &[Load]) -> Usage {
    let Superbox { draft, blueprint, .. } = superbox;
    let is_inside = |node: usize| duties.iter().any(|duty| duty.node == node);
    let inputs = duties.iter().flat_map(|duty| &plan.nodes[duty.node].inputs);
    let rows: f64 =
        inputs.filter(|input| !is_inside(input.node)).map(|input| loads[input.node].rows).sum();
    let passes = blueprint.passes() as f64;
    let mut usage = Usage { host: rows * SPLIT_ROW, bytes: [0.0; 2], cycles: rows * passes };
    for shipment in blueprint.sides[0].iter().flatten() {
        let is_text = matches!(shipment.encoding, Encoding::Code | Encoding::LiteralCode);
        usage.host += rows * if is_text { SPLIT_TEXT } else { SPLIT_COLUMN };
        usage.bytes[0] += rows * passes * bytes(*shipment, &draft.legs[0].input);
    }
    for duty in duties {
        let (node, taken, load) =
            (&plan.nodes[duty.node], taken(plan, loads, duty.node), loads[duty.node]);
        match &node.op {
            Op::Join(join) => usage.add_join(superbox, join, node, taken, load),
            Op::Aggregate(_) => usage.add_aggregate(superbox, rows, taken, load),
            Op::BoundedSort(_) => usage.add_records(taken, 1.0, MERGE_SORTED_ROW),
            Op::Changes(changes) => usage.add_changes(superbox, changes, node, [rows, taken], load),
            _ => {}
        }
    }
    if let (Ending::Rows(_), State::None, Some(last)) =
        (&blueprint.ending, &blueprint.state, duties.last())
    {
        usage.add_records(
            loads[last.node].rows,
            1.0 + f64::from(blueprint.program.value_words),
            MERGE_ROW,
        );
    }
    usage.cycles = usage.cycles.max(usage.bytes[0].max(usage.bytes[1]) / WORD_BYTES);
    usage
}

/// A column is sent as narrow as its values, which are taken to use half of a wide type.
fn bytes(Shipment { column, encoding }: Shipment, schema: &Schema) -> f64 {
    match (encoding, schema.data_type(column)) {
        (Encoding::Exact, DataType::Timestamp | DataType::Interval) => 8.0,
        (Encoding::Exact, DataType::BigInt) | (Encoding::Clamped, _) => 4.0,
        (Encoding::Exact, DataType::Int | DataType::Decimal { .. }) => 2.5,
        (Encoding::Exact, DataType::SmallInt) | (Encoding::Code | Encoding::Place, _) => 2.0,
        _ => 1.0,
    }
}

impl Usage {
    fn add_records(&mut self, records: f64, words: f64, price: f64) {
        self.host += records * price;
        self.bytes[1] += records * words * WORD_BYTES;
    }

    fn add_join(&mut self, superbox: &Superbox, join: &Join, node: &Node, taken: f64, load: Load) {
        let (program, lanes) =
            (&superbox.blueprint.program.join, f64::from(superbox.accelerator.capacities().lanes));
        let room =
            f64::from(program.pages.count) * lanes * if program.keys == 0 { 1.0 } else { USABLE };
        let (stored, spilled) = (load.held.min(room), (1.0 - room / load.held).max(0.0));
        let pages = stored / 2.0 / f64::from(program.buckets.count) / lanes;
        // Pairs that the lanes cannot tell from matches all come back, to be checked.
        let rechecks = matches!(superbox.blueprint.state, State::Join { recheck: Some(_) });
        let pairs = if rechecks { load.steps.max(load.rows) } else { load.rows };
        self.cycles += taken * (JOIN_CYCLES - 1.0 + pages)
            + (load.steps.max(pairs) - taken * pages).max(0.0).min(pairs);
        self.bytes[0] += taken;
        self.host += taken * SPLIT_JOIN_ROW;
        self.add_records(taken, 1.0, MERGE_HELD_ROW);
        if !matches!(superbox.blueprint.ending, Ending::Partials(_)) {
            self.add_records(
                pairs,
                1.0 + f64::from(superbox.blueprint.program.value_words),
                MERGE_PAIR,
            );
        }
        if rechecks {
            self.host += software::narrowing(&join.conditions, pairs, load.rows);
        }
        if spilled > 0.0 {
            // Every row then probes the host's share as well.
            let share = Load { steps: load.steps * spilled, rows: load.rows * spilled, ..load };
            self.host += software::probing(join, node, taken * (1.0 + spilled) / 2.0, share);
        }
    }

    /// The host finds the key of each row that it sends, and again of each that comes back.
    fn add_changes(
        &mut self,
        superbox: &Superbox,
        changes: &Changes,
        node: &Node,
        [sent, taken]: [f64; 2],
        load: Load,
    ) {
        let room = f64::from(superbox.blueprint.program.changes.keys.count);
        let spilled = (1.0 - room / load.held).max(0.0);
        let finding = software::finding(changes, &node.schema);
        self.host += sent * finding;
        self.add_records(load.rows * (1.0 - spilled) + taken * spilled, 1.0, MERGE_ROW + finding);
    }

    fn add_aggregate(&mut self, superbox: &Superbox, sent: f64, taken: f64, load: Load) {
        let room = f64::from(superbox.blueprint.program.aggregate.sets.count) * WAYS as f64;
        let spilled =
            if load.held > room * USABLE { (1.0 - room * 0.9 / load.held).max(0.05) } else { 0.0 };
        let partials = load.steps * (1.0 - spilled) + taken * spilled;
        self.bytes[0] += sent;
        self.host += sent * SPLIT_TIMED_ROW + software::windows(load);
        self.cycles += partials * PARTIAL_WORDS;
        self.add_records(partials, PARTIAL_WORDS, MERGE_PARTIAL);
    }
}
