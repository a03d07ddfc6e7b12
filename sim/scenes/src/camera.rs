//! Draws the road from above, with a slant, some perspective, shadows, changing light and noise.

use std::f64::consts::{FRAC_PI_2, TAU};

use rand::Rng;
use rand_chacha::ChaCha8Rng;
use symbiote_vision::{Direction, Frame, Pixel, SizeClass};

use crate::traffic::{Body, Road};

/// Y, and U and V about 0.
type Colour = [f32; 3];

const GLASS: Colour = [52.0, 4.0, -3.0];
/// A frame's noise starts anywhere among this many values.
const NOISE_STARTS: usize = 1 << 15;

pub(crate) struct Camera {
    pub size: [usize; 2],
    /// The road's direction in the picture, as a cosine and a sine.
    heading: [f64; 2],
    /// Pixels a metre, at the middle.
    scale: f64,
    /// How much further from the camera each metre along the road is, as a share.
    recession: f64,
    /// The metres from the centre line to the first lane, and between lanes.
    lanes: (f64, f64),
    /// For each pixel, its metres along the road and across it.
    ground: Vec<[f32; 2]>,
    empty: Vec<Colour>,
    /// Where a car's shadow falls, and how much light it leaves.
    shadow: ([f64; 2], f32),
    /// When the exposure changes, and to what.
    exposures: Vec<(f64, f64)>,
    /// The seconds in which the daylight swings once, and in which a cloud passes.
    periods: [f64; 2],
    noise: Vec<Colour>,
}

impl Camera {
    pub fn new(road: &Road, random: &mut ChaCha8Rng) -> Self {
        let is_upright = random.random();
        let angle = random.random_range(-0.15..0.15) + if is_upright { FRAC_PI_2 } else { 0.0 };
        let (sun, reach) = (random.random_range(0.0..TAU), random.random_range(0.4..1.1));
        let exposure = |turn| {
            (15.0 * (f64::from(turn) + random.random::<f64>()), random.random_range(0.6..1.3))
        };
        let exposures = (0..5).map(exposure).collect();
        let mut camera = Self {
            size: if is_upright { [128, 192] } else { [192, 128] },
            heading: [angle.cos(), angle.sin()],
            scale: 96.0 / road.half_view,
            recession: random.random_range(-0.15..0.15) / road.half_view,
            lanes: (road.across(0.0), road.lane_width),
            ground: Vec::new(),
            empty: Vec::new(),
            shadow: ([sun.cos() * reach, sun.sin() * reach], random.random_range(0.55..0.75)),
            exposures,
            periods: [random.random_range(20.0..60.0), random.random_range(15.0..40.0)],
            noise: Vec::new(),
        };
        let [width, height] = camera.size;
        camera.ground =
            (0..width * height).map(|at| camera.locate(at % width, at / width)).collect();
        let asphalt = random.random_range(90.0..125.0);
        camera.empty = camera.ground.iter().map(|&at| surface(road, at, asphalt, random)).collect();
        // The sum of three even draws is nearly normal, with a deviation of 1.
        let deviation = random.random_range(2.0..5.0);
        let mut normal = || (0..3).map(|_| random.random_range(-1.0..1.0)).sum::<f32>();
        let noise = |_| [1.0, 0.6, 0.6].map(|share| share * deviation * normal());
        camera.noise = (0..width * height + NOISE_STARTS).map(noise).collect();
        camera
    }

    pub fn metres_across(&self) -> f64 {
        self.size[0] as f64 / self.scale
    }

    pub fn direction(&self, way: f64) -> Direction {
        let ways = [[Direction::Left, Direction::Right], [Direction::Up, Direction::Down]];
        ways[usize::from(self.size[1] > self.size[0])][usize::from(way > 0.0)]
    }

    /// The road's direction, and that in which its lanes count: rightward or downward.
    fn axes(&self) -> [[f64; 2]; 2] {
        let [cos, sin] = self.heading;
        [[cos, sin], if self.size[1] > self.size[0] { [sin, -cos] } else { [-sin, cos] }]
    }

    fn locate(&self, x: usize, y: usize) -> [f32; 2] {
        let [x, y] =
            [(x, 0), (y, 1)].map(|(at, axis)| at as f64 + 0.5 - self.size[axis] as f64 / 2.0);
        let flat = self.axes().map(|axis| (x * axis[0] + y * axis[1]) / self.scale);
        flat.map(|metres| (metres / (1.0 - self.recession * flat[0])) as f32)
    }

    fn project(&self, [along, across]: [f64; 2]) -> [f64; 2] {
        let (axes, scale) = (self.axes(), self.scale / (1.0 + self.recession * along));
        [0, 1]
            .map(|i| (along * axes[0][i] + across * axes[1][i]) * scale + self.size[i] as f64 / 2.0)
    }

    fn centre(&self, body: &Body) -> [f64; 2] {
        [body.past * body.way, self.lanes.0 + body.lane * self.lanes.1]
    }

