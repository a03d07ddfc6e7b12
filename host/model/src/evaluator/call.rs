//! Function calls. A function sees only the rows on which its arguments have values.

mod edit;
mod measure;
mod rows;

use super::vector::{FAILED, NULL, VALID, Vector};
use super::{Node, cast};
use crate::function::{Function, Matcher, Rounding, add_months, whole_months};
use crate::{Storage, Zone};
use rows::{Outcome, Rows};

/// A function, and what it keeps from row to row.
pub(super) struct Call {
    pub function: Function,
    matcher: Matcher,
}

impl Call {
    pub fn new(function: &Function) -> Box<Self> {
        Box::new(Self { function: function.clone(), matcher: Matcher::default() })
    }

    pub fn run(&mut self, operands: &mut [Node], out: &mut Vector) {
        out.states.fill(VALID);
        for (index, operand) in operands.iter().enumerate() {
            let inherited = if self.function.skips_null(index) { FAILED } else { FAILED | NULL };
            let states = out.states.iter_mut().zip(&operand.values.states);
            states.for_each(|(state, operand)| *state |= operand & inherited);
        }
        match self.function {
            Function::TryCast => try_cast(&mut operands[0].values, out),
            Function::Round(rounding, digits) if out.storage() != Storage::Float => {
                round_exact(rounding, digits, &mut operands[0].values, out);
            }
            _ => self.run_rows(Rows { operands, out }),
        }
    }

    fn run_rows(&mut self, rows: Rows<'_>) {
        match &self.function {
            Function::Edit(edit) => edit::run(*edit, rows),
            Function::Measure(measure) => measure::run(*measure, rows),
            Function::Like(like) => {
                rows.ints(|it| Ok(self.matcher.matches(*like, it.text(0), it.text(1))));
            }
            Function::RegexpLike(regex) => rows.ints(|it| Ok(regex.is_match(it.text(0)))),
            Function::RegexpExtract(regex, group) => {
                let mut groups = regex.groups();
                rows.parts(|it| regex.extract(it.text(0), *group, &mut groups).ok_or(NULL));
            }
            Function::RegexpReplace(regex, with) => {
                let mut groups = regex.groups();
                rows.grown(|it, out| {
                    regex.replace(it.text(0), with, &mut groups, |piece| out.push(piece))
                });
            }
            Function::JsonValue(path) => rows.parts(|it| path.scalar(it.text(0)).ok_or(NULL)),
            Function::Real(real) => rows.floats(|it| real.apply(it.float(0))),
            Function::Power => rows.floats(|it| it.float(0).powf(it.float(1))),
            Function::Atan2 => rows.floats(|it| it.float(0).atan2(it.float(1))),
            Function::Round(how, digits) => rows.floats(|it| how.double(it.float(0), *digits)),
            Function::Extract(part) => rows.ints(|it| Ok(part.of(it.int(0)))),
            Function::Floor(period) => rows.ints(|it| period.floor(it.int(0)).ok_or(FAILED)),
            Function::Ceil(period) => rows.ints(|it| period.ceil(it.int(0)).ok_or(FAILED)),
            Function::Boundaries(period) => {
                rows.ints(|it| narrow(period.number(it.int(1)) - period.number(it.int(0))));
            }
            Function::AddMonths => rows.ints(|it| add_months(it.int(0), it.int(1)).ok_or(FAILED)),
            Function::WholeMonths => rows.ints(|it| Ok(whole_months(it.int(0), it.int(1)))),
            Function::WriteTime(writer) => rows.texts(|it, out| writer.write(it.int(0), out)),
            Function::ReadTime(reader) => rows.ints(|it| reader.read(it.text(0)).ok_or(FAILED)),
            Function::TryReadTime(reader) => rows.ints(|it| reader.read(it.text(0)).ok_or(NULL)),
            Function::ConvertZone(from, to) => rows.ints(|it| convert(it.int(0), *from, *to)),
            Function::AtMostOne => rows.ints(|it| (it.int(0) <= 1).then_some(true).ok_or(FAILED)),
            Function::TryCast => unreachable!("it runs on whole vectors"),
        }
    }
}

fn try_cast(operand: &mut Vector, out: &mut Vector) {
    cast::cast(operand, out);
    for (state, &before) in out.states.iter_mut().zip(&operand.states) {
        *state = if *state == before { before } else { NULL };
    }
}

fn round_exact(rounding: Rounding, digits: i8, operand: &mut Vector, out: &mut Vector) {
    let types = [operand.data_type, out.data_type];
    out.set_exact(operand.widened().iter().map(|&value| rounding.exact(value, digits, types)));
}

fn convert(time: i64, from: Zone, to: Zone) -> Outcome<i64> {
    narrow(to.local(from.first_instant(time.into())))
}

fn narrow(value: i128) -> Outcome<i64> {
    value.try_into().map_err(|_| FAILED)
}
