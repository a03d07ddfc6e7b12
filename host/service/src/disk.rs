//! Private files and folders, changed so that a crash leaves either the old or the new.

use std::fs::{self, DirBuilder, File};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result};

/// The version of the folder's layout, its documents and its logs.
pub const VERSION: u32 = 1;

pub const PRIVATE_FOLDER: u32 = 0o700;
const PRIVATE_FILE: u32 = 0o600;

/// The extension of a file that is not whole yet.
pub const UNFINISHED: &str = "new";

/// Makes a folder, unless it is there.
pub fn make_folder(path: &Path) -> Result<()> {
    DirBuilder::new().recursive(true).mode(PRIVATE_FOLDER).create(path).map_err(Error::at(path))?;
    sync_name(path)
}

/// Makes it durable that a name has come or gone.
pub fn sync_name(path: &Path) -> Result<()> {
    sync_folder(path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new(".")))
}

pub fn sync_folder(folder: &Path) -> Result<()> {
    File::open(folder).and_then(|it| it.sync_all()).map_err(Error::at(folder))
}

/// What a folder holds, in order of the names.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).and_then(|all| all.map(|it| Ok(it?.path())).collect());
    let mut paths: Vec<_> = entries.map_err(Error::at(folder))?;
    paths.sort();
    Ok(paths)
}

/// Gives a file these bytes, all at once.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let aside = path.with_extension(UNFINISHED);
    let file =
        File::options().write(true).create(true).truncate(true).mode(PRIVATE_FILE).open(&aside);
    file.and_then(|mut file| file.write_all(bytes).and_then(|()| file.sync_all()))
        .and_then(|()| fs::rename(&aside, path))
        .map_err(Error::at(path))?;
    sync_name(path)
}

/// Stores a document: the line `symbiote VERSION CRC`, and then the JSON of which that is the CRC.
pub fn save(path: &Path, value: &impl Serialize) -> Result<()> {
    let json =
        serde_json::to_string_pretty(value).map_err(|why| Error::at(path)(why.into()))? + "\n";
    let checksum = crc32fast::hash(json.as_bytes());
    replace(path, format!("symbiote {VERSION} {checksum:08x}\n{json}").as_bytes())
}

/// Reads what [`save`] has stored.
pub fn load<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let bytes = fs::read(path).map_err(Error::at(path))?;
    let text = String::from_utf8_lossy(&bytes);
    let parts = text.strip_prefix("symbiote ").and_then(|it| it.split_once(' '));
    let parts = parts.and_then(|(version, rest)| Some((version.parse().ok()?, rest)));
    let (version, rest) = parts.ok_or_else(|| Error::damaged(path, "it has no header"))?;
    if version > VERSION {
        return Err(Error::newer(path, version));
    }
    match rest.split_once('\n') {
        Some((sum, json)) if sum == format!("{:08x}", crc32fast::hash(json.as_bytes())) => {
            // The parser's own words could quote a credential.
            serde_json::from_str(json).map_err(|_| Error::damaged(path, "it holds something else"))
        }
        _ => Err(Error::damaged(path, "its checksum is wrong")),
    }
}
