//! `CHANGES`, blocks, `FUSE` and `LATEST`.

use symbiote_model::plan::{Block, Changes, Fuse, Latest, Op, SortKey, Tagged};
use symbiote_model::{Column, Schema};

use super::order::Sorting;
use super::{Emitter, Placed, Prune, Wants};
use crate::error::Result;
use crate::relation::{Relation, Stateful, Step};

impl Emitter {
    pub(super) fn stateful(&mut self, stateful: &Stateful, wants: Wants) -> Result<Placed> {
        let input = &stateful.input;
        match stateful.step.clone() {
            Step::Changes(changes) => self.changes(stateful, changes, wants),
            Step::Block(block, results) => self.block(stateful, block, results, &wants),
            Step::Fuse(fuse) => self.combined(input, fuse.inputs, &[], &wants, |inputs, _| {
                Op::Fuse(Fuse { inputs, ..fuse })
            }),
            Step::Latest(Latest { inputs, values }) => {
                self.combined(input, inputs, &values, &wants, |inputs, values| {
                    Op::Latest(Latest { inputs, values })
                })
            }
        }
    }

    /// Emits the input, behind a sort unless it has the order already.
    fn in_turn(&mut self, Stateful { input, time, .. }: &Stateful, wants: Wants) -> Result<Placed> {
        match *time {
            None if input.has_one_order() => self.input(input, wants, Prune::Never),
            Some(time) if input.is_in_order_of(time) => {
                self.input(input, wants.awaiting(Some(time)), Prune::Never)
            }
            time => {
                let keys = time.map(SortKey::ascending).into_iter().collect();
                self.sorted(input, wants, Sorting { keys, time, ..Sorting::default() })
            }
        }
    }

    fn changes(&mut self, of: &Stateful, mut changes: Changes, wants: Wants) -> Result<Placed> {
        let gap = wants.awaited.zip(of.time).map(|(x, time)| of.input.least_gap(x, time));
        let rows = self.in_turn(of, wants.and(changes.columns_mut().map(|it| *it)))?;
        rows.relocate(changes.columns_mut());
        let node = self.pipe(Op::Changes(changes), rows.node);
        Ok(self.shift(Placed { node, ..rows }, gap))
    }

    fn block(
        &mut self,
        of: &Stateful,
        mut block: Block,
        results: Vec<Column>,
        wants: &Wants,
    ) -> Result<Placed> {
        let needs = Wants { ties: wants.ties, ..Wants::default() };
        let rows = self.in_turn(of, needs.and(block.columns_mut().map(|it| *it)))?;
        rows.relocate(block.columns_mut());
        let times = block.carried.len();
        block.carried.extend(rows.ties.iter().filter(|_| wants.ties));
        let carried = block.carried.len();
        let layout = (0..).zip((0..times).chain(carried..carried + results.len())).collect();
        let schema = Schema::new(self.columns(rows.node, &block.carried).chain(results));
        let node = self.push(Op::Block(block), &[rows.node], schema);
        Ok(Placed { node, layout, ties: (times..carried).collect() })
    }

    /// Emits the operator that `op` makes of the ports, and of the fields that it `compares`.
    fn combined(
        &mut self,
        input: &Relation,
        mut tagged: Tagged,
        compares: &[usize],
        wants: &Wants,
        op: impl FnOnce(Tagged, Vec<usize>) -> Op,
    ) -> Result<Placed> {
        let identity = 1 + tagged.keys.len();
        let (mut kept, mut column) = (Vec::from_iter(0..identity), identity);
        for port in &mut tagged.ports {
            port.columns.retain(|field| {
                let is_kept = wants.columns.contains(&column) || compares.contains(field);
                kept.extend(is_kept.then_some(column));
                column += 1;
                is_kept
            });
        }
        let keys = [&[tagged.time], &tagged.keys[..], &[tagged.tag]].concat();
        let keys = keys.into_iter().map(SortKey::ascending).collect();
        let sorting = Sorting { keys, time: Some(tagged.time), ..Sorting::default() };
        let needs = Wants::default().and(tagged.columns_mut().map(|it| *it));
        let rows = self.sorted(input, needs, sorting)?;
        rows.relocate(tagged.columns_mut());

        let mut given = [&[tagged.time], &tagged.keys[..]].concat();
        given.extend(tagged.ports.iter().flat_map(|port| &port.columns));
        let schema = Schema::new(self.columns(rows.node, &given));
        let node = self.push(op(tagged, rows.all(compares)), &[rows.node], schema);
        let layout = kept.into_iter().zip(0..).collect();
        Ok(Placed { node, layout, ties: (0..identity).collect() })
    }

    fn columns(&self, node: usize, picked: &[usize]) -> impl Iterator<Item = Column> {
        picked.iter().map(move |&column| self.nodes[node].schema.columns()[column].clone())
    }
}

impl Placed {
    /// Turns indices of fields into those of the node's columns.
    fn relocate<'a>(&self, fields: impl Iterator<Item = &'a mut usize>) {
        fields.for_each(|field| *field = self.layout[field]);
    }
}
