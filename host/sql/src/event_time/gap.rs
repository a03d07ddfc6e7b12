//! How far apart two event times of one row can be. The joins below must have their bounds.

use symbiote_model::Interval;

use crate::relation::{Band, Grouped, Join, Pairing, Relation, Source, Windowed, Windowing};

impl Relation {
    /// The least that event time `x` less event time `y` can be.
    pub fn least_gap(&self, x: usize, y: usize) -> i128 {
        let [(x, x_offset), (y, y_offset)] =
            [x, y].map(|field| self.time_column(field).expect("it is an event time"));
        x_offset - y_offset + self.source.least_gap(x, y)
    }
}

impl Source {
    /// As [`Relation::least_gap`], of its columns.
    pub fn least_gap(&self, x: usize, y: usize) -> i128 {
        match self {
            _ if x == y => 0,
            Self::Join(join) => join.least_gap(x, y),
            Self::Windows(windowed) => windowed.least_gap(x, y),
            Self::Aggregate(windowed, grouped) => windowed.least_gap_in_groups(grouped, x, y),
            _ => self.inputs().iter().map(|input| input.least_gap(x, y)).min().unwrap_or(0),
        }
    }
}

impl Windowed {
    /// The least and the most that a window lasts. Sessions have only one event time, and so no gap.
    pub fn lengths(&self) -> [i128; 2] {
        match self.windowing {
            Windowing::Fixed(window) => window.lengths(),
            _ => [1; 2],
        }
    }

    /// The gap between two different columns, of which either may be an edge of the row's window.
    fn least_gap(&self, x: usize, y: usize) -> i128 {
        let (start, [shortest, longest]) = (self.input.fields.len(), self.lengths());
        if x.min(y) >= start {
            return if x > y { shortest } else { -longest };
        }
        // A field of the input, and the least and the most by which a column exceeds it.
        let anchor = |column: usize| match column.checked_sub(start) {
            None => (column, 0, 0),
            Some(0) => (self.time, 1 - longest, 0),
            Some(_) => (self.time, 1, longest),
        };
        let ((x, least, _), (y, _, most)) = (anchor(x), anchor(y));
        least + self.input.least_gap(x, y) - most
    }

    fn least_gap_in_groups(&self, grouped: &Grouped, x: usize, y: usize) -> i128 {
        if x.max(y) <= 1 {
            let [shortest, longest] = self.lengths();
            return if x > y { shortest } else { -longest };
        }
        // Only the keys of instants are event times.
        let anchor = |column: usize| match column {
            0 | 1 => (self.time, column as i128),
            _ => (grouped.keys[column - 2], 0),
        };
        let ((x, x_offset), (y, y_offset)) = (anchor(x), anchor(y));
        x_offset + self.input.least_gap(x, y) - y_offset
    }
}

impl Join {
    fn least_gap(&self, x: usize, y: usize) -> i128 {
        let ((x_side, x), (y_side, y)) = (self.locate(x), self.locate(y));
        let (Pairing::Within(band), true) = (self.pairing, x_side != y_side) else {
            return self.inputs[x_side].least_gap(x, y);
        };
        let across = [-i128::from(band.upper.0), band.lower.0.into()][x_side];
        self.inputs[x_side].least_gap(x, band.time[x_side])
            + across
            + self.inputs[y_side].least_gap(band.time[y_side], y)
    }

    /// What to add to the inputs' watermarks, which speak for the joined times, so that the
    /// result's speaks for the column that its reader waits on.
    pub fn watermark_shift(&self, band: Band, awaited: Option<usize>) -> [Interval; 2] {
        let (side, field) = awaited.map_or((0, band.time[0]), |column| self.locate(column));
        let gap = self.inputs[side].least_gap(field, band.time[side]);
        let shifts = [[0, -band.upper.0], [band.lower.0, 0]][side];
        shifts.map(|shift| Interval::saturating(i128::from(shift) + gap))
    }
}
