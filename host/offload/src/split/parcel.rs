//! The rows that go to the device together, as merge needs them.

use std::ops::Range;
use std::sync::Arc;

use symbiote_model::{Row, RowBatch, Watermark};

use super::PaneTable;

pub struct Parcel {
    pub parts: Vec<Part>,
    /// How many row ids there are.
    pub ids: usize,
    /// For each, a part and a row of its batch. It is empty while they just run through the parts.
    pub picks: Vec<(u32, u32)>,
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
    first_id: usize,
}

/// Row ids that stand for neighbouring rows of one part.
pub struct Stretch<'a> {
    pub part: &'a Part,
    pub ids: Range<usize>,
    pub first_row: usize,
}

impl Parcel {
    pub fn new(watermarks: [Watermark; 2]) -> Self {
        let (parts, picks, panes) = Default::default();
        Self { parts, ids: 0, picks, panes, watermarks }
    }

    /// A stretch that starts with an id.
    #[inline]
    pub fn stretch(&self, id: u16) -> Option<Stretch<'_>> {
        let id = usize::from(id);
        if let Some(&(part, row)) = self.picks.get(id) {
            return Some(Stretch {
                part: &self.parts[part as usize],
                ids: id..id + 1,
                first_row: row as usize,
            });
        }
        let part = self.parts[..self.parts.partition_point(|part| part.first_id <= id)].last()?;
        let (ids, first_row) =
            (id..part.first_id + part.rows.len(), part.rows.start + id - part.first_id);
        (id < self.ids).then_some(Stretch { part, ids, first_row })
    }

    /// The input and the row that an id stands for.
    #[inline]
    pub fn row(&self, id: u16) -> Option<(usize, Row<'_>)> {
        let Stretch { part, first_row, .. } = self.stretch(id)?;
        Some((part.input, part.batch.row(first_row)))
    }

    /// Adds the next rows of an input, each with an id for each of its passes.
    #[inline]
    pub fn push(&mut self, input: usize, batch: &Arc<RowBatch>, rows: Range<usize>, passes: usize) {
        // Inputs take turns, so the part is most likely one of the last two.
        let goes_on = |part: &Part| {
            part.input == input && part.rows.end == rows.start && Arc::ptr_eq(&part.batch, batch)
        };
        let recent = self.parts.iter().rev().take(2).position(goes_on);
        let needs_picks = recent == Some(1) || passes > 1 || !self.picks.is_empty();
        if needs_picks && self.picks.is_empty() {
            let parts = self.parts.iter().enumerate();
            self.picks.extend(parts.flat_map(|(index, part)| picks(index, part.rows.clone())));
        }
        if recent.is_none() {
            self.parts.push(Part {
                input,
                batch: batch.clone(),
                rows: rows.clone(),
                first_id: self.ids,
            });
        }
        let part = self.parts.len() - 1 - recent.unwrap_or(0);
        self.parts[part].rows.end = rows.end;
        self.ids += rows.len() * passes;
        if needs_picks {
            picks(part, rows).for_each(|pick| self.picks.extend(std::iter::repeat_n(pick, passes)));
        }
    }
}

fn picks(part: usize, rows: Range<usize>) -> impl Iterator<Item = (u32, u32)> {
    rows.map(move |row| (part as u32, row as u32))
}
