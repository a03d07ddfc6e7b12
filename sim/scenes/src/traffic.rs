//! Vehicles that follow one another along a two-way road, in metres and seconds.

use rand::Rng;
use rand_chacha::ChaCha8Rng;
use symbiote_vision::SizeClass;

/// Vehicles start this far before the middle of the picture, and end this far after it.
const REACH: f64 = 60.0;
/// The seconds of traffic before the first frame, so that it has vehicles in it.
const RUN_UP: f64 = 6.0;
/// The seconds that a change of lane takes.
const CHANGE: f64 = 1.3;
/// White, silver, black, dark grey, red, blue, green and yellow, as Y, U and V about 0.
const PAINTS: [[f32; 3]; 8] = [
    [225.0, 0.0, 0.0],
    [165.0, 3.0, -2.0],
    [28.0, 2.0, 0.0],
    [68.0, 1.0, 0.0],
    [85.0, -18.0, 70.0],
    [75.0, 55.0, -22.0],
    [100.0, -20.0, -30.0],
    [190.0, -70.0, 25.0],
];

pub(crate) struct Road {
    pub lanes: usize,
    /// Lanes before this one go backward.
    pub first_forward: usize,
    pub lane_width: f64,
    /// Half of the length that the picture shows.
    pub half_view: f64,
    speed: f64,
}

/// A vehicle at one moment.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Body {
    pub id: usize,
    pub class: SizeClass,
    pub length: f64,
    pub width: f64,
    pub paint: [f32; 3],
    /// 1 forward, and -1 backward.
    pub way: f64,
    /// How far its centre is past the picture's middle, going its own way.
    pub past: f64,
    /// Its centre, in lanes from the first lane's.
    pub lane: f64,
    pub speed: f64,
    /// It is the first vehicle of a crash, and has come to rest.
    pub has_crashed: bool,
}

struct Driver {
    body: Body,
    wanted_speed: f64,
    /// The room that it leaves in a queue.
    gap: f64,
    lane: usize,
    /// Where it would like to change lane.
    changes_at: Option<f64>,
    /// The lane that it is leaving, and since when.
    leaving: Option<(usize, f64)>,
    /// Where it stops dead.
    crashes_at: Option<f64>,
}

/// All of one way is held up, beyond the picture.
struct Jam {
    way: f64,
    during: std::ops::Range<f64>,
    /// The speed at which vehicles get through.
    crawl: f64,
}

struct Crash {
    lane: usize,
    from: f64,
    until: f64,
    /// The vehicles still to run into it.
    victims: usize,
    /// Where the next of them stops its front.
    front: f64,
    /// Whether traffic keeps coming, and queues behind it.
    has_queue: bool,
}

impl Road {
    pub fn new(random: &mut ChaCha8Rng) -> Self {
        let lanes = random.random_range(3..=4);
        Self {
            lanes,
            first_forward: if lanes == 4 { 2 } else { random.random_range(1..=2) },
            lane_width: random.random_range(3.3..3.8),
            half_view: random.random_range(17.0..21.0),
            speed: random.random_range(9.0..15.0),
        }
    }

    fn way(&self, lane: usize) -> f64 {
        if lane < self.first_forward { -1.0 } else { 1.0 }
    }

    /// The metres from the road's centre line to a place given in lanes.
    pub fn across(&self, lane: f64) -> f64 {
        (lane + 0.5 - self.lanes as f64 / 2.0) * self.lane_width
    }

    fn driver(&self, id: usize, lane: usize, random: &mut ChaCha8Rng) -> Driver {
        let (class, length, width) = match random.random_range(0..10) {
            0..3 => (SizeClass::Small, 3.0..3.7, 1.55..1.7),
            3..8 => (SizeClass::MidSize, 4.3..5.2, 1.75..1.9),
            _ => (SizeClass::Large, 7.0..12.0, 2.3..2.55),
        };
        let speed = self.speed * random.random_range(0.85..1.15);
        let mut paint = PAINTS[random.random_range(0..PAINTS.len())];
        paint[0] *= random.random_range(0.9..1.1);
        let body = Body {
            id,
            class,
            length: random.random_range(length),
            width: random.random_range(width),
            paint,
            way: self.way(lane),
            past: -REACH,
            lane: lane as f64 + random.random_range(-0.07..0.07),
            speed,
            has_crashed: false,
        };
        let changes_at =
            random.random_bool(0.2).then(|| random.random_range(-2.0..2.0) - speed * CHANGE / 2.0);
        let gap = random.random_range(1.5..3.0);
        Driver { body, wanted_speed: speed, gap, lane, changes_at, leaving: None, crashes_at: None }
    }
}

struct Traffic<'a> {
    road: &'a Road,
    drivers: Vec<Driver>,
    /// When each lane's next vehicle comes.
    arrivals: Vec<f64>,
    count: usize,
    jam: Jam,
    crash: Crash,
}

