//! The exposure meter, the background model and the segmenter.

use std::collections::BTreeSet;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use symbiote_vision::{Pixel, Settings};

use crate::{Pair, TROUBLES, calm, paint};

/// Each setting is mostly as a tracker would have it, and now and then anything.
fn settings(random: &mut ChaCha8Rng) -> Settings {
    let mut level = |usual: u8| match random.random_range(0..12) {
        0 => random.random(),
        1 => [0, u8::MAX][random.random_range(0..2)],
        _ => random.random_range(0..=usual),
    };
    Settings {
        restart: level(100) == 1,
        luma_floor: level(20),
        luma_slope: level(40),
        chroma_floor: level(40),
        shadow: level(200),
        step: level(16),
        ticks: level(60),
        patience: level(255),
        spot: [level(16), level(12), level(40), level(30)],
        spot_patience: level(60),
    }
}

/// A mosaic whose tiles now and then change, under changing light. A tile is large enough to pass
/// the majority, and its noise moves the edges of regions, so an error of one level shows.
#[test]
fn a_changing_mosaic_gives_the_twins_regions_under_any_settings() {
    let (mut random, mut exposures) = (ChaCha8Rng::seed_from_u64(8), BTreeSet::new());
    let (mut regions, mut shadows) = (0, 0);
    for (trouble, size) in TROUBLES.into_iter().zip([(48, 32), (37, 29), (16, 39)]) {
        let (mut pair, mut tiles) = (Pair::new(trouble), [[0_u8; 3]; 64]);
        random.fill(tiles.as_flattened_mut());
        let mut light = 0.0_f64;
        for _ in 0..250 {
            let tile = &mut tiles[random.random_range(0..64)];
            tile[random.random_range(0..3)] = random.random();
            if random.random_ratio(1, 8) {
                light = random.random_range(-1.7_f64..1.3).powi(3);
            }
            let (gain, noise) = (light.exp2(), random.random_range(0..6));
            let frame = paint(size, |x, y| {
                let mut lit = |level: u8, zero: f64| {
                    let noise = f64::from(random.random_range(-noise..=noise));
                    ((f64::from(level) - zero) * gain + zero + noise) as u8
                };
                let [y, u, v] = tiles[y / 6 * 8 + x / 6];
                Pixel { y: lit(y, 0.0), u: lit(u, 128.0), v: lit(v, 128.0) }
            });
            let found = pair.detect(&frame, &settings(&mut random));
            exposures.insert(found.exposure);
            regions += found.changed.len();
            shadows += usize::from(found.solid != found.changed);
        }
    }
    let seen = (regions, shadows, exposures.len());
    assert!(regions > 500 && shadows > 50 && exposures.len() > 60, "{seen:?}");
}

#[test]
fn frames_of_noise_give_the_twins_regions() {
    let (mut random, mut pair) = (ChaCha8Rng::seed_from_u64(9), Pair::new(TROUBLES[0]));
    let mut regions = 0;
    for _ in 0..200 {
        let (brightest, tint) = (u8::MAX >> random.random_range(0..8), random.random_range(0..128));
        let frame = paint((32, 24), |_, _| Pixel {
            y: random.random_range(0..=brightest),
            u: random.random_range(127 - tint..=128 + tint),
            v: random.random_range(127 - tint..=128 + tint),
        });
        let (luma_floor, chroma_floor) = random.random();
        let settings = Settings { luma_floor, chroma_floor, ..settings(&mut random) };
        regions += pair.detect(&frame, &settings).solid.len();
    }
    assert!(regions > 100, "{regions}");
}

#[test]
fn a_change_of_exposure_hides_no_vehicle_and_makes_none() {
    let road = |x: usize, y: usize| 30 + (x * 7 + y * 13) as u8 % 40;
    let (mut pair, size) = (Pair::new(TROUBLES[0]), (192, 128));
    pair.detect(&paint(size, |x, y| Pixel::grey(road(x, y))), &calm());
    let is_car = |x, y| (170..190).contains(&x) && (110..120).contains(&y);
    let frame = paint(size, |x, y| Pixel::grey(if is_car(x, y) { 240 } else { 2 * road(x, y) }));
    let found = pair.detect(&frame, &calm());
    let boxes: Vec<_> =
        found.solid.iter().map(|it| [it.left, it.top, it.right, it.bottom]).collect();
    assert_eq!((found.exposure, boxes), (128 + 32, vec![[170, 110, 189, 119]]));
}

#[test]
fn a_frame_of_a_new_size_starts_a_new_background() {
    let mut pair = Pair::new(TROUBLES[0]);
    pair.show((32, 16), |_, _| true);
    let frame = paint((16, 32), |x, _| Pixel::grey(16 * x as u8));
    for _ in 0..2 {
        assert_eq!(pair.detect(&frame, &calm()).changed, []);
    }
}
