//! The bounded sort.

use rand::Rng;
use symbiote_model::Watermark;
use symbiote_model::plan::{BoundedSort, Op};
use symbiote_operators::SortSlots;

use crate::harness::*;

fn reference(rows: Vec<Values>, key: usize, slack: usize) -> Vec<Values> {
    let (mut held, mut released) = (Vec::new(), Vec::new());
    for row in rows {
        held.push(row);
        held.sort_by(|a, b| order(&a[key], &b[key]));
        if held.len() > slack {
            released.push(held.remove(0));
        }
    }
    [released, held].concat()
}

#[test]
fn each_arrival_releases_the_least_and_the_earliest_of_equals() {
    for key in [TIME, INT, TEXT, DOUBLE, WIDE] {
        for slack in [0, 1, 2, 16, 200, usize::MAX] {
            let rng = &mut seeded((key ^ slack) as u64);
            let steps = stream(rng, 0, 300);
            let time = rng.random_bool(0.8).then_some(TIME);
            let mut sort = build(Op::BoundedSort(BoundedSort { key, slack, time }), schema());
            let expected = reference(rows_of(&steps, 0), key, slack);
            assert_eq!(Reader::new(time).run(&mut *sort, &steps), expected, "{key} {slack}");
        }
    }
}

#[test]
fn slots_hold_the_watermark_at_their_earliest_time() {
    let plan = BoundedSort { key: INT, slack: 2, time: Some(TIME) };
    let mut slots = SortSlots::new(&plan, &schema(), BATCH_ROWS);
    let (rows, out) = ([row_at(20, 0), row_at(10, 1)], &mut Reader::new(Some(TIME)));
    let input = batch(&schema(), &rows);
    slots.put(7, input.row(0));
    slots.put(3, input.row(1));
    slots.watermark(Watermark::at(30), out).unwrap();
    assert_eq!(out.watermark, Watermark::at(10));

    slots.release(3, out).unwrap();
    slots.settle(out).unwrap();
    assert_eq!((out.rows.len(), out.watermark), (1, Watermark::at(20)));

    slots.watermark(Watermark::END, out).unwrap();
    assert_eq!(out.watermark, Watermark::at(20));
    slots.release(7, out).unwrap();
    slots.settle(out).unwrap();
    assert_eq!(out.rows, [rows[1].clone(), rows[0].clone()]);
    assert_eq!(out.watermark, Watermark::END);
}
