//! Writes a synthetic scene as PREFIX.y4m, with its truth in PREFIX.vehicles.csv and .events.csv.

use std::error::Error;
use std::fs::File;
use std::io::BufWriter;

use symbiote_scenes::Scene;

const USAGE: &str =
    "usage: scene SEED PREFIX [SECONDS of traffic with no jam or crash, up to 3600]";

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [seed, prefix, rest @ ..] = arguments.as_slice() else { return Err(USAGE.into()) };
    let seed = seed.parse().map_err(|_| USAGE)?;
    let scene = match rest.first().map(|seconds| seconds.parse()) {
        None => Scene::new(seed),
        Some(Ok(seconds @ 0.0..=3600.0)) => Scene::flowing(seed, seconds),
        Some(_) => return Err(USAGE.into()),
    };
    let create = |ending: &str| {
        let path = format!("{prefix}.{ending}");
        File::create(&path).map(BufWriter::new).map_err(|error| format!("{path}: {error}"))
    };
    scene.write_y4m(create("y4m")?)?;
    scene.truth().write_vehicles(create("vehicles.csv")?)?;
    Ok(scene.truth().write_events(create("events.csv")?)?)
}