/// The vehicles in each frame. They come for `seconds`, and the last frame is of an empty road.
pub(crate) fn drive(
    road: &Road,
    rate: u32,
    seconds: f64,
    has_incidents: bool,
    random: &mut ChaCha8Rng,
) -> Vec<Vec<Body>> {
    let (jam_at, crash_at) = if random.random() { (6.0, 38.0) } else { (34.0, 2.0) };
    let delay = if has_incidents { random.random_range(0.0..4.0) } else { f64::INFINITY };
    let jam = Jam {
        way: if random.random() { 1.0 } else { -1.0 },
        during: jam_at + delay..jam_at + delay + random.random_range(14.0..18.0),
        crawl: if random.random() { 0.0 } else { random.random_range(0.8..1.6) },
    };
    let crash = Crash {
        lane: random.random_range(0..road.lanes),
        from: crash_at + delay,
        until: crash_at + delay + random.random_range(16.0..19.0),
        victims: random.random_range(1..=2),
        front: random.random_range(2.0..8.0),
        has_queue: random.random_bool(0.3),
    };
    let arrivals = (0..road.lanes).map(|_| random.random_range(0.0..5.0) - RUN_UP).collect();
    let mut traffic = Traffic { road, drivers: Vec::new(), arrivals, count: 0, jam, crash };
    let (step, mut moments) = (1.0 / f64::from(rate), Vec::new());
    for frame in -(RUN_UP as i32 * rate as i32).. {
        let now = f64::from(frame) * step;
        if now < seconds - REACH / road.speed {
            traffic.admit(now, random);
        } else if now >= seconds && traffic.drivers.is_empty() {
            break;
        }
        (0..traffic.drivers.len()).for_each(|at| traffic.advance(at, now, step));
        traffic.drivers.retain(|driver| driver.body.past < road.half_view + 25.0);
        if frame >= 0 {
            moments.push(traffic.drivers.iter().map(|driver| driver.body).collect());
        }
    }
    moments
}

impl Traffic<'_> {
    fn admit(&mut self, now: f64, random: &mut ChaCha8Rng) {
        for lane in 0..self.road.lanes {
            let crash = &mut self.crash;
            let is_crash = lane == crash.lane && (crash.from..crash.until).contains(&now);
            let is_closed = is_crash && crash.victims == 0 && !crash.has_queue;
            let is_full = self.drivers.iter().any(|d| d.lane == lane && d.body.past < 16.0 - REACH);
            if now < self.arrivals[lane] || is_closed || is_full {
                continue;
            }
            let mut driver = self.road.driver(self.count, lane, random);
            if is_crash && crash.victims > 0 {
                driver.crashes_at = Some(crash.front - driver.body.length / 2.0);
                (driver.changes_at, driver.gap) = (None, 0.0);
                crash.front -= driver.body.length;
                crash.victims -= 1;
            }
            let is_jam = self.jam.way == driver.body.way && self.jam.during.contains(&(now + 5.0));
            let headway = if is_jam || is_crash { 1.5..2.5 } else { 1.5..7.0 };
            self.arrivals[lane] = now + random.random_range(headway);
            self.drivers.push(driver);
            self.count += 1;
        }
    }

    /// The room before the next vehicle in either of the lanes that a driver takes up.
    fn room(&self, driver: &Driver) -> f64 {
        let lanes = |d: &Driver| [d.lane, d.leaving.map_or(d.lane, |leaving| leaving.0)];
        let ahead = self.drivers.iter().filter(|other| {
            other.body.past > driver.body.past
                && lanes(other).iter().any(|l| lanes(driver).contains(l))
        });
        let rears = ahead.map(|other| other.body.past - other.body.length / 2.0);
        rears.fold(f64::MAX, f64::min) - driver.body.past - driver.body.length / 2.0
    }

    /// The neighbouring lane, if it goes the same way and is clear, and all is moving.
    fn free_lane(&self, driver: &Driver) -> Option<usize> {
        let Body { way, past, .. } = driver.body;
        let sides = [driver.lane.wrapping_sub(1), driver.lane + 1];
        let lane = sides.into_iter().find(|&l| l < self.road.lanes && self.road.way(l) == way)?;
        let is_in_the_way = |other: &Driver| {
            let is_beside = other.lane == lane && (other.body.past - past).abs() < 16.0;
            is_beside
                || other.body.way == way && (other.body.speed < 6.0 || other.crashes_at.is_some())
        };
        (!self.drivers.iter().any(is_in_the_way)).then_some(lane)
    }

    fn advance(&mut self, at: usize, now: f64, step: f64) {
        let driver = &self.drivers[at];
        let Body { way, past, length, speed, .. } = driver.body;
        let braking = |metres: f64, rate: f64| (2.0 * rate * metres.max(0.0)).sqrt();
        let headway = if driver.crashes_at.is_some() { 0.2 } else { 0.8 };
        let following = (self.room(driver) - driver.gap).max(0.0) / headway;
        let mut speed = driver.wanted_speed.min(speed + 2.5 * step).min(following);
        let to_jam = self.road.half_view + 3.0 - past - length / 2.0;
        if self.jam.way == way && self.jam.during.contains(&now) && to_jam > -8.0 {
            speed = speed.min(braking(to_jam, 4.0).max(self.jam.crawl));
        }
        let crashes_at = driver.crashes_at.filter(|_| now < self.crash.until);
        speed = crashes_at.map_or(speed, |place| speed.min(braking(place - past, 12.0)));
        let is_time = driver.changes_at.is_some_and(|place| past >= place);
        let new_lane = is_time.then(|| self.free_lane(driver)).flatten();

        let driver = &mut self.drivers[at];
        driver.changes_at = driver.changes_at.filter(|_| !is_time);
        if let Some(lane) = new_lane {
            (driver.leaving, driver.lane) = (Some((driver.lane, now)), lane);
        }
        if let Some((from, since)) = driver.leaving {
            let done = |time: f64| {
                (1.0 - (((time - since) / CHANGE).min(1.0) * std::f64::consts::PI).cos()) / 2.0
            };
            driver.body.lane += (driver.lane as f64 - from as f64) * (done(now + step) - done(now));
            driver.leaving = driver.leaving.filter(|_| now - since < CHANGE);
        }
        driver.body.has_crashed = crashes_at.is_some() && speed < 0.1;
        (driver.body.speed, driver.body.past) = (speed, past + speed * step);
    }
}
