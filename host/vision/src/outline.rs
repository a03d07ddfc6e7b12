//! Tells a ghost from a vehicle that stands: both differ from the background, but only the
//! vehicle has an outline in the frame itself.

use crate::bounds::Bounds;
use crate::{Frame, Settings};

/// The pixels beyond a box in which its outline may lie.
const MARGIN: f64 = 4.0;

/// Whether most rows of the box, and most of its columns, cross an edge. A painted line is
/// crossed only one way.
pub(crate) fn has_outline(frame: &Frame, bounds: &Bounds, settings: &Settings) -> bool {
    let size = [frame.width(), frame.height()];
    let picture = size.map(|side| side as f64);
    (0..2).filter(|&axis| bounds.cut(axis, picture) != [true; 2]).all(|axis| {
        let span = |axis: usize, margin: f64| {
            let end = ((bounds.high[axis] + margin) as usize).min(size[axis] - 1);
            (bounds.low[axis] - margin) as usize..end
        };
        let crosses = |&line: &usize| {
            let at = |place| {
                if axis == 0 { block(frame, place, line) } else { block(frame, line, place) }
            };
            let colours: Vec<[i32; 3]> = span(axis, MARGIN).map(at).collect();
            colours.windows(4).any(|run| differ(run[0], run[3], settings))
        };
        let lines = span(1 - axis, 0.0).step_by(2);
        2 * lines.clone().filter(crosses).count() >= lines.len()
    })
}

/// The sum of two by two pixels, which has half of their noise.
fn block(frame: &Frame, x: usize, y: usize) -> [i32; 3] {
    let pixels =
        [0, 1, frame.width(), frame.width() + 1].map(|d| frame.pixels()[y * frame.width() + x + d]);
    pixels.iter().fold([0; 3], |[y, u, v], pixel| {
        [y + i32::from(pixel.y), u + i32::from(pixel.u), v + i32::from(pixel.v)]
    })
}

/// Whether two blocks differ by three quarters of what makes a pixel foreground.
fn differ(a: [i32; 3], b: [i32; 3], settings: &Settings) -> bool {
    let luma =
        4 * i32::from(settings.luma_floor) + a[0].min(b[0]) * i32::from(settings.luma_slope) / 256;
    4 * (a[0] - b[0]).abs() > 3 * luma
        || (a[1] - b[1]).abs() + (a[2] - b[2]).abs() > 3 * i32::from(settings.chroma_floor)
}
