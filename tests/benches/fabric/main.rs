//! The fabric's rates and latencies in simulated cycles, each against its target.
//!
//! Cycles do not depend on the machine, so a missed target fails the run. An argument picks the
//! size: `small`, or `large` with that feature.

mod latency;
mod rates;
mod shedding;
mod workload;

use std::process::ExitCode;

use symbiote_abi::Size;

/// The share of rows that the host may have done a core's work for, in percent.
const MOST_SPILLED: f64 = 5.0;

struct Figure {
    what: String,
    value: f64,
    unit: &'static str,
    target: Target,
    spilled_percent: f64,
}

#[derive(Clone, Copy)]
enum Target {
    AtLeast(f64),
    AtMost(f64),
}

fn main() -> ExitCode {
    let size = if std::env::args().any(|it| it == "large") { Size::Large } else { Size::Small };
    println!("The {} fabric, in simulated cycles.\n", size.name());
    println!("| What | Simulated | Target | Spilled | |\n|---|---|---|---|---|");
    let mut all_met = true;
    let mut report = |Figure { what, value, unit, target, spilled_percent }| {
        let (is_reached, target) = match target {
            Target::AtLeast(least) => (value >= least, format!("≥ {least}")),
            Target::AtMost(most) => (value <= most, format!("≤ {most}")),
        };
        let is_met = is_reached && spilled_percent <= MOST_SPILLED;
        let digits = if unit == "cycles" { 0 } else { 3 - value.log10().max(0.0) as usize };
        let verdict = if is_met { "met" } else { "MISSED" };
        println!(
            "| {what} | {value:.digits$} {unit} | {target} | {spilled_percent:.1}% | {verdict} |"
        );
        all_met &= is_met;
    };
    rates::measure(size, &mut report);
    shedding::measure(size, &mut report);
    latency::measure(size, &mut report);
    if all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
