//! `ASOF` join: pairs each left row with the nearest right row of its key, before it or after.
//!
//! Both inputs come sorted, and are merged by time. Looking back, it keeps each key's latest right
//! row. Looking ahead, left rows wait for their key's next, and hold the watermark until it comes.

mod saved;

use std::collections::VecDeque;
use std::sync::Arc;

use symbiote_model::plan::{AsOf, Nearest};
use symbiote_model::{
    Comparison, Downstream, Interval, Operator, Result, Row, RowBatch, Schema, Stored, Watermark,
};

use crate::Output;
use crate::key::{Key, Keys};
use crate::slots::{RowSlots, grown};
use crate::waiting::Waiting;
use saved::SavedAsOf;

const LEFT: usize = 0;
const RIGHT: usize = 1;

pub(crate) struct AsOfJoin {
    inputs: [Input; 2],
    /// The side whose rows go first among those of one time.
    first: usize,
    is_outer: bool,
    keys: Keys,
    memory: Memory,
    output: Output,
}

/// The rows of one side that wait for the other to catch up.
struct Input {
    schema: Schema,
    key: Key,
    time: usize,
    /// What is added to its times and watermarks.
    offset: Interval,
    batches: VecDeque<Arc<RowBatch>>,
    /// The rows of the first batch that have been taken.
    taken: usize,
    watermark: Watermark,
}

/// What is kept under the number of each key.
enum Memory {
    Latest(RowSlots),
    Unanswered(Waiting, Vec<Vec<u32>>),
}

impl Input {
    /// The time of the next row, if there is a row. NULL is the earliest.
    fn next_time(&self) -> Option<Option<i64>> {
        let row = self.batches.front()?.row(self.taken);
        Some((!row.is_null(self.time)).then(|| row.int(self.time).saturating_add(self.offset.0)))
    }

    fn take(&mut self) -> (Arc<RowBatch>, usize) {
        let taken = (self.batches[0].clone(), self.taken);
        self.taken += 1;
        if self.taken == taken.0.len() {
            self.batches.pop_front();
            self.taken = 0;
        }
        taken
    }

    /// No row that is still to be taken is earlier than this.
    fn progress(&self) -> Watermark {
        match self.next_time() {
            Some(time) => time.map_or(Watermark::START, Watermark::at),
            None => self.watermark,
        }
    }
}

impl AsOfJoin {
    pub fn new(plan: &AsOf, inputs: [&Schema; 2], output: &Schema, batch_rows: usize) -> Self {
        use Comparison::{Greater, GreaterOrEqual, Less};
        let Nearest { time, comparison, offset } = plan.nearest;
        let memory = match comparison {
            Greater | GreaterOrEqual => Memory::Latest(RowSlots::new(inputs[RIGHT])),
            _ => Memory::Unanswered(Waiting::new(inputs[LEFT], Some(time[LEFT])), Vec::new()),
        };
        let sides = [LEFT, RIGHT].map(|side| Input {
            schema: inputs[side].clone(),
            key: Key::new(plan.keys.iter().map(|key| key[side]), inputs[side]),
            time: time[side],
            offset: if side == RIGHT { offset } else { Interval(0) },
            batches: VecDeque::new(),
            taken: 0,
            watermark: Watermark::START,
        });
        Self {
            keys: Keys::new(&sides[LEFT].key.schema(inputs[LEFT])),
            inputs: sides,
            first: if matches!(comparison, GreaterOrEqual | Less) { RIGHT } else { LEFT },
            is_outer: plan.is_outer,
            memory,
            output: Output::new(output, batch_rows),
        }
    }

    /// Whether the next row of a side comes before all that the other side has still to give.
    fn is_next(&self, side: usize) -> bool {
        let (own, other) = (&self.inputs[side], &self.inputs[1 - side]);
        let Some(time) = own.next_time() else { return false };
        let bound = match other.next_time() {
            None if other.watermark == Watermark::END => return true,
            None => Some(other.watermark.time()),
            Some(time) => time,
        };
        time < bound || time == bound && side == self.first
    }

