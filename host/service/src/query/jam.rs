//! Finds links that wait for one another, as a fragment whose buffer is full reads nothing.

use std::time::{Duration, Instant};

use crate::{Error, ErrorKind, LinkState, LinkStatus};

/// An acknowledgement that is under way has come by then.
const PATIENCE: Duration = Duration::from_secs(20);

/// Since when some full links have made a circle, and the rows that they had carried.
#[derive(Default)]
pub struct Jam(Option<(Instant, u64)>);

impl Jam {
    pub fn note(&mut self, links: &[LinkStatus], now: Instant) {
        let mut full: Vec<_> =
            links.iter().filter(|it| it.is_full && it.state == LinkState::Up).collect();
        // A link whose receiver does not wait will drain.
        while let Some(free) = full.iter().position(|it| full.iter().all(|next| next.from != it.to))
        {
            full.swap_remove(free);
        }
        let rows = (!full.is_empty()).then(|| full.iter().map(|it| it.rows_received).sum());
        self.0 = rows.map(|rows| self.0.filter(|it| it.1 == rows).unwrap_or((now, rows)));
    }

    pub fn failure(&self, now: Instant) -> Option<Error> {
        let what = "the query's sites send to one another, and all their buffers are full";
        let help = "raise `--buffer`, or pin its operators so that rows go one way";
        let is_stuck = self.0.is_some_and(|(since, _)| now.duration_since(since) >= PATIENCE);
        is_stuck.then(|| Error::with_help(ErrorKind::Limit, what, help))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fails(ends: &[(&str, &str)], rows_meanwhile: u64) -> bool {
        let (mut jam, start) = (Jam::default(), Instant::now());
        for (now, rows_received) in [(start, 0), (start + PATIENCE, rows_meanwhile)] {
            let link = |&(from, to): &(&str, &str)| LinkStatus {
                from: Some(from.into()),
                to: Some(to.into()),
                state: LinkState::Up,
                is_full: true,
                rows_received,
                ..LinkStatus::default()
            };
            jam.note(&ends.iter().map(link).collect::<Vec<_>>(), now);
        }
        jam.failure(start + PATIENCE).is_some()
    }

    #[test]
    fn only_a_circle_of_full_links_that_carries_nothing_is_a_jam() {
        let circle = [("a", "b"), ("b", "c"), ("c", "a")];
        assert!(fails(&circle, 0));
        assert!(!fails(&circle, 1));
        assert!(!fails(&circle[..2], 0));
    }
}
