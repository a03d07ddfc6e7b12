//! A query that is cut into fragments, under random nodes and pins, gives the same answer.

use std::collections::BTreeSet;

use symbiote::Statistics;
use symbiote_model::Error;
use symbiote_sim::Size;
use symbiote_tests::sites::Sites;

use crate::generate::Repertoire;
use crate::naive::{Answer, Failure};
use crate::tree::Case;
use crate::trial::{Trial, may_stop_reading, same_counts};
use crate::{campaign, compare};

/// A part of the reason for each way in which the optimiser places a whole operator.
const REASONS: [&str; 5] =
    ["pinned", "the table that it joins", "several sites", "goes with", "may give more"];

#[test]
fn fragments_agree_with_the_naive_evaluator() {
    let (fabric, mut seen) = (Sites::fabric(Size::Small), BTreeSet::new());
    let trial = |seed| Trial::OnSites(Sites { seed, fabric: (seed % 10 == 0).then_some(&fabric) });
    for (repertoire, seeds) in [(Repertoire::Cores, 0..20), (Repertoire::Software, 0..70)] {
        campaign::run(repertoire, trial, seeds, |_, agreement| {
            let reasons = REASONS.into_iter().filter(|it| agreement.explained.contains(it));
            seen.extend(reasons.filter(|_| !agreement.answer.rows.is_empty()));
        });
    }
    assert!(campaign::chosen_seeds().is_some() || seen == REASONS.into(), "{seen:?}");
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
