//! A simulated car behind another, which brakes and later drives away.

use std::collections::BTreeMap;

/// The sensors' period, in nanoseconds.
pub const TICK: i64 = 20_000_000;
pub const TICKS_A_SECOND: usize = 50;
const TICKS: usize = 70 * TICKS_A_SECOND;
/// A command acts so many ticks after the readings that led to it.
const REACTION: usize = 5;

/// The truth at one tick, in metres and seconds.
#[derive(Clone, Copy, Debug)]
pub struct State {
    pub gap: f64,
    pub speed: f64,
    pub lead_speed: f64,
}

pub struct Road {
    pub states: Vec<State>,
    /// The mode and the acceleration for each tick.
    pub commands: BTreeMap<usize, (String, f64)>,
}

/// What a sensor finds at a tick.
pub enum Reading {
    Ready(State),
    /// The command that leads there has yet to come.
    NotYet,
    Over,
}

impl Road {
    pub fn new() -> Self {
        Self {
            states: vec![State { gap: 120.0, speed: 22.0, lead_speed: 22.0 }],
            commands: BTreeMap::new(),
        }
    }

    pub fn at(&mut self, tick: usize) -> Reading {
        if tick >= TICKS {
            return Reading::Over;
        }
        while self.states.len() <= tick {
            let acceleration = match self.states.len().checked_sub(REACTION) {
                None => 0.0,
                Some(then) => match self.commands.get(&then) {
                    Some(&(_, acceleration)) => acceleration,
                    None => return Reading::NotYet,
                },
            };
            self.advance(acceleration);
        }
        Reading::Ready(self.states[tick])
    }

    fn advance(&mut self, acceleration: f64) {
        let (tick, step) = (self.states.len(), 1.0 / TICKS_A_SECOND as f64);
        let State { gap, speed, lead_speed } = self.states[tick - 1];
        let lead_acceleration = match tick / TICKS_A_SECOND {
            25..29 => -3.0,
            42..52 => 2.5,
            _ => 0.0,
        };
        self.states.push(State {
            gap: gap + (lead_speed - speed) * step,
            speed: (speed + acceleration * step).max(0.0),
            lead_speed: lead_speed + lead_acceleration * step,
        });
    }
}
