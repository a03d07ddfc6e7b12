//! Makes a case smaller for as long as it still goes wrong.

use std::time::{Duration, Instant};

use crate::tree::{Case, Operator, Relation};

const PATIENCE: Duration = Duration::from_secs(20);

pub fn shrink(mut case: Case, mut goes_wrong: impl FnMut(&Case) -> bool) -> Case {
    let deadline = Instant::now() + PATIENCE;
    let mut goes_wrong = |case: &Case| Instant::now() < deadline && goes_wrong(case);
    for table in 0..case.tables.len() {
        for file in 0..case.tables[table].files.len() {
            drop_rows(&mut case, [table, file], &mut goes_wrong);
        }
    }
    loop {
        let queries = case.query.inputs.iter().cloned().chain(simpler(&case.query));
        let mut cases = queries.map(|query| Case { tables: case.tables.clone(), query });
        let Some(smaller) = cases.find(&mut goes_wrong) else { return case };
        case = smaller;
    }
}

fn drop_rows(
    case: &mut Case,
    [table, file]: [usize; 2],
    goes_wrong: &mut impl FnMut(&Case) -> bool,
) {
    let mut run = case.tables[table].files[file].len();
    while run > 0 {
        for start in (0..case.tables[table].files[file].len()).step_by(run).rev() {
            let mut smaller = case.clone();
            let rows = &mut smaller.tables[table].files[file];
            rows.drain(start..rows.len().min(start + run));
            if goes_wrong(&smaller) {
                *case = smaller;
            }
        }
        run /= 2;
    }
}

/// Each relation with the same columns that lacks one conjunct, filter or sort.
fn simpler(relation: &Relation) -> Vec<Relation> {
    let mut found = Vec::new();
    if matches!(relation.operator, Operator::Filter(_) | Operator::Bsort { .. }) {
        found.push(relation.inputs[0].clone());
    }
    for dropped in 0.. {
        let mut copy = relation.clone();
        let conjuncts = match &mut copy.operator {
            Operator::Filter(conjuncts) if conjuncts.len() > 1 => conjuncts,
            Operator::Join(join) => &mut join.conjuncts,
            Operator::Subquery(subquery) => &mut subquery.conjuncts,
            Operator::Aggregate(aggregate) if aggregate.having.is_empty() => &mut aggregate.filter,
            Operator::Aggregate(aggregate) => &mut aggregate.having,
            _ => break,
        };
        if dropped == conjuncts.len() {
            break;
        }
        conjuncts.remove(dropped);
        found.push(copy);
    }
    for (index, input) in relation.inputs.iter().enumerate() {
        found.extend(simpler(input).into_iter().map(|input| {
            let mut copy = relation.clone();
            copy.inputs[index] = input;
            copy
        }));
    }
    found
}
