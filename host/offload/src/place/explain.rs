//! Draws a placement, as `explain` prints it.

mod operator;

use std::fmt::{self, Display};
use std::time::Duration;

use symbiote_model::{Bound, Interval, Schema, Timing};

use super::group::Group;
use super::{Part, Placement};
use crate::compile::{Core, Encoding, Ending, Shipment, State, can_eject};
pub use operator::describe;
use operator::list;

pub const SIDES: [&str; 2] = ["left", "right"];

/// What there is to say of a superbox.
pub struct Outline {
    pub(super) cuts: Vec<String>,
    /// For each input.
    pub(super) shipped: Vec<String>,
    /// For each operator that has work for a core.
    pub(super) cores: Vec<CoreOutline>,
    pub(super) merged: String,
    /// What the host still does.
    pub(super) notes: Vec<String>,
}

pub(super) struct CoreOutline {
    pub text: String,
    pub counts_both_legs: bool,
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
        let cores = members.iter().filter(|member| member.kind().is_some()).map(|member| {
            let side = member.leg.map_or(String::new(), |leg| format!("{}: ", SIDES[leg]));
            let counts_both_legs = draft.legs.len() == 2 && member.core == Core::Front;
            CoreOutline { text: side + &describe(&member.node), counts_both_legs }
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
            cores: cores.collect(),
            merged,
            notes,
        }
    }
}

fn shipment(Shipment { column, encoding }: Shipment, schema: &Schema) -> String {
    let how = match encoding {
        Encoding::Constant(_) => return "a constant key".into(),
        Encoding::Place => return "the key (as a code)".into(),
        Encoding::Exact => "",
        Encoding::Clamped => " (narrowed)",
        Encoding::Code | Encoding::LiteralCode => " (as a code)",
        Encoding::Presence => " (NULL or not)",
    };
    format!("{}{how}", schema.columns()[column].name)
}

impl Display for Placement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = self.parts();
        let stages = self.stages.iter().zip(parts.chunk_by(|one, next| one.stage == next.stage));
        for (index, (stage, parts)) in stages.enumerate() {
            let from = |input: usize| format!("#{}", stage.inputs[input] + 1);
            // A stage that says nothing of its input reads the one above it.
            let reads_above =
                stage.inputs.len() < 2 && stage.inputs.iter().all(|&it| it + 1 == index);
            let inputs = list((0..stage.inputs.len()).map(from));
            let from_all = if reads_above { String::new() } else { format!("  ← {inputs}") };
            write!(f, "{:>3}  ", format!("#{}", index + 1))?;
            if let [split_choose, cores @ .., merge] = parts {
                draw([split_choose, merge], cores, &from_all, f)?;
                continue;
            }
            writeln!(f, "host    {}{from_all}", parts[0].text)?;
            if let Some(reason) = &parts[0].reason {
                writeln!(f, "{:15}on the host: {reason}", "")?;
            }
        }
        describe_bounds(self.plan.timing)
            .map_or(Ok(()), |bounds| writeln!(f, "     bounds  {bounds}"))
    }
}

/// What a script's `SET` statements ask of the clock, if anything.
pub fn describe_bounds(Timing { deadline, freshness, min_rate }: Timing) -> Option<String> {
    let time = |it: Duration| Interval::saturating(it.as_nanos() as i128).to_string();
    let rate = |it: f64| format!("{}/s", (it * 1e6).round() / 1e6);
    let figures = [deadline.map(time), freshness.map(time), min_rate.map(rate)];
    let named =
        |(bound, figure): (Bound, Option<String>)| Some(format!("{} {}", bound.name(), figure?));
    Some(list(Bound::ALL.into_iter().zip(figures).filter_map(named))).filter(|all| !all.is_empty())
}

fn draw(ends: [&Part; 2], cores: &[Part], from: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let [split_choose, merge] = ends;
    writeln!(f, "host    ┌ {}{from}", split_choose.text)?;
    let mut line = |site: &str, text: fmt::Arguments| writeln!(f, "     {site:8}{text}");
    for note in &split_choose.notes {
        line("", format_args!("│   {note}"))?;
    }
    for core in cores {
        line("fabric", format_args!("║ {}", core.text))?;
    }
    let room = list(cores.iter().filter_map(|core| core.room.clone()));
    if !room.is_empty() {
        line("", format_args!("║   room for {room}"))?;
    }
    line("host", format_args!("└ {}", merge.text))?;
    merge.notes.iter().try_for_each(|note| line("", format_args!("    {note}")))
}
