//! Tells a ghost from a vehicle that stands: both differ from the background, but only the
//! vehicle has an outline in the frame itself.

use crate::blobs::Blob;
use crate::bounds::{Point, norm};
use crate::{Frame, Settings};

/// The pixels beyond a blob's ends in which its outline may lie.
const MARGIN: f64 = 5.0;
/// Where lines are drawn through a blob, in its widths from its centre.
const LINES: [f64; 5] = [-0.3, -0.15, 0.0, 0.15, 0.3];

/// Whether most lines through the blob cross an edge. They run along the road, as its own edges
/// and painted lines do, or both ways if its heading is not known.
pub(crate) fn has_outline(
    frame: &Frame,
    blob: &Blob,
    road: Option<Point>,
    settings: &Settings,
) -> bool {
    let last = [frame.width(), frame.height()].map(|side| side as f64 - 1.0);
    let is_outlined = |heading: Point| {
        let [cos, sin] = heading.map(|part| part / norm(heading));
        let ([x, y], width) = (blob.bounds.centre(), blob.bounds.shape(blob.area, heading).width);
        let reach =
            (cos.abs() * blob.bounds.side(0) + sin.abs() * blob.bounds.side(1)) / 2.0 + MARGIN;
        let crosses = |line: &&f64| {
            let (x, y) = (x - 0.5 - sin * width * **line, y - 0.5 + cos * width * **line);
            let places = (-reach as i32..=reach as i32)
                .map(f64::from)
                .map(|by| [x + cos * by, y + sin * by]);
            let inside =
                places.filter(|at| (0..2).all(|axis| (0.0..last[axis]).contains(&at[axis])));
            let colours: Vec<_> =
                inside.map(|[x, y]| block(frame, x as usize, y as usize)).collect();
            colours.windows(5).any(|run| differ(run[0], run[4], settings))
        };
        2 * LINES.iter().filter(crosses).count() > LINES.len()
    };
    let fills = |axis| blob.bounds.side(axis) >= last[axis];
    fills(0)
        || fills(1)
        || match road.filter(|&heading| norm(heading) > 0.0) {
            Some(heading) => is_outlined(heading),
            None => is_outlined([1.0, 0.0]) && is_outlined([0.0, 1.0]),
        }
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
