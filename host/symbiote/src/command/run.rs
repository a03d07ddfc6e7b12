//! `symbiote run`, and the files that it writes beside the results.

use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Instant;

use symbiote::{Device, Format, Query, Statistics};
use symbiote_connect::StagedFile;
use symbiote_engine::DEFAULT_CHECKPOINT_INTERVAL;

use crate::arguments::{self, Run};
use crate::failure::{self, Failure};
use crate::meter::{Beside, Meter};
use crate::outputs;
use crate::signals::Stop;

pub fn run(arguments: &Run, stop: &Stop) -> Result<(), Failure> {
    let query = arguments.script.plan()?;
    #[cfg(feature = "cluster")]
    if let Some(cluster) = crate::cluster::cluster(arguments, &query)? {
        let (members, device) = (&arguments.members, crate::cluster::device(arguments, &cluster)?);
        return match members.process.unwrap_or(0) {
            0 => lead(arguments, (&query, device), stop, |run| run.cluster(cluster)),
            _ => follow(arguments, (&query, device), stop, cluster),
        };
    }
    lead(arguments, (&query, &arguments.device), stop, |run| run)
}

/// Runs a query as the process that gives its results.
fn lead(
    arguments: &Run,
    (query, device): (&Query, &str),
    stop: &Stop,
    among: impl FnOnce(symbiote::Run<'_>) -> symbiote::Run<'_>,
) -> Result<(), Failure> {
    let Run { stats, rejects, trace, .. } = arguments;
    let flags = [("--stats", stats), ("--rejects", rejects), ("--trace", trace)];
    outputs::check(query, &flags.map(|(flag, path)| (flag, path.as_ref())))?;
    let format = format(arguments.format)?;
    let device = open(device, arguments)?;
    // A live query may never end, and its rejects are wanted before then.
    let start = if query.is_live() { StagedFile::in_place } else { StagedFile::create };
    let (rejects, durable_rejects) = match &arguments.state {
        Some(_) => (None, rejects.as_deref()),
        None => (rejects.as_deref(), None),
    };
    let mut rejects = rejects.map(start).transpose().map_err(outputs::unwritable)?;
    let stats = outputs::start(stats.as_ref())?;
    let shows_progress = shows_progress(query);
    // Files and topics need ending, a stop takes a checkpoint, a line of progress needs wiping, and
    // other processes would take a sudden end for a loss.
    let writes = stats.is_some() || rejects.is_some() || query.inserts();
    if writes || arguments.state.is_some() || shows_progress || arguments.has_peers() {
        listen(stop)?;
    }

    let mut run = among(with_flags(query, &device, arguments));
    if let Some(file) = &mut rejects {
        run = run.rejects(file);
    } else if let Some(file) = durable_rejects {
        run = run.rejects_file(file);
    }
    let ran = attend(run, format, shows_progress, stop);
    let statistics = ran.as_ref().map_or_else(|error| error.statistics(), Some);
    let saved = statistics.map_or(Ok(()), |statistics| {
        outputs::finish(rejects, String::new).and(outputs::finish(stats, || json(statistics)))
    });
    match ran.map_err(Failure::from) {
        Ok(_) | Err(Failure::OutputClosed) => saved,
        Err(failure) => Err(failure),
    }
}

/// Runs a query as another process of a cluster, which writes none of the flags' files.
#[cfg(feature = "cluster")]
fn follow(
    arguments: &Run,
    (query, device): (&Query, &str),
    stop: &Stop,
    cluster: symbiote::Cluster,
) -> Result<(), Failure> {
    outputs::check(query, &[("--trace", arguments.trace.as_ref())])?;
    let device = open(device, arguments)?;
    listen(stop)?;
    let parent = arguments.members.child_of;
    // Until they have met, no connection tells a child that its leader has died.
    let is_orphan = || parent.is_some_and(|parent| parent != std::os::unix::process::parent_id());
    let goes_on = |_| match stop.is_asked() || is_orphan() {
        true => ControlFlow::Break(()),
        false => ControlFlow::Continue(()),
    };
    let run = with_flags(query, &device, arguments).cluster(cluster);
    match run.on_warning(failure::warn).on_progress(goes_on).collect() {
        Err(_) if parent.is_some() => Err(Failure::Stopped),
        ran => Ok(ran.map(drop)?),
    }
}

fn open(name: &str, arguments: &Run) -> Result<Device, Failure> {
    let device = match &arguments.trace {
        Some(file) => Device::open_traced(name, file)?,
        None => Device::open(name)?,
    };
    Ok(device.shared_by(1))
}

fn listen(stop: &Stop) -> Result<(), Failure> {
    stop.listen().map_err(|why| Failure::Running(format!("cannot catch signals: {why}")))
}

fn with_flags<'a>(query: &'a Query, device: &'a Device, arguments: &Run) -> symbiote::Run<'a> {
    let run = query
        .on(device)
        .batch_rows(arguments.batch_rows)
        .threads(arguments.threads)
        .max_state(arguments.max_state.0)
        .offload(arguments::offload_on(device, arguments.offload))
        .checkpoint_every(arguments.checkpoint_every.unwrap_or(DEFAULT_CHECKPOINT_INTERVAL));
    match &arguments.state {
        Some(folder) => run.state(folder),
        None => run,
    }
}

/// Runs a query to standard output, with its warnings and progress, until it ends or is stopped.
fn attend(
    run: symbiote::Run<'_>,
    format: Format,
    shows_progress: bool,
    stop: &Stop,
) -> symbiote::Result<Statistics> {
    let meter = Meter::new(io::stderr(), Instant::now());
    let warn = |warning: &str| {
        meter.wipe(Instant::now());
        failure::warn(warning);
    };
    let run = run.on_warning(warn).on_progress(|progress| {
        if shows_progress {
            meter.show(progress, Instant::now());
        }
        if stop.is_asked() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    let results: &mut dyn Write = match shows_progress && may_reach_terminal("/dev/stdout".as_ref())
    {
        true => &mut Beside(&meter, io::stdout().lock()),
        false => &mut io::stdout().lock(),
    };
    let ran = run.write(format, results);
    meter.wipe(Instant::now());
    ran
}

/// It must not get in the way of rows that are being typed, or of a sink that is on show.
fn shows_progress(query: &Query) -> bool {
    let is_typed = query.reads_stdin() && io::stdin().is_terminal();
    io::stderr().is_terminal() && !is_typed && !query.sinks().any(may_reach_terminal)
}

/// What goes into a pipe may well come out on the terminal, as from `head`.
fn may_reach_terminal(path: &Path) -> bool {
    let is_null = path.canonicalize().is_ok_and(|path| path == Path::new("/dev/null"));
    path.metadata().is_ok_and(|metadata| !metadata.is_file()) && !is_null
}

fn format(chosen: Option<arguments::Format>) -> Result<Format, Failure> {
    use arguments::Format as Named;
    Ok(match (chosen, io::stdout().is_terminal()) {
        (Some(Named::Table), _) | (None, true) => Format::Table,
        (Some(Named::Csv), _) | (None, false) => Format::Csv,
        (Some(Named::Jsonl), _) => Format::JsonLines,
        (Some(Named::Arrow), false) => Format::Arrow,
        (Some(Named::Parquet), false) => Format::Parquet,
        (Some(Named::Arrow | Named::Parquet), true) => {
            let help = "help: send standard output to a file or a pipe";
            return Err(Failure::Usage(format!("a terminal cannot show this format\n  {help}")));
        }
    })
}

fn json(statistics: &Statistics) -> String {
    serde_json::to_string_pretty(statistics).expect("every key is a string") + "\n"
}
