//! `symbiote profile`.

use symbiote::{Device, Profile, ProfileOptions};

use crate::failure::{self, Failure};
use crate::signals::Stop;
use crate::{arguments, outputs, print};

#[cfg_attr(not(feature = "server"), expect(unused_variables))]
pub fn profile(arguments: &arguments::Profile, stop: &Stop) -> Result<(), Failure> {
    require_script(arguments)?;
    #[cfg(feature = "server")]
    if let Some(done) = crate::client::elsewhere::profile(arguments, stop) {
        return done;
    }
    let query = arguments.script.plan()?;
    let mut options = ProfileOptions::default()
        .rate(arguments.rate)
        .batch_rows(arguments.batch_rows)
        .rows(arguments.rows.unwrap_or(u64::MAX))
        .offload(arguments.offload.unwrap_or(arguments::Offload::All).into());
    if let Some(rows) = arguments.latency_rows {
        options = options.latency_rows(rows);
    }
    if let Some(link) = &arguments.link {
        options = options.link(link.parse()?);
    }
    let device = Device::open(arguments.device.as_deref().unwrap_or("sim"))?.shared_by(1);
    let path = arguments.html.as_ref().and_then(Option::as_ref);
    outputs::check(&query, &[("--html", path)])?;
    let page = outputs::start(path)?;

    let profile = query.profile_with(&device, &options)?;
    profile.warnings().for_each(failure::warn);
    outputs::finish(page, || profile.to_html())?;
    let printed = print(&match arguments.html {
        _ if arguments.json => profile.to_json(),
        Some(None) => profile.to_html(),
        _ => profile.to_string(),
    });
    // A reader that has gone must not hide a regression.
    arguments.max_cycles_per_row.map_or(Ok(()), |most| hold_to(&profile, most)).and(printed)
}

fn require_script(
    arguments::Profile { script, html, .. }: &arguments::Profile,
) -> Result<(), Failure> {
    if script.query.is_some() || script.execute.is_some() {
        return Ok(());
    }
    Err(Failure::Usage(match html {
        Some(Some(page)) => format!(
            "there is no query to profile: `--html` takes {} for the page to write\n  \
             help: name the query first, as in `symbiote profile QUERY.sql --html`",
            page.display()
        ),
        _ => "there is no query to profile\n  help: name its file, or give it with `--execute`"
            .into(),
    }))
}

fn hold_to(profile: &Profile, most: f64) -> Result<(), Failure> {
    Err(Failure::Running(match profile.cycles_per_row() {
        Some(cycles) if cycles <= most => return Ok(()),
        Some(cycles) => format!(
            "the fabric takes {cycles:.3} cycles a row, and `--max-cycles-per-row` allows {most}"
        ),
        None => "no row goes to the device, so `--max-cycles-per-row` has nothing to hold\n  \
            help: `symbiote explain` says why each operator stays on the host"
            .into(),
    }))
}
