//! Window functions: `TUMBLE`, `HOP` and `SESSION`.

use super::Draft;
use super::chain::Step;
use super::scope::Scope;
use crate::tree::{Column, Operator, Relation, Role, Shape, Windows};
use crate::value::{DAY, Type};

impl Draft<'_> {
    pub(super) fn window_rows(&mut self, input: Relation) -> Option<Relation> {
        let scope = self.scope(&input)?;
        let step = self.dice.pick(&[Step::Aggregate, Step::Sessions]);
        let windows = self.windows(&scope, step)?;
        // A session holds its rows for as long as it lasts.
        let pass = |&it: &Column| if step == Step::Sessions { it.timeless() } else { it };
        let columns = scope.columns.iter().map(pass).chain(edges(&windows)).collect();
        Some(Relation { operator: Operator::Windows(windows), inputs: vec![input], columns })
    }

    pub(super) fn windows(&mut self, scope: &Scope, step: Step) -> Option<Windows> {
        let time = scope.event_time(self.dice)?;
        let shape = match step {
            Step::Sessions => Shape::Sessions {
                gap: self.dice.pick(&[1, 2, 3, 5, 12, 30]) * self.clock.tick,
                keys: scope.keys(self.dice, &[0, 1, 1, 1, 2]),
            },
            Step::Days => {
                let (slide, size) = self.dice.pick(&[(1, 1), (1, 1), (2, 2), (1, 3), (2, 3)]);
                Shape::LocalDays { slide: slide * DAY, size: size * DAY }
            }
            _ => self.fixed(),
        };
        Some(Windows { time, shape })
    }

    /// Those after a fused join have many panes.
    fn fixed(&mut self) -> Shape {
        let slide = match self.chain.contains(&Step::FusedJoin) {
            true => self.dice.pick(&[1, 2, 5, 30]),
            false => self.dice.pick(&[1, 2, 5, 5, 12, 30, 30, 100, 1000]),
        };
        let size = match self.dice.percentile() {
            ..50 => slide,
            50..68 => slide * self.dice.within(2..=4),
            68..88 => slide + self.dice.within(1..=2 * slide),
            _ => self.dice.within(1..=slide),
        };
        Shape::Fixed { slide: slide * self.clock.tick, size: size * self.clock.tick }
    }
}

/// `window_start`, `window_end` and `window_time`.
pub fn edges(windows: &Windows) -> [Column; 3] {
    let is_session = matches!(windows.shape, Shape::Sessions { .. });
    let start = if is_session { Role::Measure } else { Role::WindowStart };
    [start, Role::WindowEnd, Role::WindowTime].map(|role| Column { of: Type::Timestamp, role })
}
