//! What an inlet knows of the wall clock.

use symbiote_model::{Moment, Pace};

use super::{Inlet, Supply};

impl Inlet {
    /// When it will next have rows, if it knows.
    pub fn due(&self) -> Option<Moment> {
        self.messages()?.source.due()
    }

    /// When the first and the last rows of its last batch arrived, if it knows.
    pub fn arrival(&self) -> Option<(Moment, Moment)> {
        self.messages()?.source.arrival()
    }

    /// Hears of the slowest stage that its rows meet.
    pub fn pace(&mut self, pace: &Pace) {
        if let Supply::Messages(messages) = &mut self.supply {
            messages.source.pace(pace);
        }
    }

    /// Whether it is a link, whose sender is there to judge the freshness of its own sources.
    pub fn is_judged_upstream(&self) -> bool {
        self.table.is_link() && self.messages().is_some_and(|it| !it.source.is_cut_off())
    }

    /// Whether it must stay fresh, if the query sets a bound.
    pub fn ages(&self) -> bool {
        match self.table.is_link() {
            true => self.table.never_ends(),
            false => self.is_live() && self.table.time_column().is_some(),
        }
    }
}
