//! Times that have no offset, in a zone whose clocks change.

use symbiote_model::{Instants, Zone};

const MINUTE: i128 = 60_000_000_000;

/// How far from a change of the clocks a time still shows which way a file runs through it.
const NEAR: i128 = 180 * MINUTE;

/// How far a row may be out of order in a repeated hour before it counts as the other pass: the
/// watermark's delay, within these bounds.
const DISORDER: (i128, i128) = (5 * MINUTE, 25 * MINUTE);

/// A zone's offset at a local time, unless its clocks change within hours of that.
pub fn steady_offset(zone: Zone, local: i128) -> Option<i128> {
    let Instants::Once(instant) = zone.instants(local) else { return None };
    let offset = local - instant;
    let has_offset = |instant| zone.local(instant) - instant == offset;
    (has_offset(instant - NEAR) && has_offset(instant + NEAR)).then_some(offset)
}

/// Follows a column through the hour that is repeated when the clocks are put back.
#[derive(Clone, Copy)]
pub struct WallClock {
    pub zone: Zone,
    disorder: i128,
    /// The last time that it resolved, and the last of those that the clocks show only once.
    last: Option<i128>,
    last_sure: Option<i128>,
}

impl WallClock {
    pub fn new(zone: Zone, delay: i64) -> Self {
        let disorder = i128::from(delay).clamp(DISORDER.0, DISORDER.1);
        Self { zone, disorder, last: None, last_sure: None }
    }

    /// The instant of the next time that has no [`steady_offset`], unless the clocks skip it.
    ///
    /// Of two, it is the first that goes on in the direction in which the file entered the hour.
    pub fn resolve(&mut self, local: i128) -> Option<i128> {
        let instant = match self.zone.instants(local) {
            Instants::Never => return None,
            Instants::Once(only) => *self.last_sure.insert(only),
            Instants::Twice(early, late) => {
                let is_near = |time: &i128| (early - 2 * NEAR..late + 2 * NEAR).contains(time);
                let runs_backward = self.last_sure.filter(is_near).is_some_and(|sure| sure > late);
                match self.last.filter(is_near) {
                    Some(last) if runs_backward && late <= last + self.disorder => late,
                    Some(last) if !runs_backward && early < last - self.disorder => late,
                    _ => early,
                }
            }
        };
        self.last = Some(instant);
        self.last
    }
}
