//! Builds the program of one filter/map. Both sides draw on the same cells and tests.

use symbiote_abi::{FilterMapProgram, SideProgram};
use symbiote_model::Expr;

use super::cells::{Cells, Operand};
use super::predicate::{Formula, Tests, formula};
use super::slots::{Binding, Columns};
use super::{Chain, Reason, Rebuild, is_picked};

#[derive(Clone)]
pub struct FilterMap {
    cells: Cells,
    tests: Tests,
    sides: [SideProgram; 2],
}

impl FilterMap {
    pub fn new(cells: u8, tests: u8) -> Self {
        let side = SideProgram { passes: [u128::MAX; 2], ..SideProgram::default() };
        Self { cells: Cells::new(cells), tests: Tests::new(tests), sides: [side; 2] }
    }

    pub fn finish(self) -> FilterMapProgram {
        FilterMapProgram {
            cells: self.cells.finish(),
            tests: self.tests.finish(),
            sides: self.sides,
        }
    }

    /// Passes only the rows of a side for which every conjunct is true.
    pub fn keep<B: Binding>(
        &mut self,
        side: usize,
        conjuncts: &[Expr],
        columns: &mut Columns<B>,
    ) -> Result<(), Reason> {
        let parts = conjuncts.iter().map(|it| formula(it, true, &mut self.cells, columns));
        let whole = Formula::joined(parts.collect::<Result<_, _>>()?, true);
        self.sides[side].passes = self.tests.table(&whole)?;
        self.sides[side].tested_cells = whole.risks();
        Ok(())
    }

    pub fn value<B: Binding>(
        &mut self,
        expr: &Expr,
        columns: &mut Columns<B>,
    ) -> Result<Operand, Reason> {
        self.cells.value(expr, columns.binding)
    }

    pub fn presence<B: Binding>(
        &mut self,
        expr: &Expr,
        columns: &mut Columns<B>,
    ) -> Result<Operand, Reason> {
        self.cells.presence(expr, columns.binding)
    }

    /// Puts an operand in a slot of the result.
    pub fn route(&mut self, side: usize, slot: usize, operand: Operand) {
        self.route_number(side, slot, operand.number);
        self.sides[side].routed_cells |= operand.risks;
    }

    /// Puts in a slot of the result something that is not computed.
    pub fn route_number(&mut self, side: usize, slot: usize, number: u8) {
        self.sides[side].routes[slot] = number;
    }

    /// Computes as many of a chain's outputs as fit, and says how merge gets the rest.
    pub fn give<B: Binding + Clone>(
        &mut self,
        side: usize,
        chain: &Chain,
        columns: &mut Columns<B>,
    ) -> Rebuild {
        let (mut value_columns, mut left_to_merge) = (Vec::new(), Vec::new());
        let outputs = chain.outputs.iter().enumerate();
        for (index, output) in outputs.filter(|(_, output)| !is_picked(output)) {
            let before = (self.clone(), columns.binding.clone());
            let slot =
                Rebuild::SLOTS.get(value_columns.len()).ok_or("a row carries 4 values".to_owned());
            match slot.and_then(|&slot| Ok((slot, self.value(output, columns)?))) {
                Ok((slot, operand)) => {
                    self.route(side, slot, operand);
                    value_columns.push(index);
                }
                Err(reason) => {
                    (*self, *columns.binding) = before;
                    left_to_merge.push((index, reason));
                }
            }
        }
        Rebuild {
            input: chain.input.clone(),
            outputs: chain.outputs.clone(),
            value_columns,
            left_to_merge,
        }
    }

    pub fn can_eject(&self) -> bool {
        self.sides.iter().any(can_eject)
    }

    /// Makes a row that is sent as both sides be ejected twice or not at all.
    pub fn eject_sides_alike(&mut self) {
        let cells = self.sides[0].routed_cells | self.sides[1].routed_cells;
        self.sides.iter_mut().for_each(|side| side.routed_cells = cells);
    }
}

/// Whether a cell's overflow can send a row of this side to the host.
pub fn can_eject(side: &SideProgram) -> bool {
    side.tested_cells | side.routed_cells != 0
}
