//! What the timekeeper asks of a graph: its stations, its bottleneck and its sheds.

use symbiote_connect::Bell;
use symbiote_model::plan::Cut;
use symbiote_model::{Moment, Pace, Result};

use super::fanout::enter;
use super::{Exits, Graph, Station, Work};

impl Graph {
    /// It rings when a station has finished a batch, if there is any station.
    pub fn bell(&self) -> Option<&Bell> {
        self.bell.as_ref()
    }

    /// Passes on what the stations have finished. Says whether there was anything.
    pub fn collect(&mut self, exits: &mut Exits<'_>) -> Result<bool> {
        let Some(bell) = &self.bell else { return Ok(false) };
        bell.hush();
        let mut has_moved = false;
        // From the sinks up, so that each station has room for what the one before it gives.
        for index in (0..self.vertices.len()).rev() {
            if let (Work::Station(station), mut out) = enter(&mut self.vertices, 0, index, exits) {
                let oldest = station.oldest();
                out.watched(0, |out| station.pass_on(usize::MAX, out))?;
                has_moved |= station.oldest() != oldest;
            }
        }
        Ok(has_moved)
    }

    /// The oldest batch whose rows are in a station.
    pub fn oldest(&self) -> Option<u64> {
        self.bell.as_ref().and(self.stations().filter_map(Station::oldest).min())
    }

    /// The slowest station or outlet that a source's rows reach.
    pub fn pace(
        &self,
        source: usize,
        now: Moment,
        of_outlet: impl Fn(usize) -> Option<Pace>,
    ) -> Option<Pace> {
        let mut paces: Vec<Option<Pace>> = vec![None; self.vertices.len()];
        for (index, vertex) in self.vertices.iter().enumerate().skip(self.scans[source]).rev() {
            let readers =
                vertex.readers.iter().filter_map(|edge| paces[index + 1 + edge.skip].clone());
            let slowest = (readers.chain(vertex.outlet.and_then(&of_outlet)))
                .max_by(|a, b| a.period.total_cmp(&b.period).then(a.lead.total_cmp(&b.lead)));
            paces[index] = match &vertex.work {
                Work::Station(station) => Some(station.pace(source, slowest, now)),
                _ => slowest,
            };
        }
        paces.swap_remove(self.scans[source])
    }

    /// Sets what the shed on one input of a stage drops, and what a superbox drops before that.
    pub fn cut(
        &mut self,
        stage: usize,
        input: usize,
        [cut, on_host]: [Cut; 2],
        exits: &mut Exits<'_>,
    ) -> Result<()> {
        let (Work::Operator(operator), mut out) = enter(&mut self.vertices, 0, stage, exits) else {
            return Ok(());
        };
        operator.cut_on_host(input, on_host);
        out.watched(0, |out| operator.cut(input, cut, out))
    }

    /// The rows that it has dropped.
    pub fn rows_shed(&self, stage: usize, input: usize) -> u64 {
        match &self.vertices[stage].work {
            Work::Operator(operator) => operator.rows_shed(input),
            _ => 0,
        }
    }

    fn stations(&self) -> impl Iterator<Item = &Station> {
        self.vertices.iter().filter_map(|vertex| match &vertex.work {
            Work::Station(station) => Some(station),
            _ => None,
        })
    }
}
