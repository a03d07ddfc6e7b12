//! Connected regions of a mask.

use crate::Region;

/// The 8-connected regions of at least eight pixels.
pub fn regions(mask: &[bool], width: usize) -> Vec<Region> {
    let (mut unseen, height, mut found) = (mask.to_vec(), mask.len() / width, Vec::new());
    for start in 0..mask.len() {
        if !std::mem::take(&mut unseen[start]) {
            continue;
        }
        let mut region = Region { left: u8::MAX, top: u8::MAX, ..Region::default() };
        let mut stack = vec![(start % width, start / width)];
        while let Some((x, y)) = stack.pop() {
            (region.left, region.right) = (region.left.min(x as u8), region.right.max(x as u8));
            (region.top, region.bottom) = (region.top.min(y as u8), region.bottom.max(y as u8));
            region.area += 1;
            for y in y.saturating_sub(1)..height.min(y + 2) {
                for x in x.saturating_sub(1)..width.min(x + 2) {
                    if std::mem::take(&mut unseen[y * width + x]) {
                        stack.push((x, y));
                    }
                }
            }
        }
        found.extend((region.area >= 8).then_some(region));
    }
    found
}
