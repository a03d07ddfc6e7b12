//! Turns the mark on a failed row into a message.

use super::{Node, Step, logic};
use crate::text::{self, ParseError};
use crate::{Arithmetic, Error, Expr, Schema, Value};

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
