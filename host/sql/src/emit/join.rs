//! The joins.

use std::mem::replace;

use symbiote_model::plan::{self, Nearest, Op, SortKey};
use symbiote_model::{Column, DataType, Expr, Schema};

use super::order::Sorting;
use super::{Emitter, Placed, Prune, Wants};
use crate::error::Result;
use crate::relation::{Join, Pairing};

impl Emitter {
    pub(super) fn join(&mut self, join: &Join, wants: Wants) -> Result<Placed> {
        let mark = join.inputs.iter().map(|input| input.fields.len()).sum();
        let wants = wants.below(mark).and(join.conditions.iter().flat_map(Expr::columns));
        let (left, left_keys) = self.join_input(join, 0, &wants)?;
        let (right, right_keys) = self.join_input(join, 1, &wants)?;
        let offset = self.nodes[left.node].schema.width();
        let place = |column| match join.locate(column) {
            (0, field) => left.layout[&field],
            (_, field) => right.layout[&field] + offset,
        };
        let layout = wants.columns.iter().map(|&column| (column, place(column))).collect();
        let mut placed = Placed { node: self.nodes.len(), layout, ties: left.ties.clone() };

        let Join { outer, marks, .. } = *join;
        let keys = left_keys.into_iter().zip(right_keys).map(Into::into).collect();
        let conditions = join.conditions.iter().map(|it| placed.rewrite(it)).collect();
        let times = |[x, y]: [usize; 2]| [left.layout[&x], right.layout[&y]];
        let (op, gap) = match join.pairing {
            Pairing::Within(band) => {
                let (time, lower, upper) = (times(band.time), band.lower, band.upper);
                let watermark_shift = join.watermark_shift(band, wants.awaited);
                let join = plan::Join {
                    outer,
                    keys,
                    time,
                    lower,
                    upper,
                    conditions,
                    marks,
                    watermark_shift,
                };
                (Op::Join(join), None)
            }
            Pairing::Table(table) => {
                (Op::Lookup(plan::Lookup { table, outer, keys, conditions, marks }), None)
            }
            Pairing::AsOf(nearest @ Nearest { time, .. }) => {
                let gap = wants.awaited.map(|awaited| join.inputs[0].least_gap(awaited, time[0]));
                let nearest = Nearest { time: times(time), ..nearest };
                (Op::AsOf(plan::AsOf { is_outer: outer[0], keys, nearest }), gap)
            }
        };
        let added = if marks {
            placed.layout.insert(mark, offset);
            Schema::new([Column::new("#matched", DataType::Boolean)])
        } else {
            placed.ties.extend(right.ties.iter().map(|tie| tie + offset));
            self.schema(right.node)
        };
        self.push(op, &[left.node, right.node], self.schema(left.node).concat(&added));
        Ok(self.shift(placed, gap))
    }

    /// One side of a join, and the columns that hold its keys.
    fn join_input(&mut self, join: &Join, side: usize, of: &Wants) -> Result<(Placed, Vec<usize>)> {
        let mut input = join.inputs[side].clone();
        let keys: Vec<_> = join.keys.iter().map(|key| input.provide(key[side].clone())).collect();
        // Both sides often have the same names, and `explain` must tell them apart.
        for field in &mut input.fields {
            field.name = field.path();
        }
        let own = |column| Some(join.locate(column)).filter(|it| it.0 == side).map(|it| it.1);
        let wants = Wants { ties: of.ties && !(join.marks && side == 1), ..Wants::default() }
            .and(of.columns.iter().copied().filter_map(own))
            .and(keys.iter().copied());
        let placed = match join.pairing {
            Pairing::Within(band) => {
                self.input(&input, wants.awaiting(Some(band.time[side])), Prune::IfNarrower)?
            }
            Pairing::Table(table) if table == side => {
                let was_in_table = replace(&mut self.is_in_table, true);
                let placed = self.input(&input, wants, Prune::IfNarrower)?;
                self.is_in_table = was_in_table;
                placed
            }
            Pairing::Table(_) => {
                self.input(&input, wants.awaiting(of.awaited.and_then(own)), Prune::IfNarrower)?
            }
            Pairing::AsOf(Nearest { time, .. }) => {
                let (keys, time) = (
                    vec![SortKey { nulls_first: true, ..SortKey::ascending(time[side]) }],
                    time[side],
                );
                let time = input.is_event_time(time).then_some(time);
                self.sorted(&input, wants, Sorting { keys, time, keep: None, is_loose: side == 0 })?
            }
        };
        let keys = placed.all(&keys);
        Ok((placed, keys))
    }
}
