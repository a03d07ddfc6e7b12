//! Tells of violations: the script's own handlers, the service, and once the user.

use std::time::Duration;

use symbiote_model::{Bound, Moment, Violation};

use super::Timekeeper;
use crate::graph::Exits;
use crate::pipeline::Pipeline;

impl Timekeeper<'_> {
    /// Ends the timing of the batches that are through, and tells of any violation.
    pub fn review(&mut self, pipeline: &mut Pipeline, exits: &mut Exits, is_stopped: bool) {
        let now = self.timeline.now();
        self.finish_passages(&pipeline.graph, now);
        let (mut is_open, mut has_timed) = (false, false);
        for (source, inlet) in
            pipeline.inlets.iter().enumerate().filter(|(at, _)| self.sources[*at].is_timed)
        {
            (is_open, has_timed) = (is_open || !inlet.has_ended(), true);
            if inlet.has_ended() {
                self.monitor.ended(source);
            } else if self.timing.freshness.is_some() && inlet.is_judged_upstream() {
                self.monitor.saw(source, now);
            }
        }
        if self.has_ended {
            return;
        }
        // A service's violations go on, whatever this query reads.
        self.has_ended = !is_open && (has_timed || self.scheduler.is_none());
        let found = self.monitor.check(now, exits.outlets.results(), self.has_ended || is_stopped);
        if !found.is_empty() || self.has_ended {
            self.violations.add(&found, self.has_ended);
            pipeline.schedule.retry_dry();
        }
        for violation in &found {
            self.scheduler.iter().for_each(|scheduler| scheduler.violated(violation));
            let of_its_kind = found.iter().filter(|it| it.bound == violation.bound).count() as u64;
            if self.monitor.violations[violation.bound as usize] == of_its_kind {
                exits.ledger.warn(&first_warning(violation));
            }
        }
    }

    /// When it must look again, though nothing has come.
    pub fn next_review(&self) -> Option<Moment> {
        self.monitor.next_check().filter(|_| !self.has_ended)
    }
}

fn first_warning(Violation { bound, source, required, observed, .. }: &Violation) -> String {
    let (source, time) =
        (source.as_deref().unwrap_or_default(), |it: f64| Duration::from_micros((it * 1e6) as u64));
    let what = match bound {
        Bound::Deadline => {
            format!(
                "rows of `{source}` took {:?}, and the deadline is {:?}",
                time(*observed),
                time(*required)
            )
        }
        Bound::Freshness => format!(
            "`{source}` has had no row from the last {:?}, and the freshness bound is {:?}",
            time(*observed),
            time(*required)
        ),
        Bound::MinRate => {
            format!("{observed:.3} results came a second, and the minimum rate is {required:.3}")
        }
    };
    format!(
        "{what}\n  help: this is said once; a table with 'connector' = 'violations' has every such case"
    )
}
