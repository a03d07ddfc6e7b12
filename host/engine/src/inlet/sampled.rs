//! What is asked of an inlet only to take a sample, or to read one.

use symbiote_model::Result;

use super::{Inlet, Replay, Supply};

impl Inlet {
    pub(super) fn replay(&self) -> Option<&Replay> {
        match &self.supply {
            Supply::Sample(replay) => Some(replay),
            _ => None,
        }
    }

    /// What messages call each file or partition that is known so far.
    pub fn origins(&self) -> Vec<String> {
        match &self.supply {
            Supply::Files(scan) => scan.origins(),
            Supply::Messages(messages) => messages.source.partitions().into(),
            Supply::Sample(replay) => replay.origins.clone(),
            Supply::Elsewhere => vec![self.table.location.origin()],
        }
    }

    /// Whether a read that has given nothing means that the table has no more for now.
    pub fn has_caught_up(&self) -> bool {
        // A topic is behind in its first partition before it knows of any.
        let is_behind = self.messages().is_some_and(|messages| {
            (0..messages.partitions().max(1)).any(|it| messages.source.is_behind(it))
        });
        self.is_live() && !is_behind
    }

    /// Lets the next reads give the rows that its slack holds. Says whether there are any.
    pub fn release_slack(&mut self) -> Result<bool> {
        self.slacks.iter_mut().try_fold(false, |any, slack| Ok(slack.release_all()? || any))
    }
}
