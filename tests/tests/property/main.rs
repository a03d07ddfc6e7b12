//! Seeded queries over seeded streams: every device gives what a naive batch evaluator gives.
//!
//! One campaign draws on the operators that have cores, and another adds those that have none.
//! Each also has queries that stop, and resume from their checkpoints on another device, and
//! queries that run on clusters of changing size.
//!
//! `SYMBIOTE_SEEDS=1000..3000` runs other seeds, and `--nocapture` shows what they reached. A case
//! that goes wrong is shrunk and printed, and its files are kept.

mod campaign;
mod compare;
mod coverage;
mod features;
mod files;
mod generate;
mod naive;
mod shrink;
mod sites;
mod sql;
mod tree;
mod trial;
mod value;
mod zone;

use std::ops::Range;

use coverage::Coverage;
use generate::Repertoire::{self, Cores, Software};
use symbiote::Device;
use symbiote_sim::{Simulator, Size};
use symbiote_tests::relay::Relay;
use symbiote_tests::workers::Workers;
use trial::Trial;

/// The chance of a gap and of a stall, in percent.
const DISTURBANCES: [(u8, u8); 3] = [(0, 0), (30, 30), (5, 70)];

#[test]
fn the_cpu_agrees_with_the_naive_evaluator() {
    let coverage = run(Cores, &[Device::cpu()], 0..600);
    coverage.assert_telling_cases();
    coverage.assert_a_few_cases_failed();
}

#[test]
fn the_small_fabric_agrees_with_the_naive_evaluator() {
    run(Cores, &fabrics(Size::Small), 0..248).assert_every_core_ran();
}

#[test]
fn the_tiny_fabric_agrees_on_every_overflow_path() {
    let coverage = run(Cores, &fabrics(Size::Tiny), 0..248);
    coverage.assert_every_core_ran();
    coverage.assert_every_overflow_path_was_taken();
}

#[test]
fn software_operators_agree_on_the_cpu() {
    let coverage = run(Software, &[Device::cpu()], 0..710);
    coverage.assert_telling_cases();
    coverage.assert_every_feature_gave_rows();
}

#[test]
fn software_operators_agree_around_the_small_fabric() {
    run(Software, &fabrics(Size::Small), 0..142).assert_cores_ran_beside_software();
}

#[test]
fn software_operators_agree_around_the_tiny_fabric() {
    run(Software, &fabrics(Size::Tiny), 142..284).assert_cores_ran_beside_software();
}

#[test]
fn cores_resume_on_any_device() {
    run_in_legs(Cores, 600..700).assert_every_core_ran();
}

#[test]
fn software_operators_resume_on_any_device() {
    run_in_legs(Software, 710..810).assert_cores_ran_beside_software();
}

#[test]
fn clusters_of_any_size_agree_and_resume_from_each_other() {
    on_workers(Cores, &[Device::cpu()], 0..80).assert_telling_cases();
    on_workers(Software, &[Device::cpu()], 0..160).assert_telling_cases();
}

#[test]
fn the_workers_of_a_cluster_may_each_have_another_device() {
    on_workers(Cores, &every_device(), 150..210).assert_every_core_ran();
}

fn on_workers(repertoire: Repertoire, devices: &[Device], seeds: Range<u64>) -> Coverage {
    let workers = |seed| Workers { devices, seed, stops: [0, 3][seed as usize % 2] };
    cover(repertoire, |seed| Trial::OnWorkers(workers(seed)), seeds)
}

fn every_device() -> [Device; 3] {
    let fabric = |size| symbiote_tests::device(size).shared_by(1);
    [fabric(Size::Small), fabric(Size::Tiny), Device::cpu()]
}

fn run(repertoire: Repertoire, devices: &[Device], seeds: Range<u64>) -> Coverage {
    cover(repertoire, |seed| campaign::unbroken(devices, seed), seeds)
}

fn run_in_legs(repertoire: Repertoire, seeds: Range<u64>) -> Coverage {
    let devices = &every_device();
    cover(repertoire, |seed| Trial::InLegs(Relay { devices, seed }), seeds)
}

fn cover<'a>(
    repertoire: Repertoire,
    trial: impl Fn(u64) -> Trial<'a>,
    seeds: Range<u64>,
) -> Coverage {
    let mut coverage = Coverage::default();
    campaign::run(repertoire, trial, seeds, |case, agreement| coverage.add(case, agreement));
    println!("{coverage:?}");
    coverage
}

/// A fabric for each pattern of gaps and stalls. A query has all of its memory.
fn fabrics(size: Size) -> [Device; DISTURBANCES.len()] {
    DISTURBANCES.map(|(gaps, stalls)| {
        let mut simulator = Simulator::new(size).expect("the size is built");
        simulator.disturb(1, gaps, stalls);
        Device::from_driver(Box::new(simulator)).expect("the fabric opens").shared_by(1)
    })
}
