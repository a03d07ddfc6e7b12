//! Draws a placement, as `explain` prints it.

mod operator;

use std::fmt::{self, Display};

use symbiote_abi::WAYS;
use symbiote_model::Schema;

use super::group::Group;
use super::{Placement, Site};
use crate::compile::{Encoding, Ending, Shipment, State, can_eject};
use crate::superbox::Superbox;
pub use operator::describe;
use operator::list;

const SIDES: [&str; 2] = ["left", "right"];

/// What there is to say of a superbox.
pub struct Outline {
    cuts: Vec<String>,
    /// For each input.
    shipped: Vec<String>,
    operators: Vec<String>,
    merged: String,
    /// What the host still does.
    notes: Vec<String>,
}

impl Outline {
    pub(super) fn of(group: &Group) -> Self {
        let Group { draft, blueprint, members, .. } = group;
        let shipped =
            draft.legs.iter().zip(&blueprint.sides).enumerate().map(|(input, (leg, slots))| {
                let time = match &blueprint.ending {
                    Ending::Partials(grouping) => grouping.times[input],
                    _ => None,
                };
                let pane =
                    time.map(|time| format!("{} (as a pane)", leg.input.columns()[time].name));
                let columns =
                    slots.iter().flatten().map(|&it| shipment(it, &leg.input)).chain(pane);
                Some(list(columns)).filter(|all| !all.is_empty()).unwrap_or("no columns".into())
            });
        let operators = members.iter().filter(|member| member.kind().is_some()).map(|member| {
            let side = member.leg.map_or(String::new(), |leg| format!("{}: ", SIDES[leg]));
            side + &describe(&member.node)
        });
        let mut notes = Vec::new();
        if let State::Join { recheck: Some(reason) } = &blueprint.state {
            notes.push(format!("the host checks each pair: {reason}"));
        }
        let sides = [blueprint.program.front.sides, blueprint.program.back.sides];
        if sides.as_flattened().iter().any(can_eject) {
            notes.push("the host redoes a row with a factor past 32 bits or a sum past 64".into());
        }
        let merged = match &blueprint.ending {
            Ending::Whole => "row ids".into(),
            Ending::Rows(rebuilds) => {
                for (output, reason) in rebuilds.iter().flat_map(|rebuild| &rebuild.left_to_merge) {
                    notes.push(format!(
                        "the host computes `{}`: {reason}",
                        draft.output.columns()[*output].name
                    ));
                }
                match rebuilds.iter().map(|rebuild| rebuild.value_columns.len()).max() {
                    None | Some(0) => "row ids".into(),
                    Some(1) => "row ids and 1 value".into(),
                    Some(values) => format!("row ids and {values} values"),
                }
            }
            Ending::Partials(grouping) => {
                notes.extend(
                    (grouping.passes == 2)
                        .then(|| "each row is sent twice: a pass keeps 4 values".into()),
                );
                "partial aggregates".into()
            }
        };
        notes.dedup();
        Self {
            cuts: group.cuts.clone(),
            shipped: shipped.collect(),
            operators: operators.collect(),
            merged,
            notes,
        }
    }
}

fn shipment(Shipment { column, encoding }: Shipment, schema: &Schema) -> String {
    let how = match encoding {
        Encoding::Constant(_) => return "a constant key".into(),
        Encoding::Exact => "",
        Encoding::Clamped => " (narrowed)",
        Encoding::Code | Encoding::LiteralCode => " (as a code)",
        Encoding::Presence => " (NULL or not)",
    };
    format!("{}{how}", schema.columns()[column].name)
}

impl Display for Placement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, stage) in self.stages.iter().enumerate() {
            let from = |input: usize| format!("#{}", stage.inputs[input] + 1);
            // A stage that says nothing of its input reads the one above it.
            let reads_above =
                stage.inputs.len() < 2 && stage.inputs.iter().all(|&it| it + 1 == index);
            let inputs = list((0..stage.inputs.len()).map(from));
            let from_all = if reads_above { String::new() } else { format!("  ← {inputs}") };
            write!(f, "{:>3}  ", format!("#{}", index + 1))?;
            match &stage.site {
                Site::Host { node, reason } => {
                    writeln!(f, "host    {}{from_all}", describe(node))?;
                    if let Some(reason) = reason {
                        writeln!(f, "{:15}on the host: {reason}", "")?;
                    }
                }
                Site::Device(superbox) => draw(superbox, &from_all, f)?,
            }
        }
        Ok(())
    }
}

fn draw(superbox: &Superbox, from: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let Outline { cuts, shipped, operators, merged, notes } = &superbox.outline;
    writeln!(f, "host    ┌ split-choose{from}")?;
    let mut line = |site: &str, text: fmt::Arguments| writeln!(f, "     {site:8}{text}");
    for cut in cuts {
        line("", format_args!("│   cut from the superbox before: {cut}"))?;
    }
    for (side, columns) in SIDES.iter().zip(shipped) {
        let side = if shipped.len() == 2 { format!("{side}: ") } else { String::new() };
        line("", format_args!("│   ships {side}{columns}"))?;
    }
    for operator in operators {
        line("fabric", format_args!("║ {operator}"))?;
    }
    let (program, sizes) = (&superbox.blueprint.program, superbox.accelerator.capacities());
    let rows = usize::from(program.join.pages.count) * usize::from(sizes.lanes);
    let groups = usize::from(program.aggregate.sets.count) * WAYS;
    let room =
        [(rows, "join rows"), (groups, "groups")].into_iter().filter(|(count, _)| *count > 0);
    let room = list(room.map(|(count, what)| format!("{count} {what}")));
    if !room.is_empty() {
        line("", format_args!("║   room for {room}"))?;
    }
    line("host", format_args!("└ merge {merged}"))?;
    notes.iter().try_for_each(|note| line("", format_args!("    {note}")))
}