    /// Whether a vehicle's front, centre or rear is in the picture.
    pub fn shows(&self, body: &Body) -> bool {
        let [along, across] = self.centre(body);
        [-0.5, 0.0, 0.5].iter().any(|end| {
            let at = self.project([along + end * body.length, across]);
            (0..2).all(|axis| (0.0..self.size[axis] as f64).contains(&at[axis]))
        })
    }

    /// Calls `paint` with each pixel of a rectangle, how much of it is covered, and where it is.
    fn cover(&self, centre: [f64; 2], half: [f64; 2], mut paint: impl FnMut(usize, f32, [f32; 2])) {
        let corners = [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]]
            .map(|side| self.project([0, 1].map(|i| centre[i] + side[i] * half[i])));
        let [columns, rows] = [0, 1].map(|axis| {
            let (low, high) = corners.iter().fold((f64::MAX, f64::MIN), |(low, high), corner| {
                (low.min(corner[axis]), high.max(corner[axis]))
            });
            (low - 1.0) as usize..((high + 2.0) as usize).min(self.size[axis])
        });
        for at in rows.flat_map(|y| columns.clone().map(move |x| y * self.size[0] + x)) {
            let local = [0, 1].map(|i| self.ground[at][i] - centre[i] as f32);
            let inside = |i: usize| (half[i] as f32 - local[i].abs()) * self.scale as f32 + 0.5;
            paint(at, inside(0).clamp(0.0, 1.0) * inside(1).clamp(0.0, 1.0), local);
        }
    }

    fn light(&self, time: f64) -> f32 {
        let exposure = self.exposures.iter().fold(1.0, |before, (from, to)| {
            before + (to - before) * ((time - from) / 0.3).clamp(0.0, 1.0)
        });
        (exposure * (1.0 + 0.2 * (TAU * time / self.periods[0]).sin())) as f32
    }

    pub fn shoot(&self, bodies: &[Body], time: f64, index: u64) -> Frame {
        let mut picture = self.empty.clone();
        let half = |body: &Body| [body.length / 2.0, body.width / 2.0];
        for body in bodies {
            let height = if body.class == SizeClass::Large { 1.4 } else { 1.0 };
            let centre = [0, 1].map(|i| self.centre(body)[i] + height * self.shadow.0[i]);
            self.cover(centre, half(body), |at, share, _| {
                picture[at] =
                    picture[at].map(|level| level * (1.0 - share * (1.0 - self.shadow.1)));
            });
        }
        for body in bodies {
            self.cover(self.centre(body), half(body), |at, share, local| {
                let colour = if is_glass(body, local) { GLASS } else { body.paint };
                picture[at] =
                    [0, 1, 2].map(|c| picture[at][c] + share * (colour[c] - picture[at][c]));
            });
        }
        let [width, height] = self.size;
        let cloud =
            |x| 1.0 + 0.08 * (TAU * (time / self.periods[1] + x as f64 / 300.0)).sin() as f32;
        let lights: Vec<f32> = (0..width).map(|x| self.light(time) * cloud(x)).collect();
        let start = (index.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize % NOISE_STARTS;
        let lit = picture.iter().zip(&self.noise[start..]).zip(lights.iter().cycle());
        let pixels = lit.map(|((colour, noise), light)| {
            let level = |c: usize, zero: f32| (colour[c] * light + noise[c] + zero) as u8;
            Pixel { y: level(0, 0.5), u: level(1, 128.5), v: level(2, 128.5) }
        });
        Frame::new(width, height, pixels.collect()).expect("a camera's size is within the limits")
    }
}

/// Whether a place on a vehicle is its windscreen or its rear window.
fn is_glass(body: &Body, [along, across]: [f32; 2]) -> bool {
    let from_front = body.length / 2.0 - f64::from(along) * body.way;
    let is_window = match body.class {
        SizeClass::Large => (0.3..0.8).contains(&from_front),
        _ => [0.24..0.39, 0.76..0.87].iter().any(|part| part.contains(&(from_front / body.length))),
    };
    is_window && f64::from(across.abs()) < body.width / 2.0 - 0.12
}

/// Grass, a line or asphalt, each with a grain.
fn surface(
    road: &Road,
    [along, across]: [f32; 2],
    asphalt: f32,
    random: &mut ChaCha8Rng,
) -> Colour {
    let lanes = f64::from(across) / road.lane_width + road.lanes as f64 / 2.0;
    let is_solid = [0, road.first_forward, road.lanes].contains(&(lanes.round() as usize));
    let is_line = (lanes - lanes.round()).abs() < 0.03 && (is_solid || along.rem_euclid(6.0) < 2.5);
    let grain = random.random_range(-5.0..5.0);
    if !(-0.15..road.lanes as f64 + 0.15).contains(&lanes) {
        [85.0 + 3.0 * grain, -18.0, -14.0]
    } else {
        [if is_line { 185.0 } else { asphalt } + grain, 1.0, -1.0]
    }
}
