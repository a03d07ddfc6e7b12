//! The twin and the tracker on plain rectangles that drive down a grey picture.

use std::time::Duration;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use symbiote_vision::{
    Direction, EventKind, Frame, Options, Pixel, Rows, SizeClass, Tracker, Twin,
};

const SIDE: usize = 96;
const RATE: u32 = 10;
const ROAD: u8 = 100;

/// A car ten pixels wide that goes 40 pixels a second, and whose front comes in at `start`.
#[derive(Clone, Copy)]
struct Car {
    x: f64,
    start: f64,
    length: f64,
    grey: u8,
    /// The row at which its front stops, and for how many seconds.
    stop: (f64, f64),
    /// How far it moves to the right in the middle of the picture.
    swerve: f64,
}

fn car(x: f64, start: f64) -> Car {
    Car { x, start, length: 25.0, grey: 200, stop: (0.0, 0.0), swerve: 0.0 }
}

impl Car {
    fn covers(&self, x: f64, y: f64, time: f64) -> bool {
        let free = 40.0 * (time - self.start);
        let front = free.min(self.stop.0).max(free - 40.0 * self.stop.1);
        let centre = self.x + self.swerve * ((front - 45.0) / 30.0).clamp(0.0, 1.0);
        (centre - 5.0..centre + 5.0).contains(&x) && (front - self.length..front).contains(&y)
    }
}

fn level(cars: &[Car], x: f64, y: f64, time: f64) -> u8 {
    cars.iter().find(|car| car.covers(x, y, time)).map_or(ROAD, |car| car.grey)
}

/// Watches a picture, and checks the order of the rows and the promise of settled time.
fn watch(options: Options, seconds: u32, mut picture: impl FnMut(f64, f64, f64) -> u8) -> Rows {
    let (mut twin, mut tracker) = (Twin::default(), Tracker::new(options).unwrap());
    let mut rows = Rows::default();
    for index in 0..=seconds * RATE {
        let (time, promised) = (Duration::from_secs(index.into()) / RATE, tracker.settled());
        let grey = |at| picture((at % SIDE) as f64, (at / SIDE) as f64, time.as_secs_f64());
        let pixels = (0..SIDE * SIDE).map(grey).map(Pixel::grey).collect();
        let frame = Frame::new(SIDE, SIDE, pixels).unwrap();
        let mut new = tracker.watch(&mut twin, &frame, time).unwrap();
        if index == seconds * RATE {
            new.extend(tracker.finish());
        }
        assert!(new.vehicles.iter().all(|vehicle| vehicle.time >= promised));
        assert!(new.events.iter().all(|event| event.time >= promised));
        assert!((promised..=time).contains(&tracker.settled()));
        assert!(time - tracker.settled() <= Tracker::LAG);
        rows.extend(new);
    }
    assert!(rows.vehicles.is_sorted_by_key(|vehicle| vehicle.time));
    assert!(rows.events.is_sorted_by_key(|event| event.time));
    rows
}

fn drive(cars: &[Car], seconds: u32) -> Rows {
    watch(Options::default(), seconds, |x, y, time| level(cars, x, y, time))
}

fn lanes(rows: &Rows) -> Vec<u32> {
    rows.vehicles.iter().map(|vehicle| vehicle.lane).collect()
}

fn kinds(rows: &Rows) -> Vec<EventKind> {
    rows.events.iter().map(|event| event.kind).collect()
}

#[test]
fn a_vehicle_is_one_row_whichever_way_it_goes() {
    use Direction::{Down, Left, Right, Up};
    for direction in [Down, Up, Right, Left] {
        let rows = watch(Options::default(), 5, |x, y, time| {
            let (x, y) = if matches!(direction, Left | Right) { (y, x) } else { (x, y) };
            let y = if matches!(direction, Up | Left) { 95.0 - y } else { y };
            level(&[car(40.0, 1.0)], x, y, time)
        });
        let [vehicle] = rows.vehicles.as_slice() else { panic!("{rows:?}") };
        assert_eq!((vehicle.direction, vehicle.size_class), (direction, SizeClass::MidSize));
        assert!((vehicle.time.as_secs_f64() - 2.5).abs() < 0.15, "{vehicle:?}");
        assert_eq!(kinds(&rows), []);
    }
}

