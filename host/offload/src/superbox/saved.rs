//! A superbox at a checkpoint. The device holds nothing durable.
//!
//! The host has a copy of every row that waits in the sort or the join, and of each key's last
//! change, and the aggregate gives up its partials. To restore, the aggregate starts empty, and the
//! rows pass the fabric once more.

use std::sync::Arc;

use symbiote_abi::Program;
use symbiote_model::plan::Cut;
use symbiote_model::{Result, Stored};
use symbiote_operators::Mute;

use super::Running;

impl Running {
    pub(super) fn save_nodes(&mut self) -> Result<Vec<Stored>> {
        let (parcel, commands) = self.split.flush();
        self.send(parcel, commands, &mut Mute)?;
        self.merge_down_to(0, &mut Mute)?;
        self.merge.save()
    }

    pub(super) fn restore_nodes(&mut self, states: &[Stored]) -> Result<()> {
        for (input, batches) in self.merge.restore(states)?.into_iter().enumerate() {
            batches
                .into_iter()
                .for_each(|batch| self.split.rows(input, Arc::new(batch), Cut::default()));
        }
        let program = self.program;
        self.switch_to(only_storing(program));
        self.advance(0, &mut Mute)?;
        self.switch_to(program);
        Ok(())
    }
}

/// The same program, but that every row passes the first filter, and none finds a pair.
fn only_storing(mut program: Program) -> Program {
    program.front.sides.iter_mut().for_each(|side| side.passes = [u128::MAX; 2]);
    program.join.bounds.iter_mut().for_each(|bounds| (bounds.earliest, bounds.latest) = (1, 0));
    program
}
