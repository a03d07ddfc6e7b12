//! Turns the mark on a failed row into a message.

use super::{Node, Step, logic};
use crate::function::{Edit, Function, TEXT_GROWTH};
use crate::text::{self, ParseError};
use crate::{Arithmetic, DataType, Error, Expr, Schema, Value};

/// Follows the mark down to the step that made it, whose operands still hold their values.
#[cold]
pub(super) fn explain(node: &Node, expr: &Expr, schema: &Schema, row: usize) -> Error {
    let operands = &node.operands;
    let cause = match node.step {
        Step::Case => Some(logic::choice(operands, row)),
        _ => operands.iter().position(|node| node.values.failed(row)),
    };
    if let Some(index) = cause {
        return explain(&operands[index], expr.operands()[index], schema, row);
    }
    let value = |index: usize| operands[index].values.value(row);
    let literal = |index: usize| value(index).display(operands[index].data_type()).to_string();
    let (sql, to) = (expr.display(schema), expr.data_type);
    if let Step::Call(call) = &node.step {
        let values: Vec<_> = (0..operands.len()).map(|index| abridge(literal(index))).collect();
        let (what, why, help) = fault(&call.function, to);
        let call = call.function.spell(&values, to);
        return Error::Evaluation(format!("{what} in `{sql}`: {call} {why}\n  help: {help}"));
    }
    let overflow = |value: String| {
        format!(
            "overflow in `{sql}`: {value} does not fit {to}\n  \
             help: compute in a wider type, or leave such rows out with WHERE or CASE"
        )
    };
    Error::Evaluation(match (&node.step, value(operands.len() - 1)) {
        (
            Step::Arithmetic(op @ (Arithmetic::Divide | Arithmetic::Remainder)),
            Value::Exact(0) | Value::Float(_),
        ) => format!(
            "division by zero in `{sql}`: {} {op} {}\n  \
             help: test the divisor first, with WHERE or CASE",
            literal(0),
            literal(1)
        ),
        (Step::Arithmetic(op), _) => overflow(format!("{} {op} {}", literal(0), literal(1))),
        (_, Value::Text(value)) if text::parse_value(&value, to) == Err(ParseError::Malformed) => {
            format!(
                "bad cast in `{sql}`: {} is not a valid {to}\n  \
                 help: leave such rows out with WHERE or CASE",
                literal(0)
            )
        }
        _ => overflow(literal(0)),
    })
}

/// What a function's failure is called, what it means, and what to do. None fails in two ways.
fn fault(function: &Function, to: DataType) -> (&'static str, String, &'static str) {
    let avoid = "leave such rows out with WHERE or CASE";
    match function {
        Function::Edit(Edit::Chr) => ("bad argument", "is no character".into(), avoid),
        Function::Edit(_) | Function::RegexpReplace(..) => (
            "text too long",
            format!("adds over {TEXT_GROWTH} bytes to its longest argument"),
            avoid,
        ),
        Function::ReadTime(_) => (
            "bad time",
            "is no time of that pattern in the years 1678 to 2261".into(),
            "correct the pattern, or use TRY_STRPTIME to get NULL for such rows",
        ),
        Function::AtMostOne => (
            "too many rows",
            "fails, for a subquery that stands for one value gives several".into(),
            "narrow it down, aggregate it, or compare with IN",
        ),
        _ => ("overflow", format!("does not fit {to}"), avoid),
    }
}

fn abridge(mut literal: String) -> String {
    const SHOWN: usize = 60;
    if let Some((cut, _)) = literal.char_indices().nth(SHOWN) {
        literal.replace_range(cut.., "…'");
    }
    literal
}
