//! Runs a range of seeds, and reports those that go wrong.

use std::ops::Range;

use symbiote::Device;

use crate::generate::{self, Repertoire};
use crate::shrink;
use crate::tree::Case;
use crate::trial::{Agreement, Trial};

const BATCH_ROWS: [usize; 4] = [1, 7, 97, 4096];
const THREADS: [usize; 5] = [1, 2, 1, 3, 1];
const MOST_REPORTS: usize = 3;

/// The seeds that `SYMBIOTE_SEEDS` names, if it is set.
pub fn chosen_seeds() -> Option<Range<u64>> {
    let text = std::env::var("SYMBIOTE_SEEDS").ok()?;
    let seeds = text.split_once("..").and_then(|(a, b)| Some(a.parse().ok()?..b.parse().ok()?));
    Some(seeds.unwrap_or_else(|| panic!("SYMBIOTE_SEEDS is {text:?}: write a range, as in 17..18")))
}

/// One run, on the device that a seed picks.
pub fn unbroken(devices: &[Device], seed: u64) -> Trial<'_> {
    Trial::Unbroken {
        device: &devices[seed as usize / BATCH_ROWS.len() % devices.len()],
        batch_rows: BATCH_ROWS[seed as usize % BATCH_ROWS.len()],
        threads: THREADS[seed as usize % THREADS.len()],
    }
}

/// Runs the case of each seed in that seed's trial, and panics if any goes wrong.
pub fn run<'a>(
    repertoire: Repertoire,
    trial: impl Fn(u64) -> Trial<'a>,
    usual_seeds: Range<u64>,
    mut tally: impl FnMut(&Case, &Agreement),
) {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let mut reports = Vec::new();
    for seed in chosen_seeds().unwrap_or(usual_seeds) {
        let (trial, case) = (trial(seed), generate::case(repertoire, seed));
        match trial.run(&case, folder.path()) {
            Ok(agreement) => tally(&case, &agreement),
            Err(story) => reports.push(report(seed, &trial, case, story)),
        }
        if reports.len() == MOST_REPORTS {
            break;
        }
    }
    assert!(reports.is_empty(), "\n{}", reports.join("\n\n"));
}

/// Tells of the smallest form of a case that goes wrong, and keeps the files of both forms.
fn report(seed: u64, trial: &Trial, case: Case, story: String) -> String {
    let folder = tempfile::Builder::new().prefix(&format!("symbiote-seed-{seed}-")).tempdir();
    let whole = folder.expect("there is a temporary folder").keep();
    let shrunk = whole.join("shrunk");
    std::fs::create_dir(&shrunk).expect("the folder is writable");
    let story = match trial.run(&case, &whole) {
        Ok(_) => format!("It went wrong only once, so earlier seeds play a part.\n{story}"),
        Err(story) => {
            let case = shrink::shrink(case, |case| trial.run(case, &shrunk).is_err());
            trial.run(&case, &shrunk).err().unwrap_or(story)
        }
    };
    format!(
        "SYMBIOTE_SEEDS={seed}..{} goes wrong {trial}. Its files are in {}.\n{story}",
        seed + 1,
        whole.display(),
    )
}
