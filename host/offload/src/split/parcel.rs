//! The rows that go to the device together, as merge needs them.

use std::ops::Range;
use std::sync::Arc;

use symbiote_model::{Row, RowBatch, Watermark};

use super::PaneTable;

pub struct Parcel {
    pub parts: Vec<Part>,
    /// For each row id, a part and a row of its batch.
    pub picks: Vec<(u32, u32)>,
    /// Whether the ids do not just run through the parts, one after another.
    pub is_interleaved: bool,
    /// What each pane code meant.
    pub panes: PaneTable,
    /// Each input's watermark after these rows.
    pub watermarks: [Watermark; 2],
}

/// Neighbouring rows of one batch.
pub struct Part {
    pub input: usize,
    pub batch: Arc<RowBatch>,
    pub rows: Range<usize>,
}

impl Parcel {
    pub fn new(watermarks: [Watermark; 2]) -> Self {
        let (parts, picks, panes) = Default::default();
        Self { parts, picks, is_interleaved: false, panes, watermarks }
    }

    /// The input and the row that an id stands for.
    #[inline]
    pub fn row(&self, id: u16) -> Option<(usize, Row<'_>)> {
        let &(part, row) = self.picks.get(usize::from(id))?;
        let Part { input, batch, .. } = &self.parts[part as usize];
        Some((*input, batch.row(row as usize)))
    }

    /// Adds the next rows of an input, each with an id for each of its passes.
    #[inline]
    pub fn push(&mut self, input: usize, batch: &Arc<RowBatch>, rows: Range<usize>, passes: usize) {
        // Inputs take turns, so the part is most likely one of the last two.
        let goes_on = |part: &Part| {
            part.input == input && part.rows.end == rows.start && Arc::ptr_eq(&part.batch, batch)
        };
        let recent = self.parts.iter().rev().take(2).position(goes_on);
        if recent.is_none() {
            self.parts.push(Part { input, batch: batch.clone(), rows: rows.clone() });
        }
        let part = self.parts.len() - 1 - recent.unwrap_or(0);
        self.parts[part].rows.end = rows.end;
        self.is_interleaved |= recent == Some(1) || passes > 1;
        let picks = (rows.start as u32..rows.end as u32).map(|row| (part as u32, row));
        match passes {
            1 => self.picks.extend(picks),
            _ => self.picks.extend(picks.flat_map(|pick| std::iter::repeat_n(pick, passes))),
        }
    }
}
