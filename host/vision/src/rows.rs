//! What the tracker tells. Times are those of the frames.

use std::time::Duration;

use serde::{Deserialize, Serialize};

macro_rules! names {
    ($(#[$doc:meta])* $kind:ident { $($variant:ident = $name:literal),* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum $kind {
            $(#[doc = concat!("`", $name, "`")] #[serde(rename = $name)] $variant),*
        }

        impl $kind {
            /// The word for it in a row.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name),*
                }
            }
        }
    };
}

names! {
    /// The way across the picture that a vehicle mostly goes.
    Direction { Up = "up", Down = "down", Left = "left", Right = "right" }
}

impl Direction {
    /// The way along an axis of the picture, in which its coordinate rises or falls.
    pub(crate) fn along(axis: usize, rises: bool) -> Self {
        [[Self::Left, Self::Right], [Self::Up, Self::Down]][axis][usize::from(rises)]
    }
}

names! {
    /// A class of vehicles, by length.
    SizeClass { Small = "small", MidSize = "mid-size", Large = "large" }
}

names! {
    /// What happened.
    EventKind {
        LaneChange = "lane-change",
        Congestion = "congestion",
        StoppedVehicle = "stopped-vehicle"
    }
}

/// A vehicle that has passed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Vehicle {
    /// When it was nearest the picture's middle, but no more than 4 s before it left.
    pub time: Duration,
    /// Counts from 1, in the order in which vehicles are first seen to move.
    pub id: u64,
    /// The lane that it left in, from 1 at the left or top.
    pub lane: u32,
    /// The way it went.
    pub direction: Direction,
    /// The class of its length.
    pub size_class: SizeClass,
    /// In metres.
    pub length: f64,
    /// Its mean speed in the picture, in kilometres an hour.
    pub speed: f64,
}

/// Something that happened on the road.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// When it was recognised.
    pub time: Duration,
    /// What happened.
    pub kind: EventKind,
    /// The vehicle. For congestion, the first of the queue.
    pub id: u64,
    /// Where it happened. For a change of lane, the new lane.
    pub lane: u32,
    /// The lane that was left, for a change of lane.
    pub from_lane: Option<u32>,
    /// The way that the vehicle was going.
    pub direction: Direction,
}

/// Rows whose time is settled, each list in order of time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rows {
    /// The vehicles.
    pub vehicles: Vec<Vehicle>,
    /// The events.
    pub events: Vec<Event>,
}

impl Rows {
    /// Adds later rows.
    pub fn extend(&mut self, later: Rows) {
        self.vehicles.extend(later.vehicles);
        self.events.extend(later.events);
    }
}
