//! Gives the rows of several senders in order of a time, by which each has sorted its own.

use std::sync::Arc;

use symbiote_model::{RowBatch, Watermark};

use super::Queue;

/// Up to so many `rows` before which no sender can still give any. None will be before the `floor`.
pub fn next(
    queues: &mut [Queue],
    time: usize,
    floor: Watermark,
    rows: usize,
) -> Option<Arc<RowBatch>> {
    let mut merged: Option<RowBatch> = None;
    while merged.as_ref().is_none_or(|merged| !merged.is_full(rows))
        && let Some((sender, bound)) = earliest(queues, time, floor)
    {
        let queue = &mut queues[sender];
        let batch = queue.first()?.clone();
        let last = batch.row(batch.len() - 1).int(time);
        // A batch that may go whole is not copied, so what has been gathered goes before it.
        if queue.merged == 0 && last <= bound {
            if merged.is_some() {
                break;
            }
            queue.last_merged = Some(last);
            return queue.pop();
        }
        let room = rows - merged.as_ref().map_or(0, RowBatch::len);
        let times = batch.cells(time, queue.merged..batch.len()).take(room);
        let run = queue.merged..queue.merged + times.take_while(|&it| it as i64 <= bound).count();
        (queue.merged, queue.last_merged) = (run.end, Some(batch.row(run.end - 1).int(time)));
        if run.end == batch.len() {
            queue.pop();
        }
        let merged = merged.get_or_insert_with(|| RowBatch::new(batch.schema()));
        run.for_each(|row| merged.push_row(batch.row(row)));
    }
    merged.map(Arc::new)
}

/// The sender whose next row may go, if any's may, and the time up to which its rows may.
fn earliest(queues: &[Queue], time: usize, floor: Watermark) -> Option<(usize, i64)> {
    let head = |queue: &Queue| Some(queue.first()?.row(queue.merged).int(time));
    let heads = queues.iter().enumerate().filter_map(|(sender, it)| Some((head(it)?, sender)));
    let (least, sender) = heads.min()?;
    let others = queues.iter().enumerate().filter(|&(other, _)| other != sender);
    let soonest = |queue: &Queue| head(queue).or(queue.last_merged.max(Some(floor.time())));
    let bound = others.filter_map(|(_, queue)| soonest(queue)).min().unwrap_or(i64::MAX);
    (least <= bound).then_some((sender, bound))
}
