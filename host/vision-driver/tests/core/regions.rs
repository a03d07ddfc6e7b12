//! Noise removal and connected regions, on masks that are hard to label in one pass.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use symbiote_vision::Region;

use crate::{Pair, TROUBLES};

type Shape = fn(usize, usize) -> bool;

/// The distance from the edge of a square of 63, at most.
fn ring(x: usize, y: usize) -> usize {
    let (x, y) = (x % 63, y % 63);
    x.min(y).min(62 - x).min(62 - y)
}

const SHAPES: [(&str, Shape); 9] = [
    ("checkerboard", |x, y| (x + y) % 2 == 0),
    ("stripes", |x, _| x % 2 == 0),
    ("comb that points down", |x, y| y % 16 < 3 || (x % 2 == 0 && y % 16 < 13)),
    ("comb that points up", |x, y| y % 16 > 12 || (x % 2 == 1 && y % 16 > 2)),
    ("diagonals", |x, y| (x + y) % 5 < 2),
    ("rings", |x, y| ring(x, y).is_multiple_of(2)),
    ("arches", |x, y| x.min(191 - x).min(y) % 2 == 0),
    ("bowls", |x, y| x.min(191 - x).min(127 - y % 128) % 2 == 0),
    // Each ring is cut on its left, and bridged to the next.
    ("spiral", |x, y| (ring(x, y).is_multiple_of(2)) != (x % 63 < 31 && y % 63 == x % 63 + 1)),
];

#[test]
fn combs_spirals_and_checkerboards_give_the_twins_regions() {
    for (trouble, size) in TROUBLES.into_iter().zip([(192, 128), (67, 65), (17, 31)]) {
        let mut pair = Pair::new(trouble);
        for (name, shape) in SHAPES {
            // The majority changes lines of one pixel, and keeps those of two.
            pair.show(size, shape);
            let doubled = pair.show(size, |x, y| shape(x / 2, y / 2));
            assert!(!doubled.solid.is_empty(), "nothing is left of the {name}");
        }
    }
}

#[test]
fn the_deepest_nest_of_arches_keeps_each_apart() {
    let arches = |x: usize, y: usize| x.min(191 - x).min(y) % 4 < 2;
    assert_eq!(Pair::new(TROUBLES[0]).show((192, 128), arches).solid.len(), 24);
}

#[test]
fn random_masks_give_the_twins_regions_at_any_size() {
    let (mut random, mut regions) = (ChaCha8Rng::seed_from_u64(8), 0);
    for trouble in TROUBLES {
        let mut pair = Pair::new(trouble);
        for percent in (30..70).step_by(2) {
            let size = (random.random_range(16..=96), random.random_range(16..=64));
            regions += pair.show(size, |_, _| random.random_ratio(percent, 100)).solid.len();
        }
    }
    assert!(regions > 500, "{regions}");
}

#[test]
fn a_frame_tiled_with_small_regions_loses_none() {
    let found = Pair::new(TROUBLES[2]).show((192, 128), |x, y| x % 6 < 4 && y % 5 < 3);
    assert_eq!([found.solid.len(), found.changed.len()], [32 * 26; 2]);
}

#[test]
fn a_full_frame_is_one_region_less_its_corners() {
    for (width, height) in [(192, 128), (128, 192), (16, 16)] {
        let (right, bottom, area) = (width as u8 - 1, height as u8 - 1, width * height - 4);
        let whole = Region { left: 0, top: 0, right, bottom, area: area as u16 };
        assert_eq!(Pair::new(TROUBLES[0]).show((width, height), |_, _| true).solid, [whole]);
    }
}

#[test]
fn specks_and_thin_lines_are_removed() {
    let noise = |x: usize, y: usize| y == 30 || (x % 5 < 2 && y % 5 < 2 && y < 25);
    assert_eq!(Pair::new(TROUBLES[0]).show((40, 40), noise).changed, []);
}
