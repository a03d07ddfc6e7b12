//! The files, brokers and cameras that submitted SQL may reach.
//!
//! Every path that leads outside is refused in the same words, whether or not anything is there.

use std::path::{Component, Path, PathBuf};

use symbiote_connect::{Glob, is_same_file};
use symbiote_model::broker::{Protocol, Topic, address};
use symbiote_model::dds::LAST_DOMAIN;
use symbiote_model::video::{Source, Video};
use symbiote_model::{Location, Table, WILDCARDS};

use crate::{Config, Error, ErrorKind, Result};

pub struct Policy {
    /// These are canonical.
    folders: Vec<PathBuf>,
    state: PathBuf,
    private_files: Vec<PathBuf>,
    brokers: Vec<String>,
    /// Those of DDS.
    domains: Vec<u16>,
    /// Each as [`camera_name`] gives it.
    cameras: Vec<String>,
}

impl Policy {
    /// The policy of a service whose own folder is `state`.
    pub fn new(config: &Config, state: &Path) -> Result<Self> {
        let folder = |path: &PathBuf| {
            path.canonicalize().ok().filter(|real| real.is_dir()).ok_or_else(|| {
                let what = format!("cannot allow {}, which is no folder", path.display());
                Error::with_help(ErrorKind::BadInput, what, "make it first")
            })
        };
        let broker = |text: &String| {
            address(text, None).ok_or_else(|| {
                let what = "an allowed broker is not written as `host:port`";
                Error::with_help(
                    ErrorKind::BadInput,
                    what,
                    "write it as in localhost:9092, or dds:0",
                )
            })
        };
        let private = |path: &PathBuf| {
            std::path::absolute(path).map_err(|why| {
                Error::new(
                    ErrorKind::BadInput,
                    format!("cannot protect `{}`: {why}", path.display()),
                )
            })
        };
        let brokers = config.allowed_brokers.iter().filter(|it| domain(it).is_none());
        Ok(Self {
            folders: config.allowed_folders.iter().map(folder).collect::<Result<_>>()?,
            state: state.into(),
            private_files: config.private_files.iter().map(private).collect::<Result<_>>()?,
            brokers: brokers.map(broker).collect::<Result<_>>()?,
            domains: config.allowed_brokers.iter().filter_map(|it| domain(it)).collect(),
            cameras: config
                .allowed_cameras
                .iter()
                .map(|it| allowed_camera(it))
                .collect::<Result<_>>()?,
        })
    }

    /// Refuses a table that is declared to be out of bounds. It must pass before it is planned.
    pub fn check_declared(&self, table: &Table) -> Result<()> {
        match &table.location {
            Location::Stream(_) | Location::Link(_) => Ok(()),
            Location::Generator(_) | Location::Violations => Ok(()),
            Location::Rust => {
                let what = format!("`{}` is a table in Rust, and a service has none", table.name);
                let help = "run the script with the library's `Query`, or set 'connector' = \
                            'stream' and push the rows";
                Err(Error::with_help(ErrorKind::Forbidden, what, help))
            }
            Location::Topic(topic) => self.check_topic(table, topic),
            Location::File(path) => self.resolve(table, path).map(drop),
            Location::Video(video) => self.check_video(table, video),
            Location::Stdin => {
                let what =
                    format!("`{}` is standard input, which a service does not read", table.name);
                Err(Error::with_help(
                    ErrorKind::Forbidden,
                    what,
                    "set 'connector' = 'stream', and push the rows",
                ))
            }
        }
    }

    /// Refuses a table that is read, unless all its files are in bounds now.
    pub fn check_input(&self, table: &Table) -> Result<()> {
        let Some(path) = table.location.path() else { return Ok(()) };
        let Some(glob) = Glob::of(&table.location) else {
            // Found later, a missing input would have cost the sinks what they held.
            let missing = |why| {
                let what = format!("cannot read {}: {why}", path.display());
                Error::with_help(
                    ErrorKind::BadQuery,
                    what,
                    "a path is relative to the service's working directory",
                )
            };
            return self.regular(table, path)?.metadata().map(drop).map_err(missing);
        };
        let files = glob.files().map_err(|why| Error::new(ErrorKind::BadQuery, why.to_string()))?;
        files.iter().try_for_each(|file| self.regular(table, file).map(drop))
    }

    /// The real path of a table's file, which is a regular one or is yet to be made.
    pub fn regular(&self, table: &Table, path: &Path) -> Result<PathBuf> {
        let real = self.resolve(table, path)?;
        if real.metadata().is_ok_and(|it| !it.is_file()) {
            let what =
                format!("`{}` names {}, which is not a regular file", table.name, path.display());
            return Err(Error::with_help(
                ErrorKind::Forbidden,
                what,
                "name a file, not a folder, pipe or device",
            ));
        }
        Ok(real)
    }

