//! The kinds of operator, as pins and `explain` name them.

use symbiote_model::Table;
use symbiote_model::plan::{Op, Plan, Shed};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Scan,
    Vision,
    Slack,
    Watermark,
    Filter,
    Map,
    Union,
    Bsort,
    Windows,
    Join,
    Aggregate,
    Sort,
    Over,
    Changes,
    Fuse,
    Latest,
    Block,
    /// By chance or by priority.
    Shed,
    /// Before or after the aggregate whose windows it drops.
    WindowShed,
    Limit,
    Shift,
    Write,
    Send,
    Receive,
}

/// Whether a table's rows come from the vision pipeline.
pub fn is_camera(table: &Table) -> bool {
    table.location.video().is_some()
}

impl Kind {
    pub fn of(plan: &Plan, index: usize) -> Self {
        let node = &plan.nodes[index];
        let has_slack = |input: usize| match &plan.nodes[input].op {
            // The table's own sort comes straight after its scan.
            Op::Scan(table) => table.reading.slack > 0 && input + 1 == index,
            _ => false,
        };
        match &node.op {
            Op::Scan(table) if is_camera(table) => Self::Vision,
            Op::Scan(_) => Self::Scan,
            Op::BoundedSort(_) if has_slack(node.inputs[0].node) => Self::Slack,
            Op::BoundedSort(_) => Self::Bsort,
            Op::Watermark(_) => Self::Watermark,
            Op::Filter(_) => Self::Filter,
            Op::Map(_) => Self::Map,
            Op::Union => Self::Union,
            Op::Sessions(sessions) if sessions.calls.is_none() => Self::Windows,
            Op::Windows { .. } => Self::Windows,
            Op::Join(_) | Op::Lookup(_) | Op::AsOf(_) => Self::Join,
            Op::Aggregate(_) | Op::Totals(_) | Op::Sessions(_) => Self::Aggregate,
            Op::Order(_) => Self::Sort,
            Op::Over(_) => Self::Over,
            Op::Limit { .. } => Self::Limit,
            Op::Shift(_) => Self::Shift,
            Op::Exchange(_) | Op::Combine(_) => unreachable!("a divided plan is never cut"),
            Op::Write(_) => Self::Write,
            Op::Changes(_) => Self::Changes,
            Op::Fuse(_) => Self::Fuse,
            Op::Latest(_) => Self::Latest,
            Op::Block(_) => Self::Block,
            Op::Shed(Shed::Random | Shed::Priority(_)) => Self::Shed,
            Op::Shed(Shed::Windows { .. } | Shed::Spoilt(_)) => Self::WindowShed,
        }
    }

    pub fn name(self) -> String {
        let shown = if self == Self::WindowShed { Self::Shed } else { self };
        format!("{shown:?}").to_lowercase()
    }

    /// Whether it is a part of reading a table, and so may have several readers.
    pub fn is_source(self) -> bool {
        matches!(self, Self::Scan | Self::Vision | Self::Slack | Self::Watermark | Self::Shed)
    }
}
