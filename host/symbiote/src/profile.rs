//! Hardware against software, for one query.
//!
//! Each side takes two trials: the whole input at full speed, and a course of paced rows and of
//! batches of each size. The device takes each first in Verilator, which records the fabric's
//! answers, and then against that recording, so that the host's times are undisturbed.

mod agreement;
mod bounds;
mod course;
mod driver;
mod figure;
mod findings;
mod html;
mod modelled;
mod options;
mod report;
mod service;
mod shares;
mod spending;
mod stopwatch;
mod timeline;
mod trial;

pub(crate) use bounds::Bounds;
pub use options::ProfileOptions;

use symbiote_engine::Samples;
use symbiote_model::Table;
use symbiote_model::plan::Plan;

use crate::advice::Advice;
use crate::platform::Platform;
use crate::query::{can_be_reread, fitted};
use crate::{Device, Error, ErrorKind, Offload, Query, Result};
use course::Course;
use findings::{Findings, Side};
use service::Service;
use trial::{Bench, Fabric};

/// How a query fares on the CPU and on a device. [`Query::profile`] takes one.
///
/// It displays as a table. Every figure is labelled *measured* (this machine's wall clock),
/// *simulated* (counted in Verilator) or *modelled* (cycles at a named clock, plus a named link,
/// plus the measured work of the host).
#[derive(Clone, Debug)]
pub struct Profile {
    findings: Findings,
    warnings: Vec<String>,
}

/// What is profiled.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub plan: &'a Plan,
    /// Without these, each run reads the plan's files.
    pub samples: Option<&'a Samples>,
    pub bounds: &'a Bounds,
}

impl Profile {
    /// The figures as a JSON object.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(&self.findings).expect("every key is a string")
    }

    /// The figures and their charts, as a web page that needs no other file.
    pub fn to_html(&self) -> String {
        html::page(&self.findings)
    }

    /// The simulated cycles for each row read, unless no row went to the device.
    ///
    /// It does not depend on the machine, so a test can hold it to a limit.
    pub fn cycles_per_row(&self) -> Option<f64> {
        self.findings.winner.as_ref().map(|_| self.findings.device.cycles_per_row.value)
    }

    /// The warnings that a run of the query gives, such as of late rows, and any about the model.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.warnings.iter().map(String::as_str)
    }

    /// The figures as a JSON object, and what they come to for a client of the service.
    #[cfg(feature = "service")]
    pub(crate) fn findings(&self) -> (serde_json::Value, Vec<String>) {
        let remedy = "a higher `rate` takes more, up to half of the samples";
        (serde_json::json!(self.findings), self.findings.verdicts_with(remedy))
    }

    pub(crate) fn incomparable(device: &str) -> Error {
        let what = format!("`{device}` is not a device to compare the CPU with");
        Error::usage(what, "profile on `sim` or `sim:large`")
    }

    pub(crate) fn take(query: &Query, device: &Device, options: &ProfileOptions) -> Result<Self> {
        options.check()?;
        query.plan.scanned().try_for_each(|table| require_replayable(table))?;
        let (plan, bounds) = (&fitted(&query.plan)?, &Bounds::default());
        Self::of(Subject { plan, samples: None, bounds }, device, options)
    }

    pub(crate) fn of(subject: Subject, device: &Device, options: &ProfileOptions) -> Result<Self> {
        let simulated = device.accelerator.as_ref().zip(device.simulation);
        let (accelerator, simulation) =
            simulated.ok_or_else(|| Self::incomparable(device.name()))?;
        let own = device.platform();
        let platform = Platform { link: options.link.clone().unwrap_or(own.link), ..own };
        // It comes first, so that nothing runs without bounds before it has kept within them.
        let software = Bench { subject, rows_a_source: options.rows, fabric: None };
        let (expected, mut warnings) = software.rehearse()?;

        let spare = accelerator.sibling((simulation.start)()?).map_err(Error::running)?;
        let advice = Advice::on(subject.plan, subject.samples, &spare, &platform);
        let kept = if options.offload == Offload::Cost { &advice.costs.kept[..] } else { &[] };
        let fabric = Some(Fabric { accelerator, simulation, platform: &platform, kept });
        let hardware = Bench { fabric, ..software };
        let (rehearsal, _) = hardware.rehearse()?;
        agreement::check(expected.rows(), rehearsal.rows()).map_err(|how| {
            Error::new(ErrorKind::Device, format!("`cpu` and `{}` disagree: {how}", device.name()))
        })?;
        let course = Course::new(expected.rows_in, options);
        let [on_cpu, on_device] =
            trial::fastest_of([(&software, expected), (&hardware, rehearsal)])?;
        let cpu = Side { whole: on_cpu, laps: course.run(&software)? };
        let laps = course.run_twice(&hardware, Service::of(&on_device, &platform.link))?;
        let offloaded = Side { whole: on_device, laps };
        warnings.extend(platform.clock.warning());
        let findings = Findings::new(
            subject.plan,
            options,
            [&cpu, &offloaded],
            device.name(),
            &platform,
            &advice.costs,
        );
        Ok(Self { findings, warnings })
    }
}

fn require_replayable(table: &Table) -> Result<()> {
    if table.location.video().is_some() {
        return Err(Error::usage(
            format!("`{}` is a video, and a profile times rows, not frames", table.name),
            "`run --stats` gives the vision core's cycles; to profile the rest of the query, \
             save the video's rows to a file",
        ));
    }
    if can_be_reread(table) {
        return Ok(());
    }
    let why = match table.location {
        symbiote_model::Location::Generator(_) => "follows the clock",
        _ if table.reading.follows => "never ends",
        _ => "can be read only once",
    };
    Err(Error::usage(
        format!("`{}` {why}, and a profile takes several runs", table.name),
        "save some of its rows to a file, and point the table at that",
    ))
}