    fn take(&mut self, side: usize, out: &mut dyn Downstream) -> Result<()> {
        let (batch, index) = self.inputs[side].take();
        let (Input { key, time, .. }, row) = (&self.inputs[side], batch.row(index));
        if key.has_null(row) || row.is_null(*time) {
            return if side == LEFT { self.give_alone(row, out) } else { Ok(()) };
        }
        match (&mut self.memory, side) {
            (Memory::Latest(latest), LEFT) => match self.keys.find(key, row) {
                Some(number) => self
                    .output
                    .push(out, |batch| batch.push_pair(row, latest.get(number as usize)))?,
                None => self.give_alone(row, out)?,
            },
            (Memory::Latest(latest), _) => latest.set(self.keys.number(key, row) as usize, row),
            (Memory::Unanswered(waiting, slots), LEFT) => {
                grown(slots, self.keys.number(key, row)).push(waiting.hold(row));
            }
            (Memory::Unanswered(waiting, slots), _) => {
                let Some(number) = self.keys.find(key, row) else { return Ok(()) };
                self.keys.remove(number);
                for slot in slots[number as usize].drain(..) {
                    self.output.push(out, |batch| batch.push_pair(waiting.release(slot), row))?;
                }
            }
        }
        Ok(())
    }

    fn give_alone(&mut self, row: Row<'_>, out: &mut dyn Downstream) -> Result<()> {
        if self.is_outer {
            self.output.push(out, |batch| batch.push_padded(0, row))
        } else {
            Ok(())
        }
    }

    /// Lets go of the left rows that wait, for no right row is left to come.
    fn give_up(&mut self, out: &mut dyn Downstream) -> Result<()> {
        let Memory::Unanswered(waiting, slots) = &mut self.memory else { return Ok(()) };
        for slot in slots.drain(..).flatten() {
            let row = waiting.release(slot);
            if self.is_outer {
                self.output.push(out, |batch| batch.push_padded(0, row))?;
            }
        }
        self.keys.clear();
        Ok(())
    }
}

impl Operator for AsOfJoin {
    fn rows(&mut self, input: usize, batch: Arc<RowBatch>, _: &mut dyn Downstream) -> Result<()> {
        // A sort gives rows only just before a watermark.
        self.inputs[input].batches.extend((!batch.is_empty()).then_some(batch));
        Ok(())
    }

    fn watermark(
        &mut self,
        input: usize,
        watermark: Watermark,
        out: &mut dyn Downstream,
    ) -> Result<()> {
        self.inputs[input].watermark = watermark.shifted(self.inputs[input].offset);
        while let Some(side) = [LEFT, RIGHT].into_iter().find(|&side| self.is_next(side)) {
            self.take(side, out)?;
        }
        let [left, right] = self.inputs.each_ref().map(Input::progress);
        if right == Watermark::END {
            self.give_up(out)?;
        }
        let allowed = match &self.memory {
            Memory::Unanswered(waiting, _) => waiting.allow(left),
            Memory::Latest(_) => left,
        };
        let allowed = allowed.min(self.inputs[LEFT].watermark);
        // To end with the left would leave the right's last rows unread, uncounted and unchecked.
        self.output.watermark(if allowed == Watermark::END { right } else { allowed }, out)
    }

    fn settle(&mut self, out: &mut dyn Downstream) -> Result<()> {
        self.output.flush(out)
    }

    fn save(&mut self) -> Result<Stored> {
        Ok(Stored::of(&SavedAsOf::of(self)))
    }

    fn restore(&mut self, state: &Stored) -> Result<()> {
        state.read::<SavedAsOf>()?.restore(self)
    }

    fn held_bytes(&self) -> usize {
        let queued = self.inputs.iter().flat_map(|input| &input.batches).map(|it| it.bytes());
        let kept = match &self.memory {
            Memory::Latest(latest) => latest.bytes(),
            Memory::Unanswered(waiting, slots) => waiting.bytes() + size_of_val(&**slots),
        };
        queued.sum::<usize>() + kept + self.keys.bytes()
    }
}
