//! Finds each source's bottleneck, and holds back those that are paced.

use std::time::Duration;

use symbiote_model::{Moment, Pace};
use symbiote_realtime::{Pacer, Ratio, Stage};

use crate::graph::Graph;
use crate::inlet::Inlet;
use crate::outlets::Outlets;

/// Of a source that is paced here, or is a link and so may be paced further up.
pub struct Pacing {
    pacer: Option<Pacer>,
    /// The time of the query's own thread, for each row and for each batch.
    period: Ratio,
    latency: Ratio,
    /// For each outlet, the rows that it takes for each of the source's.
    gains: Vec<Ratio>,
    /// When the source may be asked, if it is being held back.
    pub held_until: Option<Moment>,
    /// What was last found.
    pub pace: Pace,
}

impl Pacing {
    pub fn of(inlet: &Inlet) -> Option<Self> {
        let pacer = inlet.table().reading.is_paced.then(Pacer::default);
        let (period, latency, gains, held_until, pace) = Default::default();
        (inlet.is_live() && (pacer.is_some() || inlet.table().is_link())).then_some(Self {
            pacer,
            period,
            latency,
            gains,
            held_until,
            pace,
        })
    }

    pub fn is_paced(&self) -> bool {
        self.pacer.is_some()
    }

    /// Finds the pace anew, and says whether it has changed.
    pub fn survey(&mut self, source: usize, graph: &Graph, outlets: &Outlets, now: Moment) -> bool {
        let of_outlet = |outlet: usize| {
            let (pace, gain) = (outlets.pace(outlet)?, self.gains.get(outlet)?.get()?);
            // Of a source whose rows hardly ever reach the link, those in flight say nothing.
            (gain > 1e-9).then(|| Pace {
                period: pace.period * gain,
                in_flight: pace.in_flight / gain,
                // Behind a filter, the source must start earlier by the rows that will not come.
                lead: pace.lead + pace.period * (1.0 - gain).max(0.0),
                ..pace
            })
        };
        let [period, latency] = [self.period, self.latency].map(|it| it.get().unwrap_or_default());
        let own = Stage { name: "the query's thread", period, latency, held: 0.0, done: 0.0 };
        let pace = own.before(graph.pace(source, now, of_outlet));
        std::mem::replace(&mut self.pace, pace) != self.pace
    }

    /// The rows to ask for, of at most `rows`, unless it is too early.
    pub fn allowance(&mut self, rows: usize, now: Moment) -> Option<usize> {
        let Some(pacer) = &self.pacer else { return Some(rows) };
        self.held_until = Some(pacer.due(&self.pace, now)).filter(|&due| due > now);
        self.held_until.is_none().then(|| pacer.rows(&self.pace).min(rows))
    }

    /// Hears what the query's thread took for a batch, and the rows that each outlet has `taken`.
    pub fn pushed(
        &mut self,
        rows: usize,
        asked: Moment,
        took: Duration,
        taken: impl Iterator<Item = u64>,
    ) {
        self.pacer.iter_mut().for_each(|pacer| pacer.gave(rows, asked));
        self.period.add(took.as_secs_f64(), rows as f64);
        self.latency.add(took.as_secs_f64(), 1.0);
        for (outlet, taken) in taken.enumerate() {
            self.gains.resize(self.gains.len().max(outlet + 1), Ratio::default());
            self.gains[outlet].add(taken as f64, rows as f64);
        }
    }
}
