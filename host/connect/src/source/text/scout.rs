//! Looks ahead in a file for a value that settles how an earlier one is meant.
//!
//! It starts at the row in doubt and reads in order, so what it finds does not depend on batches
//! or threads.

use std::ops::ControlFlow::{Break, Continue};

use symbiote_model::{RowBatch, RowWriter, Schema};

use crate::source::decoder::{Decoder, Doubt};
use crate::source::feed::Feed;
use crate::source::value::Ground;

/// How far it looks if there is something to presume. Otherwise it goes on to the end.
const HORIZON_BYTES: u64 = 1 << 20;

/// Gives the column a convention, if the input allows, and says whether it has one now.
#[cold]
pub fn settle<D: Decoder>(doubt: Doubt, decoder: &mut D, feed: &Feed) -> bool {
    if feed.is_unicode() {
        decoder.columns().state_utf8();
    }
    settle_by(doubt, decoder, |scout, row| {
        if let Some(fork) = feed.fork() {
            explore(doubt, scout, fork, row);
        }
    })
}

/// The same, where `explore` shows the later records to a scout, with a row that keeps nothing.
#[cold]
pub fn settle_by<D: Decoder>(
    doubt: Doubt,
    decoder: &mut D,
    explore: impl FnOnce(&mut D, &mut RowWriter<'_>),
) -> bool {
    if decoder.columns().convention(doubt.column).is_some() {
        return true;
    }
    let mut scout = decoder.clone();
    scout.columns().is_scouting = true;
    scout.columns().targets.iter_mut().for_each(|target| target.position = None);
    explore(&mut scout, &mut RowBatch::new(&Schema::new([])).push());
    let (convention, ground) = match scout.columns().convention(doubt.column) {
        Some(shown) => (Some(shown), Ground::Shown),
        None => (scout.columns().presumption(doubt), Ground::Presumed),
    };
    convention.inspect(|&it| decoder.columns().believe(doubt.column, it, ground)).is_some()
}

fn explore(doubt: Doubt, scout: &mut impl Decoder, mut feed: Feed, row: &mut RowWriter<'_>) {
    let horizon = feed.offset() + HORIZON_BYTES;
    // What cannot be read here is left to the reader, which reports it in its place.
    let _ = feed.skim(|offset, window| {
        let columns = scout.columns();
        let has_enough = columns.convention(doubt.column).is_some()
            || offset > horizon && columns.presumption(doubt).is_some();
        if has_enough { Break(()) } else { Continue(scout.decode(window, row)) }
    });
}
