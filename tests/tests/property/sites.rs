//! A query that is cut into fragments, under random nodes and pins, gives the same answer.

use std::collections::BTreeSet;
use std::ops::Range;

use symbiote::Statistics;
use symbiote_model::Error;
use symbiote_sim::Size;
use symbiote_tests::sites::Sites;

use crate::generate::Repertoire;
use crate::naive::{Answer, Failure};
use crate::tree::Case;
use crate::trial::{Trial, may_stop_reading, same_counts};
use crate::{campaign, compare};

/// A part of the reason for each way in which the optimiser places an operator.
const REASONS: [&str; 6] =
    ["pinned", "the table that it joins", "by pane", "several sites", "goes with", "may give more"];

#[test]
fn fragments_of_cores_agree_with_the_naive_evaluator() {
    let seen = run(Repertoire::Cores, 0..300);
    assert!(seen.contains("by pane") && seen.contains("pinned"), "{seen:?}");
}

#[test]
fn fragments_of_software_operators_agree_with_the_naive_evaluator() {
    let seen = run(Repertoire::Software, 0..300);
    assert!(REASONS.iter().all(|it| *it == "by pane" || seen.contains(it)), "{seen:?}");
}

/// Gives the reasons that the cases with rows have had.
fn run(repertoire: Repertoire, seeds: Range<u64>) -> BTreeSet<&'static str> {
    let (fabric, mut seen) = (Sites::fabric(Size::Small), BTreeSet::new());
    let trial = |seed| Trial::OnSites(Sites { seed, fabric: (seed % 10 == 0).then_some(&fabric) });
    campaign::run(repertoire, trial, seeds, |_, agreement| {
        let reasons = REASONS.into_iter().filter(|reason| agreement.explained.contains(reason));
        seen.extend(reasons.filter(|_| !agreement.answer.rows.is_empty()));
    });
    seen
}

pub fn judge(
    sites: &Sites,
    case: &Case,
    script: &str,
    answer: &Answer,
    explained: &mut String,
) -> Result<Option<Statistics>, String> {
    let cut;
    (cut, *explained) = sites.scatter(script);
    let outcome = match (sites.run(&cut), answer.failure) {
        (Err(Error::Evaluation(_)), Failure::Optional | Failure::Certain) => return Ok(None),
        (Err(error), _) => return Err(format!("failed: {error}")),
        (Ok(_), Failure::Certain) => return Err("did not fail".into()),
        (Ok(outcome), _) => outcome,
    };
    compare::rows(&answer.rows, &outcome.rows, &case.query)?;
    if !case.query.has(may_stop_reading) {
        same_counts(case, answer, |name| outcome.sources.get(name).map(|it| (it.rows, it.late)))?;
    }
    match cut.links.iter().find(|link| outcome.sources[&link.table.name].late > 0) {
        Some(link) => Err(format!("link {} has late rows", link.id)),
        None => Ok(None),
    }
}
