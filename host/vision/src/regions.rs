//! Connected regions of a mask, found in one pass as the vision core's labeller finds them.
//!
//! A *span* is a stretch of columns in each of which this row or the one above is set, so all its
//! pixels are connected. Pieces cannot cross, so the runs of the row above nest like brackets: a
//! run that is not the first of its piece belongs to the innermost piece that is still open.

use symbiote_vision_abi::MIN_AREA;

use crate::Region;

/// The 8-connected regions of at least [`MIN_AREA`] pixels, in raster order of their last pixels.
///
/// The mask is that of a [`Frame`](crate::Frame), and so within its limits.
pub fn regions(mask: &[bool], width: usize) -> Vec<Region> {
    let blank = vec![false; width];
    let mut labeller = Labeller::new(width);
    let rows_above = [&blank[..]].into_iter().chain(mask.chunks(width));
    let rows = mask.chunks(width).chain([&blank[..]]);
    for (y, (above, here)) in rows_above.zip(rows).enumerate() {
        labeller.scan(y as u8, above, here);
    }
    labeller.found
}

/// All that is known to be connected so far.
#[derive(Clone, Copy)]
struct Piece {
    patch: Region,
    /// The columns at which its first and last runs in this row start.
    runs: Option<(usize, usize)>,
    /// How many of its parts in the rows above have a run that is still to come.
    open: usize,
}

/// What is noted of a run, at its first column.
#[derive(Clone, Copy, Default)]
struct Note {
    /// The first run of a piece has its box and area.
    patch: Option<Region>,
    is_last: bool,
}

struct Labeller {
    notes_above: Vec<Note>,
    notes: Vec<Note>,
    /// The pieces that wait for a run further along the row.
    stack: Vec<Piece>,
    found: Vec<Region>,
}

impl Labeller {
    fn new(width: usize) -> Self {
        let notes = vec![Note::default(); width];
        Self { notes_above: notes.clone(), notes, stack: Vec::new(), found: Vec::new() }
    }

    fn scan(&mut self, y: u8, above: &[bool], here: &[bool]) {
        std::mem::swap(&mut self.notes, &mut self.notes_above);
        let starts_run = |row: &[bool], x: usize| row[x] && (x == 0 || !row[x - 1]);
        let mut span = None;
        for x in 0..here.len() {
            if !above[x] && !here[x] {
                span.take().into_iter().for_each(|piece| self.end_span(piece, y));
                continue;
            }
            let patch = Region { left: x as u8, top: y, ..Region::default() };
            let piece = span.get_or_insert(Piece { patch, runs: None, open: 0 });
            piece.patch.right = piece.patch.right.max(x as u8);
            piece.patch.area += u16::from(here[x]);
            if starts_run(here, x) {
                self.notes[x] = Note::default();
                piece.runs = Some((piece.runs.map_or(x, |(first, _)| first), x));
            }
            if starts_run(above, x) {
                self.touch(piece, self.notes_above[x]);
            }
        }
        span.into_iter().for_each(|piece| self.end_span(piece, y));
    }

    /// Makes a run of the row above, and all that it is connected to, part of a piece.
    fn touch(&mut self, piece: &mut Piece, run: Note) {
        match run.patch {
            Some(patch) => piece.absorb(Piece { patch, runs: None, open: 1 }),
            None if piece.open == 0 => {
                piece.absorb(self.stack.pop().expect("the piece's first run has opened it"));
            }
            None => {}
        }
        piece.open -= usize::from(run.is_last);
    }

    fn end_span(&mut self, piece: Piece, y: u8) {
        if piece.open > 0 {
            self.stack.push(piece);
        } else if let Some((first, last)) = piece.runs {
            self.notes[first].patch = Some(piece.patch);
            self.notes[last].is_last = true;
        } else if piece.patch.area >= MIN_AREA {
            self.found.push(Region { bottom: y - 1, ..piece.patch });
        }
    }
}

impl Piece {
    /// Takes in a piece whose runs lie to the left of its own.
    fn absorb(&mut self, earlier: Self) {
        let (patch, other) = (&mut self.patch, earlier.patch);
        (patch.left, patch.top) = (patch.left.min(other.left), patch.top.min(other.top));
        (patch.right, patch.area) = (patch.right.max(other.right), patch.area + other.area);
        self.runs = match (earlier.runs, self.runs) {
            (Some((first, _)), Some((_, last))) => Some((first, last)),
            (earlier, later) => earlier.or(later),
        };
        self.open += earlier.open;
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;
    use symbiote_vision_abi::MAX_REGIONS;

    use super::*;

    fn flood_fill(mask: &[bool], width: usize) -> Vec<Region> {
        let (mut unseen, height, mut found) = (mask.to_vec(), mask.len() / width, Vec::new());
        for last in (0..mask.len()).rev() {
            let mut region = Region { left: u8::MAX, top: u8::MAX, ..Region::default() };
            let mut pending = vec![(last % width, last / width)];
            while let Some((x, y)) = pending.pop() {
                if x >= width || y >= height || !std::mem::take(&mut unseen[y * width + x]) {
                    continue;
                }
                (region.left, region.right) = (region.left.min(x as u8), region.right.max(x as u8));
                (region.top, region.bottom) = (region.top.min(y as u8), region.bottom.max(y as u8));
                region.area += 1;
                let near = |at: usize| at.saturating_sub(1)..=at + 1;
                pending.extend(near(x).flat_map(|x| near(y).map(move |y| (x, y))));
            }
            found.extend((region.area >= MIN_AREA).then_some(region));
        }
        found.reverse();
        found
    }

    #[test]
    fn every_mask_of_four_by_four_agrees_with_a_flood_fill() {
        for bits in 0..=u16::MAX {
            let mask: Vec<_> = (0..16).map(|at| bits >> at & 1 == 1).collect();
            assert_eq!(regions(&mask, 4), flood_fill(&mask, 4), "{bits:#06x}");
        }
    }

    #[test]
    fn random_masks_of_every_density_agree_with_a_flood_fill() {
        let mut random = ChaCha8Rng::seed_from_u64(8);
        for percent in 0..=100 {
            let (width, height) = (random.random_range(1..=192), random.random_range(1..=128));
            let pixels = (0..width * height).map(|_| random.random_ratio(percent, 100));
            let mask: Vec<_> = pixels.collect();
            assert_eq!(regions(&mask, width), flood_fill(&mask, width), "at {percent}%");
        }
    }

    #[test]
    fn the_densest_tiling_has_fewer_regions_than_the_core_has_room_for() {
        let tiles = (0..192 * 128).map(|at| at % 192 % 3 < 2 && at / 192 % 5 < 4);
        let count = regions(&tiles.collect::<Vec<_>>(), 192).len();
        assert!(count == 64 * 25 && count <= MAX_REGIONS, "{count}");
    }
}
