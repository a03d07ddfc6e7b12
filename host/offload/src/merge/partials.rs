//! Reads the aggregate's partials into the software aggregate, which builds the windows.

use symbiote_abi::{Counts, Kind, Layout, WIDE_SLOTS};
use symbiote_model::plan::Aggregate;
use symbiote_model::{DataType, Result, RowBatch, Schema};
use symbiote_operators::{Partial, WindowAggregate};

use super::News;
use crate::compile::Grouping;
use crate::usage::Overflows;

/// The text that old keys may leave behind in the scratch row.
const SCRATCH_BYTES: usize = 1 << 16;

pub struct Partials {
    grouping: Grouping,
    full_rows: u16,
    /// One row, for the keys of the partial in hand.
    key: RowBatch,
    are_text: Vec<bool>,
    calls: Vec<Partial>,
}

impl Partials {
    pub fn new(plan: &Aggregate, grouping: &Grouping, input: &Schema, full_rows: u16) -> Self {
        let keys = Schema::new(plan.keys.iter().map(|&key| input.columns()[key].clone()));
        let are_text =
            keys.columns().iter().map(|key| key.data_type == DataType::Varchar).collect();
        Self {
            grouping: grouping.clone(),
            full_rows,
            key: RowBatch::new(&keys),
            are_text,
            calls: Vec::new(),
        }
    }

    pub fn add(
        &mut self,
        news: News,
        windows: &mut WindowAggregate,
        overflows: &mut Overflows,
    ) -> Result<()> {
        let record = news.record;
        let pane = news.parcel.panes.get(usize::from(record.pane)).copied().flatten();
        let parts =
            pane.zip(Counts::unpack(&[record.extra.into()])).zip(news.words[1..].split_first());
        let ((pane, counts), (&keys, values)) = parts.ok_or_else(|| news.unsound())?;
        overflows.lone_partials += u64::from(record.kind == Kind::LonePartial);
        overflows.full_partials += u64::from(counts.rows == self.full_rows);

        let pass = usize::from(record.side);
        self.calls.clear();
        for &lane in &self.grouping.lanes {
            self.calls.push(match lane {
                None if pass == 0 => Partial { count: counts.rows.into(), value: 0 },
                Some(lane) if lane / WIDE_SLOTS == pass => {
                    let slot = lane % WIDE_SLOTS;
                    Partial {
                        count: counts.values[slot].into(),
                        value: news.wide_value(values, slot)?.into(),
                    }
                }
                _ => Partial::default(),
            });
        }
        self.read_keys(keys, news)?;
        windows.add_partial(pane, self.key.row(0), &self.calls);
        Ok(())
    }

    fn read_keys(&mut self, keys: u128, news: News) -> Result<()> {
        if self.key.text_bytes() > SCRATCH_BYTES {
            self.key.take();
        }
        self.key.truncate(0);
        let mut row = self.key.push();
        for (column, &(first, is_wide)) in self.grouping.keys.iter().enumerate() {
            let bits = keys >> (32 * first);
            if news.is_null(WIDE_SLOTS + first) {
                row.set_null(column);
            } else if self.are_text[column] {
                row.set_text(
                    column,
                    news.dictionary.text(bits as i32).ok_or_else(|| news.unsound())?,
                );
            } else {
                row.set_exact(
                    column,
                    if is_wide { (bits as i64).into() } else { (bits as i32).into() },
                );
            }
        }
        Ok(())
    }
}
