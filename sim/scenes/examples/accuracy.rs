//! Scores the twin and the tracker on the synthetic scenes of a range of seeds.
//!
//! Fails if a precision or a recall is below its goal.

use std::error::Error;

use symbiote_scenes::{Scene, Score};
use symbiote_vision::Options;

const USAGE: &str = "usage: accuracy FIRST_SEED COUNT";

fn main() -> Result<(), Box<dyn Error>> {
    let numbers: Result<Vec<u32>, _> = std::env::args().skip(1).map(|text| text.parse()).collect();
    let Ok(&[first, count]) = numbers.as_deref() else { return Err(USAGE.into()) };
    let mut score = Score::default();
    for seed in (u64::from(first)..).take(count as usize) {
        let scene = Scene::new(seed);
        score.add(scene.truth(), &scene.watch(Options::default())?);
    }
    println!("{count} synthetic scenes from seed {first}, with no options, on the software twin");
    println!("{score}");
    if score.meets_goals() { Ok(()) } else { Err("a figure is below its goal".into()) }
}
