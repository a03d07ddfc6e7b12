//! When a parcel would be back from a board.
//!
//! The link's two directions and the fabric each serve one parcel at a time, and work side by side.
//! The fabric starts on a parcel's first frame, and stalls while the way back is full.

use symbiote_abi::{Counters, FRAME_WORDS, Word};

use super::Answer;
use crate::platform::Platform;

const FRAME_BYTES: usize = FRAME_WORDS * size_of::<Word>();

/// The seconds for which each part was in use.
#[derive(Clone, Copy, Debug, Default)]
pub struct Occupancy {
    /// Toward the device, and from it.
    pub link: [f64; 2],
    pub driver: f64,
    pub fabric: f64,
    /// The first filter/map, the junction, the second filter/map and the aggregate.
    pub cores: [CoreTime; 4],
}

#[derive(Clone, Copy, Debug, Default)]
pub struct CoreTime {
    pub busy_cycles: u64,
    /// Behind a busier core, or behind the link.
    pub stalled: f64,
}

pub struct Pipeline {
    pub platform: Platform,
    /// When each part is next free.
    way_in: f64,
    fabric: f64,
    way_back: f64,
}

impl Pipeline {
    pub fn new(platform: Platform) -> Self {
        Self { platform, way_in: 0.0, fabric: 0.0, way_back: 0.0 }
    }

    /// The time at which the whole answer to a parcel has reached the host.
    pub fn pass(&mut self, sent_at: f64, answer: &Answer, occupancy: &mut Occupancy) -> f64 {
        let (link, [before, after]) = (&self.platform.link, answer.readings);
        let [bytes_in, bytes_out] =
            [answer.words_in, answer.words.len()].map(|it| it * size_of::<Word>());
        let (one_way, work) =
            (link.round_trip_seconds / 2.0, self.seconds(before.cycles, after.cycles));
        let frame = bytes_in.min(FRAME_BYTES);

        let leaves = sent_at.max(self.way_in);
        self.way_in = leaves + link.wire_seconds(bytes_in);
        let starts = self.fabric.max(leaves + link.wire_seconds(frame) + one_way);
        let last_frame = work * frame as f64 / bytes_in as f64;
        let computed = (starts + work).max(self.way_in + one_way + last_frame);
        let last_packet = link.packet_seconds(bytes_out);
        self.way_back =
            (self.way_back.max(starts) + link.wire_seconds(bytes_out)).max(computed + last_packet);
        self.fabric = self.way_back - last_packet;

        occupancy.link[0] += link.wire_seconds(bytes_in);
        occupancy.link[1] += link.wire_seconds(bytes_out);
        occupancy.fabric += work;
        self.book_cores(answer.readings, self.fabric - computed, occupancy);
        self.way_back + one_way
    }

    /// A core's register counts only its busy cycles. It is taken to be stalled for as long as a
    /// core after it is busier, and else to be starved.
    fn book_cores(&self, readings: [Counters; 2], link_stall: f64, occupancy: &mut Occupancy) {
        let [before, after] =
            readings.map(|it| [it.front, it.junction, it.back, it.aggregate].map(|it| it.busy));
        let mut busiest_after = 0;
        for (index, core) in occupancy.cores.iter_mut().enumerate().rev() {
            let busy = after[index].wrapping_sub(before[index]);
            busiest_after = busy.max(busiest_after);
            core.busy_cycles += u64::from(busy);
            core.stalled += self.seconds(busy, busiest_after) + link_stall;
        }
    }

    fn seconds(&self, from_cycle: u32, to_cycle: u32) -> f64 {
        self.platform.seconds_of(to_cycle.wrapping_sub(from_cycle).into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::platform::Board;

    /// Microseconds until each parcel is back, at 100 MHz over 16 bytes a microsecond.
    fn back_at(parcels: &[(usize, u32, usize)]) -> (Vec<f64>, Occupancy) {
        let mut platform =
            Platform { link: "16MB/s,50us".parse().unwrap(), ..Platform::of(Board::Ecpix5, None) };
        platform.clock.clock_hz = 100_000_000;
        let (mut pipeline, mut occupancy) = (Pipeline::new(platform), Occupancy::default());
        let times = parcels.iter().map(|&(words_in, cycles, words_out)| {
            let mut after = Counters { cycles, ..Counters::default() };
            (after.front.busy, after.junction.busy) = (cycles / 4, cycles);
            let answer = Answer {
                words_in,
                words: vec![0; words_out],
                readings: [Counters::default(), after],
            };
            (pipeline.pass(0.0, &answer, &mut occupancy) * 1e6).round()
        });
        (times.collect(), occupancy)
    }

    #[test]
    fn a_lone_row_pays_for_every_part_in_turn() {
        assert_eq!(back_at(&[(3, 200, 6)]).0, [3.0 + 50.0 + 2.0 + 6.0]);
    }

    #[test]
    fn parcels_in_flight_come_back_at_the_pace_of_the_slowest_part() {
        for (parcel, pace) in
            [((900, 100, 5), 900.0), ((5, 70_000, 5), 700.0), ((5, 100, 800), 800.0)]
        {
            let (times, _) = back_at(&[parcel; 3]);
            assert_eq!([times[1] - times[0], times[2] - times[1]], [pace; 2]);
        }
    }

    #[test]
    fn a_core_is_stalled_by_a_busier_one_after_it_and_all_are_by_the_way_back() {
        let stalled = |parcel| back_at(&[parcel]).1.cores.map(|core| (core.stalled * 1e6).round());
        assert_eq!(stalled((5, 40_000, 5))[..2], [300.0, 0.0]);
        assert!(stalled((5, 400, 800))[1] > 700.0);
    }
}
