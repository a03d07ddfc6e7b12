//! Finds a copy of a file that is cut short on a worker's host, and would change the answer.

use std::ffi::OsString;
use std::path::Path;

use serde::{Deserialize, Serialize};
use symbiote_model::{Error, Result};

/// The length that each of some files has at the leader.
#[derive(Default, Serialize, Deserialize)]
pub struct Originals(Vec<(OsString, u64)>);

impl Originals {
    pub fn of(files: &[&Path]) -> Self {
        Self(files.iter().filter_map(|file| Some((file.into(), length(file)?))).collect())
    }

    /// A longer one passes, as a shared file may have grown since the leader looked.
    pub fn check_copies(&self) -> Result<()> {
        for (file, original) in &self.0 {
            if let Some(copy) = length(file.as_ref()).filter(|copy| copy < original) {
                return Err(Error::Cluster(format!(
                    "{} has {copy} bytes, but {original} on the host of process 0\n  \
                     help: copy it again, or read it from a shared file system",
                    file.display()
                )));
            }
        }
        Ok(())
    }
}

fn length(file: &Path) -> Option<u64> {
    file.metadata().ok().filter(|it| it.is_file()).map(|it| it.len())
}
