//! Makes results from kept rows, and the values that the fabric computed for them.

use std::sync::Arc;

use symbiote_abi::{Kind, Layout, Record, Word};
use symbiote_model::{Downstream, Result, Row, RowBatch, Schema};
use symbiote_operators::Map;

use super::News;
use crate::compile::Rebuild;
use crate::device::{Shape, row_id};
use crate::split::Stretch;

pub struct Rebuilder {
    /// It picks columns, and computes those that the cells could not.
    map: Map,
    /// The column of the result for each of the fabric's values.
    value_columns: Vec<usize>,
    /// The words of each record.
    record_words: usize,
    picks: Vec<u32>,
    /// A join's pairs that wait, and their records.
    pairs: RowBatch,
    records: Vec<Word>,
    result: RowBatch,
    batch_rows: usize,
}

impl Rebuilder {
    pub fn new(rebuild: &Rebuild, value_words: u8, output: &Schema, batch_rows: usize) -> Self {
        let Rebuild { input, outputs, value_columns, .. } = rebuild;
        let by_host =
            outputs.iter().enumerate().filter(|(column, _)| !value_columns.contains(column));
        Self {
            map: Map::of_columns(by_host, input, output),
            value_columns: value_columns.clone(),
            record_words: 1 + usize::from(value_words),
            picks: Vec::new(),
            pairs: RowBatch::new(input),
            records: Vec::new(),
            result: RowBatch::new(output),
            batch_rows,
        }
    }

    /// Takes the first records, for as long as they pass rows of a stretch. It counts their words.
    pub fn take_rows(
        &mut self,
        words: &[Word],
        stretch: Stretch,
        out: &mut dyn Downstream,
    ) -> Result<usize> {
        let records =
            words.chunks_exact(self.record_words).take(self.batch_rows - self.result.len());
        let passed = Shape::of(Kind::Row, self.record_words);
        let (picks, mut taken) = (&mut self.picks, 0);
        picks.resize(picks.len().max(records.len()), 0);
        for (pick, record) in picks.iter_mut().zip(records) {
            let offset = usize::from(row_id(record[0])).wrapping_sub(stretch.ids.start);
            if !passed.fits(record[0]) || offset >= stretch.ids.len() {
                break;
            }
            *pick = (stretch.first_row + offset) as u32;
            taken += 1;
        }
        let first = self.result.len();
        self.map.append(&stretch.part.batch, &self.picks[..taken], &mut self.result)?;
        set_values(
            &mut self.result,
            first,
            &self.value_columns,
            words.chunks_exact(self.record_words),
        );
        if self.result.is_full(self.batch_rows) {
            self.flush(out)?;
        }
        Ok(taken * self.record_words)
    }

    #[inline]
    pub fn push_pair(
        &mut self,
        [left, right]: [Row<'_>; 2],
        news: News,
        out: &mut dyn Downstream,
    ) -> Result<()> {
        if news.words.len() != self.record_words {
            return Err(news.unsound());
        }
        self.pairs.push_pair(left, right);
        if !self.value_columns.is_empty() {
            self.records.extend_from_slice(news.words);
        }
        if self.pairs.is_full(self.batch_rows) { self.flush(out) } else { Ok(()) }
    }

    #[inline]
    pub fn flush(&mut self, out: &mut dyn Downstream) -> Result<()> {
        if !self.pairs.is_empty() {
            self.picks.clear();
            self.picks.extend(0..self.pairs.len() as u32);
            self.map.append(&self.pairs, &self.picks, &mut self.result)?;
            set_values(
                &mut self.result,
                0,
                &self.value_columns,
                self.records.chunks_exact(self.record_words),
            );
            self.pairs.clear();
            self.records.clear();
        }
        if self.result.is_empty() { Ok(()) } else { out.rows(Arc::new(self.result.take())) }
    }
}

/// Sets the fabric's columns of the rows from `first` on, each from the record beside it.
fn set_values<'a>(
    result: &mut RowBatch,
    first: usize,
    columns: &[usize],
    records: impl Iterator<Item = &'a [Word]> + Clone,
) {
    for (index, (&column, slot)) in columns.iter().zip(Rebuild::SLOTS).enumerate() {
        let value = |words: &[Word]| {
            let record = Record::unpack(words).filter(|record| record.nulls >> slot & 1 == 0)?;
            let bits = if index == 0 {
                record.extra
            } else {
                (words[1 + slot / 2] >> (slot % 2 * 64)) as u64
            };
            Some((bits as i64).into())
        };
        result.set_exacts(column, first, records.clone().map(value));
    }
}