#[test]
fn a_scale_gives_length_and_speed_and_edges_give_lanes() {
    let lanes = vec![0.0, 0.2, 0.3, 0.6, 1.0];
    let options = Options { metres_across: Some(28.8), lanes, ..Options::default() };
    let rows = watch(options, 5, |x, y, time| level(&[car(40.0, 1.0)], x, y, time));
    let [vehicle] = rows.vehicles.as_slice() else { panic!("{rows:?}") };
    assert!(
        (vehicle.length - 7.5).abs() < 0.2 && (vehicle.speed - 43.2).abs() < 1.5,
        "{vehicle:?}"
    );
    assert_eq!((vehicle.lane, vehicle.size_class), (3, SizeClass::Large));
}

#[test]
fn lanes_count_from_the_left_whichever_is_used_first() {
    let cars = [car(75.0, 1.0), car(35.0, 2.0), car(55.0, 3.0), car(75.0, 12.0), car(35.0, 13.0)];
    assert_eq!(lanes(&drive(&cars, 17)), [3, 1, 2, 3, 1]);
}

#[test]
fn a_sudden_change_of_exposure_is_no_vehicle_and_loses_none() {
    let rows = watch(Options::default(), 8, |x, y, time| {
        level(&[car(40.0, 1.0)], x, y, time) / if (2.0..6.0).contains(&time) { 2 } else { 1 }
    });
    assert_eq!((rows.vehicles.len(), kinds(&rows)), (1, vec![]));
}

#[test]
fn a_shadow_joins_no_vehicles_and_a_vehicle_as_dark_as_one_is_counted() {
    let dark = |x, start| Car { grey: 65, ..car(x, start) };
    let rows = drive(&[car(30.0, 1.0), car(50.0, 1.0), dark(40.0, 1.0), dark(70.0, 4.0)], 8);
    assert_eq!(lanes(&rows), [1, 2, 3]);
}

#[test]
fn the_ghost_of_a_vehicle_in_the_first_frame_heals() {
    let rows = drive(&[car(40.0, -0.9), car(40.0, 6.0)], 10);
    assert_eq!((rows.vehicles.len(), kinds(&rows)), (2, vec![]));
    assert_eq!(rows.vehicles[1].size_class, SizeClass::MidSize);
}

#[test]
fn a_vehicle_that_stands_for_long_is_one_event_and_one_row() {
    let rows = drive(&[Car { stop: (55.0, 20.0), ..car(40.0, 1.0) }, car(60.0, 12.0)], 25);
    assert_eq!((rows.vehicles.len(), kinds(&rows)), (2, vec![EventKind::StoppedVehicle]));
    assert_eq!(rows.events[0].id, rows.vehicles[1].id);
}

#[test]
fn a_queue_is_congestion_and_not_many_accidents() {
    let queued = |x, start, row| Car { stop: (row, 12.0), ..car(x, start) };
    let cars = [30.0, 50.0].map(|x| [queued(x, 1.0, 80.0), queued(x, 2.0, 45.0)]).concat();
    let rows = drive(&cars, 18);
    assert_eq!((rows.vehicles.len(), kinds(&rows)), (4, vec![EventKind::Congestion]));
}

#[test]
fn a_change_of_lane_names_both_lanes_and_a_drift_is_none() {
    let swerving = |start, swerve| Car { swerve, ..car(35.0, start) };
    let rows = drive(&[car(55.0, 1.0), swerving(2.0, 4.0), swerving(4.0, 20.0)], 8);
    let [event] = rows.events.as_slice() else { panic!("{rows:?}") };
    assert_eq!((event.kind, event.from_lane, event.lane), (EventKind::LaneChange, Some(1), 2));
    assert_eq!((event.id, lanes(&rows)), (rows.vehicles[2].id, vec![2, 1, 2]));
}

