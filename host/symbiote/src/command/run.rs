//! `symbiote run`, and the files that it writes beside the results.

use std::fs::File;
use std::io::{self, IsTerminal, Write};

use symbiote::{Device, Format, Query, Statistics};

use crate::arguments::{self, Run};
use crate::failure::{self, Failure};
use crate::files::{create, refuse_to_overwrite, unwritable};

pub fn run(arguments: &Run) -> Result<(), Failure> {
    let query = Query::from_file(&arguments.query)?;
    let outputs = [
        ("--stats", &arguments.stats),
        ("--rejects", &arguments.rejects),
        ("--trace", &arguments.trace),
    ];
    refuse_to_overwrite(
        &query,
        &arguments.query,
        &outputs.map(|(flag, path)| (flag, path.as_ref())),
    )?;
    let device = match &arguments.trace {
        Some(file) => Device::open_traced(&arguments.device, file)?,
        None => Device::open(&arguments.device)?,
    };
    let device = device.shared_by(1);
    let mut run = query
        .on(&device)
        .batch_rows(arguments.batch_rows)
        .threads(arguments.threads)
        .offload(arguments::offload_on(&device, arguments.offload));
    if let Some(path) = &arguments.rejects {
        run = run.rejects(create(path)?);
    }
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

fn save(statistics: &Statistics, mut file: File) -> io::Result<()> {
    let json = serde_json::to_string_pretty(statistics)?;
    writeln!(file, "{json}")
}
