//! Event times: bursts, disorder and long gaps, on a line that a case's tables share.

use super::dice::Dice;
use crate::value::{DAY, HOUR, SECOND};
use crate::zone::SUMMERS;

/// The ticks over which a table's rows are spread.
pub const SPAN: i128 = 300;

const YEAR: i128 = 365 * DAY;
/// Early in 1678, the first year that a `TIMESTAMP` holds.
const DAWN: i128 = -292 * YEAR;

pub struct Clock {
    /// The unit of every delay, join bound and window, so that rows often land on their edges.
    pub tick: i128,
    /// Whether tables have a time zone.
    pub is_local: bool,
    origin: i128,
    /// The tick at which each gap opens, and its length.
    gaps: Vec<(i128, i128)>,
}

impl Clock {
    pub fn draw(dice: &mut Dice) -> Self {
        let tick = dice.pick(&[1, 7, SECOND / 1000, SECOND / 4, SECOND, SECOND, 60 * SECOND]);
        let origin = dice.pick(&[54 * YEAR, 54 * YEAR, -SPAN / 2 * tick, -YEAR, DAWN, 290 * YEAR]);
        let mut gaps = dice.several(&[0, 0, 1, 3], |dice| {
            // A gap of 2^32 ticks is none to whatever keeps only the low half of a time.
            let length = dice.pick(&[DAY, 3 * DAY, 40 * DAY, tick.min(7) << 32]);
            (dice.within(0..=SPAN), length)
        });
        if origin == DAWN && dice.chance(50) {
            gaps.push((dice.within(0..=SPAN), 580 * YEAR));
        }
        Self { tick, is_local: false, origin: origin - origin.rem_euclid(tick), gaps }
    }

    /// Ticks by the hour, from some days before a change of the clocks.
    pub fn local(dice: &mut Dice) -> Self {
        let origin = (dice.pick(&SUMMERS[1]) - dice.within(1..=10)) * DAY;
        Self { tick: HOUR, is_local: true, origin, gaps: Vec::new() }
    }

    /// The times of a table's rows in order of arrival, each up to `disorder` ticks behind.
    pub fn times(&self, dice: &mut Dice, rows: usize, disorder: i128) -> Vec<i128> {
        let (bursts, stragglers) = (dice.pick(&[0, 0, 1, 3]), dice.pick(&[0, 0, 2]));
        let (displaced, off_tick) = (dice.pick(&[10, 60]), dice.pick(&[0, 0, 30]));
        let mut ticks = Vec::new();
        while ticks.len() < rows {
            let length = if dice.chance(bursts) { dice.within(2..=40) } else { 1 };
            ticks.extend(vec![dice.within(0..=SPAN); length]);
        }
        ticks.truncate(rows);
        ticks.sort_unstable();
        let times = ticks.into_iter().map(|tick| {
            let behind = match dice.percentile() {
                roll if roll < stragglers => dice.within(0..=SPAN / 2),
                roll if roll < displaced => dice.within(0..=disorder),
                _ => 0,
            };
            let nudge = if dice.chance(off_tick) { dice.pick(&[-1, 1, self.tick / 3]) } else { 0 };
            self.time(tick - behind) + nudge
        });
        times.collect()
    }

    fn time(&self, tick: i128) -> i128 {
        let passed = self.gaps.iter().filter(|(opens, _)| *opens <= tick);
        self.origin + tick * self.tick + passed.map(|(_, length)| length).sum::<i128>()
    }
}
