//! Gives the changes-only core its value in slot 0, and its key's place in the first narrow slot.

use symbiote_abi::{Junction, WIDE_SLOTS};
use symbiote_model::plan::{Changes, Deadband};
use symbiote_model::{Expr, Storage};

use super::slots::Binding;
use super::{Compiler, Encoding, Reason, Shipment, State, require_exact};

pub fn compile(compiler: &mut Compiler, changes: &Changes) -> Result<State, Reason> {
    let leg = &compiler.draft.legs[0];
    let [value] = changes.values[..] else {
        return Err("the changes-only core holds one value for each key".into());
    };
    let (name, data_type) = (&leg.output.columns()[value].name, leg.output.data_type(value));
    if data_type.storage() == Storage::Text {
        return Err(format!("`{name}` is {data_type}, and the changes-only core holds numbers"));
    }
    require_exact(&Expr::column(value, data_type), &leg.output)?;
    if leg.computes() {
        return Err("the changes-only core gives back no values".into());
    }
    compiler.require_no_ejections()?;

    let value = leg.plain_column(value)?;
    let keys = changes.keys.iter().map(|&key| leg.plain_column(key)).collect::<Result<_, _>>()?;
    for (slot, encoding) in [(0, Encoding::Exact), (WIDE_SLOTS, Encoding::Place)] {
        let operand = compiler.sides[0].bind(Shipment { column: value, encoding })?;
        compiler.front.route(0, slot, operand);
    }
    compiler.program.junction = Junction::Changes;
    compiler.program.changes.tolerance = match changes.deadband {
        // No two values are further apart than the greatest tolerance.
        Some(Deadband::Exact(least)) => u64::try_from(least - 1).unwrap_or(u64::MAX),
        Some(Deadband::Float(_)) => return Err("the cores have no floating point".into()),
        None => 0,
    };
    Ok(State::Changes(Changes { keys, values: vec![value], ..*changes }))
}
