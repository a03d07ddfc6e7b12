//! Short codes for the panes that are open, so that the fabric never divides.

use std::sync::Arc;

use symbiote_abi::{HOST_PANE, Word};
use symbiote_model::{Pane, Watermark, Window};

/// The pane of each code that is in use. Cheap to clone.
pub type PaneTable = Arc<Vec<Option<Pane>>>;

pub struct Panes {
    window: Window,
    table: PaneTable,
    /// The code of the last row, which is nearly always that of the next.
    recent: usize,
    /// The end of the open pane that ends first.
    first_end: Option<i128>,
}

impl Panes {
    pub fn new(window: Window, codes: u8) -> Self {
        Self {
            window,
            table: Arc::new(vec![None; codes.min(HOST_PANE).into()]),
            recent: 0,
            first_end: None,
        }
    }

    pub fn table(&self) -> PaneTable {
        self.table.clone()
    }

    /// A time's pane and its code, unless it needs a new one and none is free.
    #[inline]
    pub fn code(&mut self, time: i64) -> Option<(u8, Pane)> {
        let holds = |pane: &Option<Pane>| pane.is_some_and(|pane| pane.contains(time));
        if !holds(&self.table[self.recent]) {
            let known = self.table.iter().position(holds);
            self.recent = known.or_else(|| self.table.iter().position(Option::is_none))?;
            if known.is_none() {
                Arc::make_mut(&mut self.table)[self.recent] = Some(self.window.pane(time));
                self.find_first_end();
            }
        }
        Some((self.recent as u8, self.table[self.recent]?))
    }

    #[inline]
    pub fn any_closed(&self, watermark: Watermark) -> bool {
        self.first_end.is_some_and(|end| end <= watermark.time().into())
    }

    /// A bit for the code of each pane that a watermark has passed.
    pub fn closed(&self, watermark: Watermark) -> Word {
        let is_closed = |pane: Pane| watermark.closes(pane.end);
        self.table
            .iter()
            .rev()
            .fold(0, |codes, pane| codes << 1 | Word::from(pane.is_some_and(is_closed)))
    }

    /// Frees the codes that [`Panes::closed`] gives, and gives them.
    pub fn release(&mut self, watermark: Watermark) -> Word {
        if !self.first_end.is_some_and(|end| watermark.closes(end)) {
            return 0;
        }
        let closed = self.closed(watermark);
        for code in (0..self.table.len()).filter(|code| closed >> code & 1 == 1) {
            Arc::make_mut(&mut self.table)[code] = None;
        }
        self.find_first_end();
        closed
    }

    fn find_first_end(&mut self) {
        self.first_end = self.table.iter().flatten().map(|pane| pane.end).min();
    }
}
