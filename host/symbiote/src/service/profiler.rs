//! The profiler, as the service's core sees it.

use symbiote_service::{Comparison, Contest, ProfileRequest, Workload};

use super::device::public;
use crate::profile::{Bounds, Subject};
use crate::{Device, Error, ErrorKind, Profile, ProfileOptions, Result};

/// To be compared, results are unpacked to several times this size.
const RESULT_BYTES: u64 = 16 << 20;

/// It starts a simulator for each profile, so it needs no device of the service and takes none.
pub struct Simulating;

impl symbiote_service::Profiler for Simulating {
    fn prepare(&self, request: &ProfileRequest) -> symbiote_service::Result<Contest> {
        let options = options(request).map_err(refusal)?;
        let device = simulated(request.device.as_deref().unwrap_or("sim")).map_err(refusal)?;
        Ok(Box::new(move |workload| compare(&workload, &device, &options).map_err(refusal)))
    }
}

/// No other name is opened, for that of a board would reach out to it.
fn simulated(name: &str) -> Result<Device> {
    match name {
        "sim" | "sim:large" => Ok(Device::open(name)?.shared_by(1)),
        _ => Err(Profile::incomparable(name)),
    }
}

fn options(request: &ProfileRequest) -> Result<ProfileOptions> {
    let mut options =
        ProfileOptions::default().offload(public(request.offload.unwrap_or_default()));
    if let Some(rate) = &request.rate {
        let text = rate.as_str().map_or_else(|| rate.to_string(), String::from);
        let rate = ProfileOptions::amount(&text);
        options = options.rate(rate.map_err(|help| Error::usage("cannot read `rate`", help))?);
    }
    if let Some(link) = &request.link {
        options = options.link(link.parse()?);
    }
    options.check().map(|()| options)
}

fn compare(workload: &Workload, device: &Device, options: &ProfileOptions) -> Result<Comparison> {
    let &Workload { plan, samples, state_bytes, is_abandoned } = workload;
    let is_abandoned = is_abandoned.clone();
    let bounds = &Bounds { state_bytes, result_bytes: RESULT_BYTES, is_abandoned };
    let profile = Profile::of(Subject { plan, samples: Some(samples), bounds }, device, options)?;
    let (figures, verdicts) = profile.findings();
    let warnings = profile.warnings().map(String::from).collect();
    Ok(Comparison { profile: figures, verdicts, warnings, samples: Vec::new() })
}

fn refusal(error: Error) -> symbiote_service::Error {
    use symbiote_service::ErrorKind as Outer;
    let kind = match error.kind() {
        ErrorKind::Usage => Outer::BadInput,
        ErrorKind::Limit => Outer::Limit,
        ErrorKind::Stopped | ErrorKind::Machine => Outer::Unavailable,
        ErrorKind::Device | ErrorKind::Checkpoint => Outer::Internal,
        _ => Outer::BadQuery,
    };
    symbiote_service::Error::new(kind, error.to_string())
}