    fn check_topic(&self, table: &Table, topic: &Topic) -> Result<()> {
        if let Protocol::Dds(dds) = &topic.protocol
            && !self.domains.contains(&dds.domain)
        {
            let (name, domain) = (&table.name, dds.domain);
            let what = format!("`{name}` names the DDS domain dds:{domain}, which is not allowed");
            let allowed = self.domains.iter().map(|it| format!("dds:{it}")).collect();
            return Err(forbidden(what, "DDS domain", allowed));
        }
        if let Some(broker) = topic.brokers.iter().find(|it| !self.brokers.contains(it)) {
            let what = format!("`{}` names the broker {broker}, which is not allowed", table.name);
            return Err(forbidden(what, "broker", self.brokers.clone()));
        }
        topic.files().try_for_each(|path| self.regular(table, path).map(drop))
    }

    fn check_video(&self, table: &Table, video: &Video) -> Result<()> {
        match &video.source {
            None => Ok(()),
            Some(Source::File(path)) => self.resolve(table, path).map(drop),
            Some(camera) if self.cameras.contains(&camera_name(camera)) => Ok(()),
            Some(camera) => {
                let (name, camera) = (&table.name, camera_name(camera));
                let what = format!("`{name}` names the camera {camera}, which is not allowed");
                Err(forbidden(what, "camera", self.cameras.clone()))
            }
        }
    }

    fn resolve(&self, table: &Table, path: &Path) -> Result<PathBuf> {
        // The names that a pattern has found are not the client's to know.
        let shown =
            || symbiote_sql::redacted(&table.location.path().unwrap_or(path).to_string_lossy());
        let real = self.real(path).filter(|real| self.holds(real)).ok_or_else(|| {
            let folders = self.folders.iter().map(|it| it.display().to_string()).collect();
            let what =
                format!("`{}` names {}, which is outside the allowed folders", table.name, shown());
            forbidden(what, "folder", folders)
        })?;
        if self.private_files.iter().any(|private| is_same_file(private, &real)) {
            let what = format!(
                "`{}` names {}, which reaches a private file of the service",
                table.name,
                shown()
            );
            return Err(Error::with_help(ErrorKind::Forbidden, what, "name another file"));
        }
        Ok(real)
    }

    /// Where a path leads. It may end in names that are not there yet, or in a pattern.
    fn real(&self, path: &Path) -> Option<PathBuf> {
        let here = std::env::current_dir().ok();
        let mut real = if path.is_absolute() { PathBuf::new() } else { here.clone()? };
        let (mut parts, mut is_pattern) = (path.components().peekable(), false);
        while let Some(part) = parts.next() {
            let name = part.as_os_str().to_string_lossy();
            is_pattern |= name.contains(WILDCARDS) && !real.join(part).exists();
            // In a pattern, `.*` matches `..` too.
            if is_pattern && name.starts_with('.') && parts.peek().is_some() {
                return None;
            }
            if part == Component::ParentDir {
                // Whether `..` works in any other folder would tell whether that one exists.
                let is_known = self.holds(&real) || here.iter().any(|it| it.starts_with(&real));
                is_known.then(|| real.pop())?;
            } else if part != Component::CurDir {
                real.push(part);
                if real.is_symlink() {
                    real = real.canonicalize().ok()?;
                }
            }
        }
        Some(real)
    }

    fn holds(&self, real: &Path) -> bool {
        !real.starts_with(&self.state) && self.folders.iter().any(|it| real.starts_with(it))
    }
}

/// The DDS domain that an allowed broker is, if it is written as `dds:0` is.
fn domain(text: &str) -> Option<u16> {
    text.strip_prefix("dds:")?.parse().ok().filter(|domain| *domain <= LAST_DOMAIN)
}

/// A camera's host and port, or its device. Neither is resolved.
fn camera_name(camera: &Source) -> String {
    match camera {
        Source::Rtsp(rtsp) => rtsp.address.clone(),
        other => other.origin(),
    }
}

fn allowed_camera(text: &str) -> Result<String> {
    let device = Source::parse(text).ok().filter(|it| matches!(it, Source::Device(_)));
    device.as_ref().map(camera_name).or_else(|| address(text, None)).ok_or_else(|| {
        let what = "an allowed camera is neither `host:port` nor a device";
        Error::with_help(ErrorKind::BadInput, what, "write it as in gate.local:554 or /dev/video0")
    })
}

fn forbidden(what: String, thing: &str, allowed: Vec<String>) -> Error {
    let help = match allowed.is_empty() {
        true => format!("no {thing} is allowed; the service's operator can allow one"),
        false => format!("the service allows {}", allowed.join(", ")),
    };
    Error::with_help(ErrorKind::Forbidden, what, &help)
}