#[test]
fn rows_stay_in_order_whatever_the_picture() {
    let random = &mut ChaCha8Rng::seed_from_u64(1);
    let any = |_| Car {
        length: random.random_range(3.0..120.0),
        grey: random.random(),
        stop: (random.random_range(0.0..200.0), random.random_range(0.0..5.0)),
        swerve: random.random_range(-40.0..40.0),
        ..car(random.random_range(0.0..96.0), random.random_range(-2.0..30.0))
    };
    let cars: Vec<Car> = (0..30).map(any).collect();
    let rows = watch(Options::default(), 30, |x, y, time| match time as u32 {
        14 => random.random(),
        20 => 0,
        _ => level(&cars, x, y, time),
    });
    assert!(rows.vehicles.len() > 5, "{rows:?}");
}

#[test]
fn an_empty_road_is_settled_at_once_through_a_change_of_size() {
    let (mut twin, mut tracker) = (Twin::default(), Tracker::new(Options::default()).unwrap());
    for (second, side) in [(0, 32), (1, 32), (2, 48), (3, 48)] {
        let road = Frame::new(side, side, vec![Pixel::grey(ROAD); side * side]).unwrap();
        let time = Duration::from_secs(second);
        assert_eq!(tracker.watch(&mut twin, &road, time), Ok(Rows::default()));
        assert_eq!(tracker.settled(), time);
    }
}

#[test]
fn a_snapshot_has_lanes_and_boxes_where_the_cars_are() {
    use Direction::{Down, Right};
    let cars = [car(8.0, 1.0), car(28.0, 2.0), car(28.0, 12.0)];
    for (across, direction) in [(0, Down), (1, Right)] {
        let (mut twin, mut tracker) = (Twin::default(), Tracker::new(Options::default()).unwrap());
        // The last car's front is then 60 pixels in.
        for index in 0..=135 {
            let time = Duration::from_secs(index) / RATE;
            let grey = |at| {
                let at = [(at % SIDE) as f64, (at / SIDE) as f64];
                Pixel::grey(level(&cars, at[across], at[1 - across], time.as_secs_f64()))
            };
            let frame = Frame::new(SIDE, SIDE, (0..SIDE * SIDE).map(grey).collect()).unwrap();
            tracker.watch(&mut twin, &frame, time).unwrap();
        }
        let (lanes, tracks) = (tracker.snapshot().lanes(), tracker.snapshot().tracks());
        assert_eq!(lanes.len(), 2);
        // The first lane would start outside the picture.
        for (lane, edges) in lanes.iter().zip([[0.0, 18.0], [18.0, 38.0]]) {
            let is_corner = |at: &[f64; 2]| {
                edges.iter().any(|edge| (at[across] - edge).abs() < 0.5)
                    && [0.0, 96.0].contains(&at[1 - across])
            };
            assert!(lane.outline.len() == 4 && lane.outline.iter().all(is_corner), "{lane:?}");
            assert_eq!(lane.direction, Some(direction));
        }
        let [car] = tracks.as_slice() else { panic!("{tracks:?}") };
        let sides = [[car.x, car.width], [car.y, car.height]];
        assert_eq!([sides[across], sides[1 - across]], [[23.0, 10.0], [35.0, 25.0]]);
        assert_eq!(
            (car.id, car.lane, car.size_class),
            (Some(3), Some(2), Some(SizeClass::MidSize))
        );
    }
}

#[test]
fn options_out_of_range_are_refused() {
    let usual = Options::default;
    for (options, cause) in [
        (Options { lanes: vec![0.5, 0.2], ..usual() }, "rising fractions"),
        (Options { metres_across: Some(f64::NAN), ..usual() }, "more than 0 metres"),
        (Options { large_from: 3.0, ..usual() }, "less than that of a large one"),
        (Options { stopped_after: Duration::ZERO, ..usual() }, "counts as stopped"),
    ] {
        assert!(Tracker::new(options).unwrap_err().to_string().contains(cause));
    }
}
