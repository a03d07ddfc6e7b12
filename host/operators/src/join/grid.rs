//! Spreads a join's rows over cells by up to two bands, so that a row probes only its neighbours.
//!
//! A cell is at least as wide as its band, so a row reaches at most two cells along each. The
//! conditions are still tested on every pair that is found.

use hashbrown::DefaultHashBuilder;
use symbiote_model::plan::Stripes;
use symbiote_model::{Expr, Place, Row, Schema, band};

use crate::key::{Digest, Key};

const AXES: usize = 2;

/// What a step along each axis adds to a cell's number. No two neighbours get the same number.
const STEPS: [u64; AXES] = [1, 0x9e37_79b9_7f4a_7c15];

/// A row's value on each axis.
pub(super) type Point = [i64; AXES];

/// The least and the greatest value on each axis.
pub(super) type Area = [[i64; 2]; AXES];

pub(super) struct Grid {
    axes: Vec<Axis>,
    seed: DefaultHashBuilder,
}

struct Axis {
    /// The column of each side.
    columns: [usize; 2],
    places: [Place; 2],
    /// For a row of each side, the least and the most by which a match's value exceeds its own.
    reach: [[i64; 2]; 2],
    /// A cell is `1 << shift` wide.
    shift: u32,
}

impl Grid {
    pub fn new(conditions: &[Expr], inputs: [&Schema; 2]) -> Self {
        let axis = |band: band::Band| {
            let [low, high] = [band.range.low, band.range.high].map(|end| i64::try_from(end).ok());
            let (low, high) = (low?, high?);
            let width = u64::try_from(high.checked_sub(low)?).ok()?;
            let [left, right] = band.columns;
            Some(Axis {
                columns: [left, right - inputs[0].width()],
                places: [inputs[0].place(left), inputs[1].place(right - inputs[0].width())],
                reach: [[low, high], [high.checked_neg()?, low.checked_neg()?]],
                shift: width.next_power_of_two().ilog2(),
            })
        };
        let (bands, _) = band::find(conditions, inputs[0].width());
        let axes = bands.into_iter().filter_map(axis).take(AXES).collect();
        Self { axes, seed: DefaultHashBuilder::default() }
    }

    /// The stripes of each side, along the first axis. A row of `single` has only the one that it
    /// lies in. A stripe is several cells wide, so that few other rows reach two.
    pub fn stripes(&self, single: usize) -> Option<[Stripes; 2]> {
        let axis = self.axes.first()?;
        Some([0, 1].map(|side| Stripes {
            column: axis.columns[side],
            reach: if side == single { [0, 0] } else { axis.reach[side] },
            shift: (axis.shift + 2).min(i64::BITS - 1),
        }))
    }

    /// The digest of a row's key, which is the same on both sides.
    #[inline]
    pub fn digest(&self, key: &Key, row: Row<'_>) -> Digest {
        let digest = key.digest(row, &self.seed);
        // Once a cell is added to it, another key in another cell may give the same word.
        Digest { is_exact: digest.is_exact && (self.axes.is_empty() || key.is_empty()), ..digest }
    }

    /// Where a row lies, unless a NULL keeps it from matching any other.
    #[inline]
    pub fn point(&self, side: usize, row: Row<'_>) -> Option<Point> {
        let mut point = Point::default();
        for (value, axis) in point.iter_mut().zip(&self.axes) {
            *value = row.cell_at(axis.places[side])? as i64;
        }
        Some(point)
    }

    /// The cell that holds a point.
    #[inline]
    pub fn cell(&self, point: Point) -> u64 {
        let along = self.axes.iter().zip(point).map(|(axis, value)| value >> axis.shift);
        number(along)
    }

    /// Where the matches of a row of `side` lie.
    #[inline]
    pub fn reach(&self, side: usize, point: Point) -> Area {
        let mut area = Area::default();
        for ((ends, axis), value) in area.iter_mut().zip(&self.axes).zip(point) {
            *ends = shifted(value, axis.reach[side]);
        }
        area
    }

    /// The cells that a row's reach touches.
    #[inline]
    pub fn cells(&self, mut area: Area) -> impl Iterator<Item = u64> + use<> {
        for (ends, axis) in area.iter_mut().zip(&self.axes) {
            *ends = ends.map(|end| end >> axis.shift);
        }
        let [[left, right], [bottom, top]] = area;
        let (mut cells, mut count) = ([0; 4], 0);
        // Without branches, which would be mispredicted for every other row.
        for (x, y, is_new) in [
            (left, bottom, true),
            (right, bottom, right != left),
            (left, top, top != bottom),
            (right, top, (right != left) & (top != bottom)),
        ] {
            cells[count] = number([x, y].into_iter());
            count += usize::from(is_new);
        }
        cells.into_iter().take(count)
    }
}

/// The ends of a range that is shifted by a value. They are swapped if no 64-bit value is in it.
#[inline]
pub(super) fn shifted(value: i64, [low, high]: [i64; 2]) -> [i64; 2] {
    match (value.checked_add(low), value.checked_add(high)) {
        (None, _) if low > 0 => [1, 0],
        (_, None) if high < 0 => [1, 0],
        (least, greatest) => [least.unwrap_or(i64::MIN), greatest.unwrap_or(i64::MAX)],
    }
}

#[inline]
pub(super) fn holds(area: Area, point: Point) -> bool {
    let within =
        |([least, greatest], value): ([i64; 2], i64)| (least <= value) & (value <= greatest);
    area.into_iter().zip(point).map(within).fold(true, |all, one| all & one)
}

#[inline]
fn number(along: impl Iterator<Item = i64>) -> u64 {
    along.zip(STEPS).fold(0, |sum, (at, step)| (at as u64).wrapping_mul(step).wrapping_add(sum))
}

/// The digest of a key in a cell.
#[inline]
pub(super) fn within(digest: Digest, cell: u64) -> Digest {
    // Small keys must not meet the same words in each other's cells.
    Digest { word: digest.word.wrapping_add(cell.rotate_left(32)), ..digest }
}
