//! The files that a table's path names: one, those in a folder, or those that a glob matches.

use std::collections::HashSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};
use symbiote_model::{Error, Location, PARTITION_BITS, Result, Table, WILDCARDS};

const MOST_FILES: usize = 1 << PARTITION_BITS;

/// As in a shell. Hidden names are passed over by [`Glob::takes`], whatever the pattern.
const MATCHING: MatchOptions = MatchOptions {
    case_sensitive: true,
    require_literal_separator: true,
    require_literal_leading_dot: false,
};

/// A path that stands for any number of files.
#[derive(Clone)]
pub struct Glob {
    /// The path as it was written.
    path: PathBuf,
    /// The folder in which the first wildcard looks, and what follows it.
    base: PathBuf,
    pattern: String,
    is_folder: bool,
}

impl Glob {
    /// There is none for standard input, or for a file that exists under exactly this name.
    pub fn of(location: &Location) -> Option<Self> {
        let Location::File(path) = location else { return None };
        let glob = |base: &Path, pattern: &str, is_folder| {
            Some(Self { path: path.into(), base: base.into(), pattern: pattern.into(), is_folder })
        };
        if path.is_dir() {
            return glob(path, "**/*", true);
        }
        let has_wildcard = |part: &Path| part.to_string_lossy().contains(WILDCARDS);
        let base = path.ancestors().find(|part| !has_wildcard(part) || part.exists())?;
        let pattern = path.strip_prefix(base).ok().filter(|rest| has_wildcard(rest))?;
        let everything = if pattern.ends_with("**") { "/*" } else { "" };
        glob(base, &format!("{}{everything}", pattern.to_str()?), false)
    }

    /// The files, in order of their names. There is at least one, and none is empty unless all are.
    pub fn files(&self) -> Result<Vec<PathBuf>> {
        let whole = Path::new(&Pattern::escape(&self.base.to_string_lossy())).join(&self.pattern);
        let matches = glob::glob_with(&whole.to_string_lossy(), MATCHING).map_err(|error| {
            self.error(error.msg, "write `[*]`, `[?]` or `[[]` for that character itself")
        })?;
        let (mut files, mut seen) = (Vec::new(), HashSet::new());
        for found in matches {
            let file = found.map_err(|error| {
                Error::Input(format!("cannot read {}: {}", error.path().display(), error.error()))
            })?;
            // Links to folders, and `**` twice, lead to one file by several ways.
            if self.takes(within(&file, &self.base))
                && !file.is_dir()
                && seen.insert(located(&file))
            {
                files.push(file);
            }
            if files.len() > MOST_FILES {
                let what = format!("it names more than the limit of {MOST_FILES} files");
                return Err(self.error(&what, "narrow it, or combine the files"));
            }
        }
        if files.is_empty() {
            let what = if self.is_folder { "the folder has no files" } else { "no file matches" };
            return Err(self.error(what, "a table's path is relative to the working directory"));
        }
        if !files.iter().all(|file| is_empty(file)) {
            files.retain(|file| !is_empty(file));
        }
        files.sort();
        Ok(files)
    }

    /// Whether a file would be among [`Glob::files`], if it existed.
    pub fn would_name(&self, file: &Path) -> bool {
        let (file, base) = (located(file), or_here(&self.base).canonicalize());
        let rest = base.ok().and_then(|base| file.strip_prefix(base).ok());
        rest.zip(Pattern::new(&self.pattern).ok()).is_some_and(|(rest, pattern)| {
            pattern.matches_path_with(rest, MATCHING) && self.takes(rest)
        })
    }

    /// Passes over hidden names that the pattern does not ask for, and a folder's `_SUCCESS`.
    fn takes(&self, rest: &Path) -> bool {
        let asks_for_hidden = self.pattern.split('/').any(|part| part.starts_with('.'));
        rest.iter().all(|name| match name.as_encoded_bytes() {
            [b'.', ..] => asks_for_hidden,
            [b'_', ..] => !self.is_folder,
            _ => true,
        })
    }

    fn error(&self, what: &str, help: &str) -> Error {
        Error::Input(format!("cannot read {}: {what}\n  help: {help}", self.path.display()))
    }
}

/// A logger leaves such a file for a day with no rows. It has no header or footer to be read by.
fn is_empty(file: &Path) -> bool {
    file.metadata().is_ok_and(|it| it.is_file() && it.len() == 0)
}

/// The part of a match below the base, where either may start with `./`.
fn within<'a>(file: &'a Path, base: &Path) -> &'a Path {
    let file = file.strip_prefix(".").unwrap_or(file);
    file.strip_prefix(base.strip_prefix(".").unwrap_or(base)).unwrap_or(file)
}

/// Whether a table reads a file, or would once it is there.
pub fn is_read_by(table: &Table, file: &Path) -> bool {
    match (&table.location, Glob::of(&table.location)) {
        (_, Some(glob)) => {
            let is_among = |all: Vec<PathBuf>| all.iter().any(|it| is_same_file(it, file));
            glob.would_name(file) || file.is_file() && glob.files().is_ok_and(is_among)
        }
        (Location::File(path), _) => is_same_file(path, file),
        (Location::Video(video), _) => video.file().is_some_and(|path| is_same_file(path, file)),
        (Location::Stdin, _) => is_same_file(Path::new("/dev/stdin"), file),
        (Location::Stream(_) | Location::Topic(_) | Location::Link(_), _) => false,
        (Location::Generator(_) | Location::Rust | Location::Violations, _) => false,
    }
}

/// Whether two paths lead to one regular file. A terminal or `/dev/null` may well be shared.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    match (one.metadata(), other.metadata()) {
        (Ok(one), Ok(other)) => {
            one.is_file() && (one.dev(), one.ino()) == (other.dev(), other.ino())
        }
        _ => located(one) == located(other),
    }
}

/// A file's name under the real path of its folder. The file need not exist.
pub fn located(file: &Path) -> PathBuf {
    let folder = file.parent().and_then(|folder| or_here(folder).canonicalize().ok());
    folder.zip(file.file_name()).map_or(file.into(), |(folder, name)| folder.join(name))
}

pub(crate) fn or_here(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_path_names_its_files_in_order() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path();
        fs::create_dir_all(root.join("d[1]/deep")).unwrap();
        for name in ["b.csv", "a.csv", "[a].csv", ".a.csv", "d[1]/_SUCCESS", "d[1]/deep/c.csv"] {
            fs::write(root.join(name), "").unwrap();
        }
        std::os::unix::fs::symlink("deep", root.join("d[1]/link")).unwrap();
        let glob = |path: &str| Glob::of(&Location::File(root.join(path)));
        let names = |path| {
            let files = glob(path).unwrap().files().unwrap().into_iter();
            files.map(|file| within(&file, root).display().to_string()).collect::<Vec<_>>()
        };
        assert_eq!(names("?.csv"), ["a.csv", "b.csv"]);
        assert_eq!(names("**/*.csv"), ["[a].csv", "a.csv", "b.csv", "d[1]/deep/c.csv"]);
        assert_eq!(names("d[1]"), ["d[1]/deep/c.csv"]);
        assert_eq!(names("d[1]/deep/**"), ["d[1]/deep/c.csv"]);
        assert!(glob("[a].csv").is_none() && glob("missing.csv").is_none());

        let unmatched = glob("*.json").unwrap();
        assert!(unmatched.files().unwrap_err().to_string().contains("*.json: no file matches"));
        assert!(unmatched.would_name(&root.join("d[1]/../new.json")));
        assert!(!unmatched.would_name(&root.join("d[1]/new.json")));
    }
}
