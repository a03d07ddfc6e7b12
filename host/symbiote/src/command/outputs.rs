//! The files that a command writes beside its standard output.

use std::io::{self, Write};
use std::path::PathBuf;

use symbiote::Query;
use symbiote_connect::StagedFile;

use crate::failure::Failure;

/// Refuses a flag whose file is the query, one that the query uses, or that of another flag.
pub fn check(query: &Query, flags: &[(&str, Option<&PathBuf>)]) -> Result<(), Failure> {
    let given = flags.iter().filter_map(|&(flag, path)| Some((flag, path?.as_path())));
    Ok(query.check_outputs(&given.collect::<Vec<_>>())?)
}

/// It is started before the work, so that a bad path is not found only after a long run.
pub fn start(path: Option<&PathBuf>) -> Result<Option<StagedFile>, Failure> {
    path.map(|path| StagedFile::create(path)).transpose().map_err(unwritable)
}

/// Ends a file with this text, and gives it its name.
pub fn finish(file: Option<StagedFile>, text: impl FnOnce() -> String) -> Result<(), Failure> {
    let Some(mut file) = file else { return Ok(()) };
    file.write_all(text().as_bytes()).and_then(|()| file.commit("")).map(drop).map_err(unwritable)
}

pub fn unwritable(error: io::Error) -> Failure {
    match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::OutputClosed,
        _ => Failure::Running(format!("cannot write {error}")),
    }
}
