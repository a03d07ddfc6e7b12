//! Functions of text.

use symbiote_model::DataType::{BigInt, Boolean, Varchar};
use symbiote_model::function::{Edit, Function, Measure};
use symbiote_model::{Expr, ExprKind};

use super::call::apply;
use super::{Call, Definition};
use crate::error::Result;
use crate::typing::cast;

pub const FUNCTIONS: &[Definition] = &[
    ("CONCAT", "a, …", |it| Ok(concatenate(it.all()?))),
    ("CONCAT_WS", "separator, a, …", |it| {
        edit(Edit::ConcatWs, it.all()?.into_iter().map(|it| cast(it, Varchar)).collect::<Vec<_>>())
    }),
    ("UPPER UCASE", "text", |it| edit(Edit::Upper, [it.text(0)?])),
    ("LOWER LCASE", "text", |it| edit(Edit::Lower, [it.text(0)?])),
    ("INITCAP", "text", |it| edit(Edit::Initcap, [it.text(0)?])),
    ("REVERSE", "text", |it| edit(Edit::Reverse, [it.text(0)?])),
    ("SUBSTRING SUBSTR", "text, from[, count]", |it| {
        edit(Edit::Substring, and_integer(vec![it.text(0)?, it.integer(1)?], it)?)
    }),
    ("LEFT", "text, count", |it| edit(Edit::Left, [it.text(0)?, it.integer(1)?])),
    ("RIGHT", "text, count", |it| edit(Edit::Right, [it.text(0)?, it.integer(1)?])),
    ("TRIM BTRIM", "text[, characters]", |it| trim(it, Edit::Trim)),
    ("LTRIM", "text[, characters]", |it| trim(it, Edit::Ltrim)),
    ("RTRIM", "text[, characters]", |it| trim(it, Edit::Rtrim)),
    ("LPAD", "text, length[, padding]", |it| pad(it, Edit::Lpad)),
    ("RPAD", "text, length[, padding]", |it| pad(it, Edit::Rpad)),
    ("REPLACE", "text, old, new", |it| {
        edit(Edit::Replace, [it.text(0)?, it.text(1)?, it.text(2)?])
    }),
    ("REPEAT", "text, count", |it| edit(Edit::Repeat, [it.text(0)?, it.integer(1)?])),
    ("SPLIT_PART", "text, separator, n", |it| split(it, Edit::SplitPart)),
    ("SPLIT_INDEX", "text, separator, n", |it| split(it, Edit::SplitIndex)),
    ("CHR", "code", |it| edit(Edit::Chr, [it.integer(0)?])),
    ("ASCII UNICODE", "text", |it| count(Measure::Ascii, [it.text(0)?])),
    ("CHAR_LENGTH CHARACTER_LENGTH LENGTH LEN", "text", |it| count(Measure::Length, [it.text(0)?])),
    ("INSTR STRPOS", "text, part", |it| count(Measure::Instr, [it.text(0)?, it.text(1)?])),
    ("LOCATE POSITION", "part, text[, from]", |it| {
        let (part, text) = (it.text(0)?, it.text(1)?);
        count(Measure::Instr, and_integer(vec![text, part], it)?)
    }),
    ("STARTS_WITH STARTSWITH", "text, part", |it| test(it, Measure::StartsWith)),
    ("ENDS_WITH ENDSWITH", "text, part", |it| test(it, Measure::EndsWith)),
    ("CONTAINS", "text, part", |it| test(it, Measure::Contains)),
];

/// Values of any type as one text. A chain of `||` makes one call.
pub fn concatenate(values: impl IntoIterator<Item = Expr>) -> Expr {
    let concat = Function::Edit(Edit::Concat);
    let parts = values.into_iter().flat_map(|value| match value.kind {
        ExprKind::Call(function, parts) if function == concat => parts,
        _ => vec![cast(value, Varchar)],
    });
    apply(concat.clone(), parts.collect::<Vec<_>>(), Varchar)
}

fn edit(edit: Edit, operands: impl Into<Vec<Expr>>) -> Result<Expr> {
    Ok(apply(Function::Edit(edit), operands, Varchar))
}

fn count(measure: Measure, operands: impl Into<Vec<Expr>>) -> Result<Expr> {
    Ok(apply(Function::Measure(measure), operands, BigInt))
}

fn test(call: &mut Call, measure: Measure) -> Result<Expr> {
    Ok(apply(Function::Measure(measure), [call.text(0)?, call.text(1)?], Boolean))
}

fn trim(call: &mut Call, side: Edit) -> Result<Expr> {
    edit(side, [call.text(0)?, call.text_or(1, " ")?])
}

fn pad(call: &mut Call, side: Edit) -> Result<Expr> {
    edit(side, [call.text(0)?, call.integer(1)?, call.text_or(2, " ")?])
}

fn split(call: &mut Call, how: Edit) -> Result<Expr> {
    edit(how, [call.text(0)?, call.text(1)?, call.integer(2)?])
}

/// The operands so far, and the integer that may follow them.
fn and_integer(mut operands: Vec<Expr>, call: &mut Call) -> Result<Vec<Expr>> {
    if call.has(operands.len()) {
        operands.push(call.integer(operands.len())?);
    }
    Ok(operands)
}
