//! Which of an inlet's partitions its watermark waits for: not silent ones, nor another worker's.

use std::time::{Duration, Instant};

use symbiote_model::{Result, Share};

use super::{Inbox, Inlet, Silence, Supply};
use crate::scan::slack::Slack;

impl Inlet {
    /// Whether every partition has been silent for its timeout, or is another worker's.
    pub fn has_timed_out(&self) -> bool {
        let is_vacant = |it: &Inbox| (1..=it.share.index).contains(&it.partitions());
        self.silence.as_ref().is_some_and(Silence::is_total)
            || self.messages().is_some_and(is_vacant)
    }

    /// Whether it is a topic of which other workers read some partitions, or all.
    pub fn is_shared_topic(&self) -> bool {
        self.messages().is_some_and(|messages| messages.share != Share::WHOLE)
    }

    /// Whether it has ended or timed out, so that nothing waits for it.
    pub fn rests(&self) -> bool {
        self.has_ended || self.has_timed_out()
    }

    /// The partitions for which the watermark waits, if it has messages.
    pub fn awaited_partitions(&self) -> Option<impl Iterator<Item = usize>> {
        let is_silent = |partition| self.silence.iter().any(|it| it.has_timed_out(partition));
        let partitions = self.messages().map(Inbox::partitions);
        let partitions = partitions.or_else(|| self.replay()?.partitions())?;
        let share = self.messages().map_or(Share::WHOLE, |messages| messages.share);
        Some((0..partitions).filter(move |&it| share.reads(it) && !is_silent(it)))
    }

    /// The time until a partition may time out, which the next read then finds.
    pub fn patience(&self) -> Option<Duration> {
        self.silence.as_ref()?.left()
    }

    /// Gives each partition its whole timeout again, if all have timed out.
    pub fn rouse(&mut self) {
        self.silence.iter_mut().for_each(|silence| silence.rouse(Instant::now()));
    }

    /// Times out the partitions that are overdue, but first has their slack let its rows go.
    /// Says whether any has.
    pub(super) fn note_silence(&mut self, partitions: usize, heard: Option<usize>) -> Result<bool> {
        let Some(silence) = &mut self.silence else { return Ok(false) };
        let (now, mut has_released) = (Instant::now(), false);
        silence.expect(partitions, now);
        if let Some(partition) = heard {
            // Rows that end a long pause come to all partitions at about the same time.
            silence.rouse(now);
            silence.hear(partition, now);
        }
        for partition in 0..partitions {
            let is_overdue = silence.is_overdue(partition, now);
            if !is_overdue && !silence.has_timed_out(partition) {
                continue;
            }
            if matches!(&self.supply, Supply::Messages(it) if it.source.is_behind(partition)) {
                silence.rouse(now);
                silence.hear(partition, now);
            } else if !is_overdue {
                continue;
            } else if self.slacks.get_mut(partition).map_or(Ok(false), Slack::release_all)? {
                has_released = true;
            } else {
                silence.time_out(partition);
            }
        }
        Ok(has_released)
    }
}
