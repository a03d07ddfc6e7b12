//! A node's camera. It is watched once, into two channels that any number of queries read.

mod source;
mod watch;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};
use std::thread::JoinHandle;

use serde::{Deserialize, Serialize};
use symbiote_connect::Bell;
use symbiote_model::Stored;
use symbiote_model::video::{Options, Rows, Source};
use symbiote_video::{Still, Viewfinder, Vision};

pub use source::CameraSource;

use crate::folder::Folder;
use crate::link::Channel;
use crate::log::Log;
use crate::{CameraStatus, Error, ErrorKind, QueryState, Result, Start, Visibility, disk, lock};

const FOLDER: &str = "camera";
const DOCUMENT: &str = "camera";

pub struct NodeCamera {
    source: Source,
    options: Options,
    folder: PathBuf,
    /// In the order of [`Rows::NAMED`].
    channels: [Channel; 2],
    status: Mutex<CameraStatus>,
    /// That of the latest opening.
    viewfinder: Mutex<Viewfinder>,
    /// Those of its readers.
    bells: Mutex<Vec<Weak<Bell>>>,
    is_closing: AtomicBool,
    thread: Mutex<Option<JoinHandle<()>>>,
}

/// How a camera is watched.
pub struct Watching {
    /// Each as `KEY=VALUE`.
    given: Vec<String>,
    options: Options,
}

impl Watching {
    pub fn parse(given: &[String]) -> Result<Self> {
        let options = symbiote_sql::camera_options(given)
            .map_err(|why| Error::new(ErrorKind::BadInput, format!("--camera-option: {why}")))?;
        Ok(Self { given: given.to_vec(), options })
    }
}

/// Where a query first read the camera.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Outset {
    /// Each channel's id, and the offset in it.
    places: [(String, u64); 2],
    /// The video that had been read before.
    bytes: u64,
}

/// What is stored of it. Its channels hold, of all that was written, only what this covers.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Document {
    /// The length of its file, unless it is live.
    length: Option<u64>,
    /// Those with which it is watched, each as `KEY=VALUE`.
    #[serde(default)]
    options: Vec<String>,
    bookmark: Option<Stored>,
    offsets: [u64; 2],
    status: CameraStatus,
}

impl NodeCamera {
    /// Goes on where it was. A clip other than the last starts anew, and so does its folder.
    pub fn open(home: &Folder, text: &str, watching: Watching, limit: u64) -> Result<Arc<Self>> {
        let source = Source::parse(text)
            .map_err(|(what, help)| Error::with_help(ErrorKind::BadInput, what, help))?;
        let folder = home.root().join(FOLDER);
        let path = folder.join(DOCUMENT);
        let stored = path.exists().then(|| disk::load::<Document>(&path)).transpose()?;
        let document = match stored.filter(|it| it.is_of(&source)) {
            Some(document) => document.resume(watching.given, &watching.options, &folder)?,
            None => Document::create(home, &folder, &source, watching.given)?,
        };
        let open = |kind: usize| {
            let (name, rows) = Rows::NAMED[kind];
            let title = format!("the camera's {name}");
            let channel = Channel::open(&folder.join(name), title, &rows.schema(), limit)?;
            channel.log.rewind(document.offsets[kind]).map(|()| channel)
        };
        Ok(Arc::new(Self {
            channels: [open(0)?, open(1)?],
            status: Mutex::new(CameraStatus { source: source.origin(), ..document.status }),
            viewfinder: Mutex::default(),
            bells: Mutex::default(),
            is_closing: AtomicBool::new(false),
            thread: Mutex::default(),
            options: watching.options,
            source,
            folder,
        }))
    }

    /// Starts to watch. It fails for a source that cannot be read, unless that is a live one which
    /// has worked before.
    pub fn start(self: &Arc<Self>, vision: Vision, home: Arc<Folder>) -> Result<()> {
        let document: Document = disk::load(&self.folder.join(DOCUMENT))?;
        if document.status.state == QueryState::Finished {
            self.end(Ok(()));
        } else {
            *lock(&self.thread) = Some(watch::spawn(self.clone(), document, vision, home)?);
        }
        Ok(())
    }

