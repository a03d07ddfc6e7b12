//! The files that a command writes beside its standard output.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use symbiote::Query;

use crate::failure::Failure;

/// Refuses a flag whose file is the query, one of its inputs, or the file of another flag.
pub fn refuse_to_overwrite(
    query: &Query,
    script: &Path,
    outputs: &[(&str, Option<&PathBuf>)],
) -> Result<(), Failure> {
    let mut in_use: Vec<_> = query.files().map(|file| (file, "an input")).collect();
    in_use.push((script, "the query"));
    for &(flag, path) in outputs {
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

/// It is made before the work, so that a bad path is not found only after a long run.
pub fn create(path: &Path) -> Result<File, Failure> {
    File::create(path).map_err(unwritable(path))
}

pub fn unwritable(path: &Path) -> impl Fn(io::Error) -> Failure {
    move |error| Failure::Running(format!("cannot write {}: {error}", path.display()))
}
