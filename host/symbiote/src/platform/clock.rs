//! The clock of modelled times, which comes from the report of a board's build.

use serde::{Deserialize, Serialize};

/// A committed report: its path, and its text.
pub struct Report(&'static str, &'static str);

macro_rules! report {
    ($path:literal) => {
        Report($path, include_str!(concat!("../../../../", $path)))
    };
}

pub const ECPIX5: Report = report!("bitstreams/ecpix5/report.json");
pub const ACORN: Report = report!("bitstreams/acorn/report.json");

#[derive(Deserialize)]
struct Findings {
    clock_mhz: u64,
    #[serde(default)]
    clock_is_assumed: bool,
    /// Of the fabric alone.
    verilog_sha256: String,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Clock {
    pub clock_hz: u64,
    /// Whether the clock is a guess, and not one for which this fabric was placed and routed.
    pub clock_is_assumed: bool,
    pub clock_report: &'static str,
    /// Whether that report is of other Verilog than was simulated.
    pub clock_report_is_stale: bool,
}

impl Report {
    /// The clock for a board, or for the simulated fabric whose Verilog has this digest.
    pub fn clock(&self, verilog_sha256: Option<&str>) -> Clock {
        let findings: Findings = serde_json::from_str(self.1).expect("a test reads each report");
        let is_stale = verilog_sha256.is_some_and(|digest| findings.verilog_sha256 != digest);
        Clock {
            clock_hz: findings.clock_mhz * 1_000_000,
            clock_is_assumed: findings.clock_is_assumed || is_stale,
            clock_report: self.0,
            clock_report_is_stale: is_stale,
        }
    }
}

impl Clock {
    pub fn warning(&self) -> Option<String> {
        self.clock_report_is_stale.then(|| {
            format!(
                "the fabric's Verilog has changed since {} was written, so its clock is assumed\n  \
                 help: build that board's design again, and then Symbiote",
                self.clock_report
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_report_of_other_verilog_gives_an_assumed_clock_and_a_warning() {
        let report = Report("r.json", r#"{"clock_mhz": 80, "verilog_sha256": "abc"}"#);
        let (current, stale) = (report.clock(Some("abc")), report.clock(Some("abd")));
        assert_eq!((current.clock_hz, current.clock_is_assumed), (80_000_000, false));
        assert_eq!((stale.clock_hz, stale.clock_is_assumed), (80_000_000, true));
        assert_eq!(current.warning(), None);
        assert!(stale.warning().unwrap().contains("changed since r.json"));
    }

    #[test]
    fn of_the_committed_reports_only_the_acorns_clock_is_assumed() {
        let is_assumed = |report: Report| {
            let findings: Findings = serde_json::from_str(report.1).unwrap();
            report.clock(Some(&findings.verilog_sha256)).clock_is_assumed
        };
        assert_eq!([ECPIX5, ACORN].map(is_assumed), [false, true]);
    }
}