    pub fn close(&self) {
        self.is_closing.store(true, Relaxed);
        if let Some(thread) = lock(&self.thread).take() {
            thread.thread().unpark();
            drop(thread.join());
        }
    }

    pub fn status(&self) -> CameraStatus {
        lock(&self.status).clone()
    }

    /// A frame, or why there is none.
    pub fn still(&self) -> Result<Still> {
        // In this order, a clip that finishes meanwhile is not taken for one that had before.
        let (status, viewfinder) = (self.status(), lock(&self.viewfinder).clone());
        viewfinder.still().ok_or_else(|| match (status.state, status.error) {
            (QueryState::Finished, _) => {
                let what =
                    "the clip had ended before the node last started, and no frame is stored";
                let help = "to watch it anew, stop the node and remove `camera` from its folder";
                Error::with_help(ErrorKind::Gone, what, help)
            }
            (_, Some(why)) => {
                Error::new(ErrorKind::Failed, format!("the camera has failed: {why}"))
            }
            _ => {
                let what = "the camera has given no frame yet";
                Error::with_help(ErrorKind::Unavailable, what, "try again in a moment")
            }
        })
    }

    /// Where a new query starts.
    pub fn outset(&self, from: Start) -> Result<Outset> {
        let place = |channel: &Channel| {
            Ok((channel.log.id.clone(), channel.log.offset(from, Visibility::Committed)?))
        };
        let bytes = if from == Start::Now { self.status().bytes_read } else { 0 };
        Ok(Outset { places: [place(&self.channels[0])?, place(&self.channels[1])?], bytes })
    }

    /// The video from which a query's rows have come.
    pub fn bytes_since(&self, outset: &Outset) -> u64 {
        lock(&self.status).bytes_read.saturating_sub(outset.bytes)
    }

    /// Sets what its readers are told after the last row.
    fn end(&self, ending: Result<()>) {
        self.channels.iter().for_each(|channel| channel.log.set_ending(Some(ending.clone())));
        self.ring();
    }

    fn ring(&self) {
        lock(&self.bells).retain(|bell| bell.upgrade().map(|bell| bell.ring()).is_some());
    }
}

impl Document {
    fn create(home: &Folder, folder: &Path, source: &Source, options: Vec<String>) -> Result<Self> {
        let length = match source {
            // A slip in the name must not cost the rows of the last camera.
            Source::File(path) => Some(path.metadata().map(|it| it.len()).map_err(|why| {
                Error::new(ErrorKind::BadInput, format!("cannot read {}: {why}", path.display()))
            })?),
            _ => None,
        };
        home.discard(folder)?;
        Rows::NAMED.iter().try_for_each(|(name, _)| Log::create(&folder.join(name)))?;
        let status = CameraStatus { source: source.origin(), ..CameraStatus::default() };
        let document = Self { length, options, status, ..Self::default() };
        disk::sync_name(folder)?;
        disk::save(&folder.join(DOCUMENT), &document).map(|()| document)
    }

    /// A clip is watched again from its start, so with other options it would give other rows.
    fn resume(mut self, given: Vec<String>, options: &Options, folder: &Path) -> Result<Self> {
        if Watching::parse(&self.options)?.options == *options {
            return Ok(self);
        }
        if self.length.is_some() && self.bookmark.is_some() {
            let before = match self.options.is_empty() {
                true => "no --camera-option".into(),
                false => format!("--camera-option '{}'", self.options.join("' --camera-option '")),
            };
            let what = format!("{} has been watched with other options", self.status.source);
            let help = format!("give {before}, or remove {} to start it anew", folder.display());
            return Err(Error::with_help(ErrorKind::BadInput, what, &help));
        }
        self.options = given;
        disk::save(&folder.join(DOCUMENT), &self).map(|()| self)
    }

    /// Whether a source goes on from it. Any live one does from another, as a camera may move.
    fn is_of(&self, source: &Source) -> bool {
        let Source::File(path) = source else { return self.length.is_none() };
        let is_as_long = path.metadata().map_or(true, |file| Some(file.len()) == self.length);
        self.status.source == source.origin() && is_as_long
    }
}
