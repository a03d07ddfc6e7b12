//! The windows that hold each row.

use super::Row;
use crate::tree::{Shape, Windows};
use crate::value::{DAY, Value};
use crate::zone::midnight;

pub fn rows(windows: &Windows, rows: &[Row]) -> Vec<Row> {
    let rows = rows.iter().zip(edges(windows, rows));
    rows.flat_map(|(row, windows)| windows.into_iter().map(|edges| row.with(edges))).collect()
}

/// For each row, the `window_start`, `window_end` and `window_time` of each window, earliest first.
pub fn edges(windows: &Windows, rows: &[Row]) -> Vec<Vec<Vec<Value>>> {
    let time_of = |row: &Row| row.values[windows.time].time();
    let of_row = |row: &Row| {
        let time = time_of(row);
        let candidates = match windows.shape {
            Shape::Fixed { slide, size } => around(time, slide, size),
            Shape::LocalDays { slide, size } => {
                let days = around(time.div_euclid(DAY), slide / DAY, size / DAY);
                days.into_iter().map(|edges| edges.map(midnight)).collect()
            }
            Shape::Sessions { gap, ref keys } => {
                let is_fellow = |it: &&Row| keys.iter().all(|&k| it.values[k] == row.values[k]);
                sessions(rows.iter().filter(is_fellow).map(time_of).collect(), gap)
            }
        };
        let holding = candidates.into_iter().filter(|&[start, end]| (start..end).contains(&time));
        holding.map(|[start, end]| [start, end, end - 1].map(Value::Timestamp).to_vec()).collect()
    };
    rows.iter().map(of_row).collect()
}

/// The aligned windows that hold a time, and a few beside them.
fn around(time: i128, slide: i128, size: i128) -> Vec<[i128; 2]> {
    let slides = (time - size).div_euclid(slide)..=time.div_euclid(slide) + 1;
    slides.map(|slides| [slides * slide, slides * slide + size]).collect()
}

fn sessions(mut times: Vec<i128>, gap: i128) -> Vec<[i128; 2]> {
    times.sort_unstable();
    times.chunk_by(|a, b| b - a <= gap).map(|run| [run[0], run[run.len() - 1] + gap]).collect()
}
