//! One query's share of the fabric's memories, and its division among the query's superboxes.

use symbiote_abi::{Capacities, Junction, Program, Region};
use symbiote_model::plan::{Op, Plan};

use crate::Accelerator;
use crate::compile::Reason;
use crate::device::{Lease, Resource};

/// The buckets of a keyed join, for every 16 of its pages. Each bucket wastes about a page on each
/// side, and fewer would make longer chains. This many still holds half the rows that fit.
const BUCKETS_IN_16_PAGES: u16 = 3;

pub struct Budget {
    /// The fabric is a camera node's, which has no core but a filter/map.
    only_filters: bool,
    joins: Share<2>,
    aggregates: Share<2>,
    sorts: Share<1>,
    changes: Share<1>,
}

/// The memories that one kind of operator needs, and how many of that kind there are so far.
struct Share<const N: usize> {
    leases: Option<[Lease; N]>,
    users: u16,
}

impl Budget {
    /// Takes the share of each memory that the plan might use. What is not granted goes back.
    pub fn new(accelerator: &Accelerator, plan: &Plan) -> Self {
        let count =
            |is: fn(&Op) -> bool| plan.nodes.iter().filter(|node| is(&node.op)).count() as u16;
        let share = |resource| accelerator.lease(resource, accelerator.share(resource));
        let joins = || Some([share(Resource::Pages)?, share(Resource::Buckets)?]);
        let tables = count(|op| matches!(op, Op::Aggregate(_)));
        let tables = tables.min(accelerator.share(Resource::Tables));
        let aggregates =
            || Some([share(Resource::Sets)?, accelerator.lease(Resource::Tables, tables)?]);
        let sorts = || Some([share(Resource::Sorts)?]);
        let changes = || Some([share(Resource::Keys)?]);
        let Capacities { pages, sets, sort_rows, .. } = accelerator.capacities();
        Self {
            only_filters: (pages, sets, sort_rows) == (0, 0, 0),
            joins: Share::new(count(|op| matches!(op, Op::Join(_))), joins),
            aggregates: Share::new(tables, aggregates),
            sorts: Share::new(count(|op| matches!(op, Op::BoundedSort(_))), sorts),
            changes: Share::new(count(|op| matches!(op, Op::Changes(_))), changes),
        }
    }

    /// Refuses an operator for which there is no core, or no memory is left.
    pub fn check(&self, op: &Op) -> Result<(), Reason> {
        let why = match op {
            Op::Join(_) | Op::Aggregate(_) | Op::BoundedSort(_) | Op::Changes(_) | Op::Union
                if self.only_filters =>
            {
                "the vision core has the device's area"
            }
            Op::Join(_) if self.joins.is_spent() => "other joins hold the join's memory",
            Op::Aggregate(_) if self.aggregates.is_spent() => "other aggregates hold the table",
            Op::BoundedSort(_) if self.sorts.is_spent() => "another sort holds the sort core",
            Op::Changes(_) if self.changes.is_spent() => "others hold the table of changes",
            _ => return Ok(()),
        };
        Err(why.into())
    }

    pub fn spend(&mut self, op: &Op) {
        match op {
            Op::Join(_) => self.joins.users += 1,
            Op::Aggregate(_) => self.aggregates.users += 1,
            Op::BoundedSort(_) => self.sorts.users += 1,
            Op::Changes(_) => self.changes.users += 1,
            _ => {}
        }
    }

    /// Gives a program its regions. They are its own for as long as the leases live.
    pub fn grant(&mut self, program: &mut Program) -> Vec<Lease> {
        let mut leases = Vec::new();
        if program.junction == Junction::Sort {
            leases.extend(self.sorts.grant());
        }
        if program.junction == Junction::Changes {
            let [keys] = self.changes.grant();
            program.changes.keys = keys.region();
            leases.push(keys);
        }
        if program.junction == Junction::Join {
            let [pages, buckets] = self.joins.grant();
            let useful = pages.region().count * BUCKETS_IN_16_PAGES / 16;
            let count =
                if program.join.keys == 0 { 1 } else { useful.clamp(1, buckets.region().count) };
            program.join.pages = pages.region();
            program.join.buckets = Region { count, ..buckets.region() };
            leases.extend([pages, buckets]);
        }
        if program.aggregate.enabled {
            let [sets, table] = self.aggregates.grant();
            program.aggregate.sets = sets.region();
            program.aggregate.table = table.region().first as u8;
            leases.extend([sets, table]);
        }
        leases
    }
}

impl<const N: usize> Share<N> {
    fn new(operators: u16, lease: impl FnOnce() -> Option<[Lease; N]>) -> Self {
        Self { leases: (operators > 0).then(lease).flatten(), users: 0 }
    }

    fn is_spent(&self) -> bool {
        let is_spent = |lease: &Lease| lease.region().count <= self.users;
        self.leases.as_ref().is_none_or(|leases| leases.iter().any(is_spent))
    }

    fn grant(&mut self) -> [Lease; N] {
        let leases = self.leases.as_mut().expect("an operator is placed only if it has memory");
        let parts = leases.each_mut().map(|lease| lease.split_off(self.users));
        self.users -= 1;
        parts
    }
}
