//! `symbiote run`, and the files that it writes beside the results.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use symbiote::{Device, Format, Query, Statistics};

use crate::arguments::{self, Offload, Run};
use crate::failure::{self, Failure};

pub fn run(arguments: &Run) -> Result<(), Failure> {
    if arguments.offload == Offload::Cost {
        let message = "`--offload cost` is not supported\n  \
            help: use `--offload all`; `symbiote profile` tells whether offloading pays";
        return Err(Failure::Usage(message.into()));
    }
    let query = Query::from_file(&arguments.query)?;
    refuse_to_overwrite(arguments, &query)?;
    let device = match &arguments.trace {
        Some(file) => Device::open_traced(&arguments.device, file)?,
        None => Device::open(&arguments.device)?,
    };
    let device = device.shared_by(1);
    let mut run = query.on(&device).batch_rows(arguments.batch_rows);
    if let Some(path) = &arguments.rejects {
        run = run.rejects(create(path)?);
    }
    // Made now, so that a bad path is found before a long run and not after it.
    let stats = match &arguments.stats {
        Some(path) => Some((path, create(path)?)),
        None => None,
    };
    let run = run.on_warning(failure::warn);
    let ran = run.write(format(arguments.format), io::stdout().lock());
    let statistics = ran.as_ref().map_or_else(|error| error.statistics(), Some);
    let saved = match stats.zip(statistics) {
        Some(((path, file), statistics)) => save(statistics, file).map_err(unwritable(path)),
        None => Ok(()),
    };
    match ran.map_err(Failure::from) {
        Ok(_) | Err(Failure::OutputClosed) => saved,
        Err(failure) => Err(failure),
    }
}

fn format(chosen: Option<arguments::Format>) -> Format {
    match chosen {
        Some(arguments::Format::Table) => Format::Table,
        Some(arguments::Format::Csv) => Format::Csv,
        Some(arguments::Format::Jsonl) => Format::JsonLines,
        None if io::stdout().is_terminal() => Format::Table,
        None => Format::Csv,
    }
}

/// Refuses a flag whose file is the query, one of its inputs, or the file of another flag.
fn refuse_to_overwrite(arguments: &Run, query: &Query) -> Result<(), Failure> {
    let mut in_use: Vec<_> = query.files().map(|file| (file, "an input")).collect();
    in_use.push((&arguments.query, "the query"));
    let outputs = [
        ("--stats", &arguments.stats),
        ("--rejects", &arguments.rejects),
        ("--trace", &arguments.trace),
    ];
    for (flag, path) in outputs {
        let Some(path) = path else { continue };
        if let Some((_, what)) = in_use.iter().find(|(other, _)| is_same_file(path, other)) {
            return Err(Failure::Usage(format!(
                "`{flag}` would overwrite {}, which is {what}\n  help: name another file",
                path.display()
            )));
        }
        in_use.push((path, "another output"));
    }
    Ok(())
}

/// Whether two paths lead to one regular file. A terminal or `/dev/null` may well be shared.
fn is_same_file(one: &Path, other: &Path) -> bool {
    match (fs::metadata(one), fs::metadata(other)) {
        (Ok(one), Ok(other)) => {
            one.is_file() && (one.dev(), one.ino()) == (other.dev(), other.ino())
        }
        _ => one == other,
    }
}

fn create(path: &Path) -> Result<File, Failure> {
    File::create(path).map_err(unwritable(path))
}

fn save(statistics: &Statistics, mut file: File) -> io::Result<()> {
    let json = serde_json::to_string_pretty(statistics)?;
    writeln!(file, "{json}")
}

fn unwritable(path: &Path) -> impl Fn(io::Error) -> Failure {
    move |error| Failure::Running(format!("cannot write {}: {error}", path.display()))
}
