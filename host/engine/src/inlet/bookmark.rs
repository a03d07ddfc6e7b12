//! Where an inlet stands, and where a table does that several workers read.

use serde::{Deserialize, Serialize};
use symbiote_model::{Location, Result, Share, Stored, Table};

use super::{Inbox, Inlet, Supply};
use crate::scan::Scan;
use crate::scan::slack::Slack;

/// Where an inlet stands.
#[derive(Clone, Serialize, Deserialize)]
pub struct Bookmark {
    pub supply: Stored,
    pub(super) slacks: Vec<Stored>,
    pub has_ended: bool,
}

impl Bookmark {
    /// That of a whole table, from those of the workers that share its files or partitions.
    pub fn merge(table: &Table, shares: Vec<Self>) -> Result<Self> {
        let has_ended = shares.iter().all(|share| share.has_ended);
        let (supplies, slacks): (Vec<_>, Vec<_>) =
            shares.into_iter().map(|share| (share.supply, share.slacks)).unzip();
        let supply = match table.location {
            Location::File(_) => Scan::merge(&supplies)?,
            _ => Inbox::merge(&supplies)?,
        };
        Ok(Self { supply, slacks: Share::gather(&slacks), has_ended })
    }
}

impl Inlet {
    pub fn bookmark(&mut self) -> Result<Bookmark> {
        let supply = match &mut self.supply {
            Supply::Files(scan) => scan.bookmark()?,
            Supply::Messages(messages) => messages.bookmark(),
            Supply::Elsewhere => Stored::default(),
            Supply::Sample(_) => return Err(Stored::misfit()),
        };
        let slacks = self.slacks.iter_mut().map(Slack::save).collect::<Result<_>>()?;
        Ok(Bookmark { supply, slacks, has_ended: self.has_ended })
    }

    /// Hears that its last bookmark is durable.
    pub fn checkpointed(&mut self) {
        if let Supply::Messages(messages) = &mut self.supply {
            messages.source.checkpointed();
        }
    }

    pub fn can_go_back(&self) -> bool {
        self.messages().is_none_or(|messages| messages.source.can_go_back())
    }

    pub fn wants_checkpoint(&self) -> bool {
        self.messages().is_some_and(|messages| messages.source.wants_checkpoint())
    }
}
