//! What `CREATE TABLE` declares.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::broker::{Protocol, Topic};
use crate::generator::Generator;
use crate::video::Video;
use crate::{Column, DataType, Interval, Schema, Spelling};

/// The low bits of a row's position, which hold its line.
pub const LINE_BITS: u32 = 38;
/// The bits above those, which number the files of a glob.
pub const PARTITION_BITS: u32 = 16;
/// The most columns that a table or a query may have.
pub const MOST_COLUMNS: usize = 1_000;
/// The length of the longest name.
pub const NAME_BYTES: usize = 255;
/// The characters that can make a path a glob.
pub const WILDCARDS: [char; 3] = ['*', '?', '['];
/// What the server is called among the sites, where the others are nodes.
pub const SERVER: &str = "server";

/// The form in which the names of sites are compared, if a site can have this name.
pub fn site_name(name: &str) -> Option<String> {
    let is_sound = (1..=64).contains(&name.len())
        && !name.starts_with('-')
        && name.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-".contains(&it));
    is_sound.then(|| name.to_ascii_lowercase())
}

/// A declared source of rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// The name, as declared.
    pub name: String,
    /// The declared columns.
    pub schema: Schema,
    /// The declared columns that a scan keeps, in order. It only checks the others.
    pub scanned: Vec<usize>,
    /// Where the rows come from.
    pub location: Location,
    /// The node on which it is read or written, in lower case, unless that is the server.
    pub node: Option<String>,
    /// How they are written.
    pub format: Format,
    /// The `WATERMARK FOR` clause.
    pub event_time: Option<EventTime>,
    /// What a malformed row does.
    pub on_error: OnError,
    /// In what order its rows are read, and for how long.
    pub reading: Reading,
    /// How its values are written.
    pub spelling: Spelling,
}

/// In what order a table's rows are read, and for how long.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reading {
    /// Whether a file's end is only a pause, so that the table never ends.
    pub follows: bool,
    /// Whether it is read to its end before any table that is not, because a join looks rows up in
    /// it. The planner sets this, and no answer depends on it.
    pub is_first: bool,
    /// Whether it is a link whose sender waits for rows from this site, so that no file here may
    /// wait for it.
    pub is_circular: bool,
    /// Whether it is read whole, and its rows are then given in order of their event time.
    pub is_sorted: bool,
    /// How many rows of a file may arrive out of order.
    pub slack: usize,
    /// How far a row's time may leap ahead of those before it in its file.
    pub max_jump: Option<Interval>,
    /// How long a live source may be silent, by the wall clock, and still hold windows open.
    pub timeout: Option<Interval>,
    /// Whether it is asked for rows just in time for the slowest stage that they meet.
    pub is_paced: bool,
}

impl Table {
    /// The columns that a scan gives: those that it keeps, then the row's position.
    ///
    /// Queries cannot name the position. It breaks ties, and lets a late row be reported by place.
    /// A link adds none: its rows bring the positions that they need.
    pub fn scan_schema(&self) -> Schema {
        if self.is_link() {
            return self.schema.clone();
        }
        let kept = self.scanned.iter().map(|&column| self.schema.columns()[column].clone());
        Schema::new(kept.chain([Column::new("#line", DataType::BigInt)]))
    }

    /// Whether nothing says that it ends before its query is stopped.
    pub fn never_ends(&self) -> bool {
        match &self.location {
            Location::Video(video) => video.is_live(),
            Location::Generator(generator) => generator.rows.is_none(),
            Location::Rust | Location::Violations => true,
            other => self.reading.follows || other.is_messages(),
        }
    }

    /// Whether it may be several files or partitions, whose rows have no one order.
    ///
    /// A path that only looks like a glob costs a needless sort, and never changes an answer.
    pub fn may_have_partitions(&self) -> bool {
        match &self.location {
            Location::File(path) => path.to_string_lossy().contains(WILDCARDS) || path.is_dir(),
            Location::Topic(topic) => matches!(topic.protocol, Protocol::Kafka(_)),
            _ => false,
        }
    }

    /// The name of its node, or [`SERVER`].
    pub fn site(&self) -> &str {
        self.node.as_deref().unwrap_or(SERVER)
    }

    /// Whether it is a link between two sites, and not a table that was declared.
    pub fn is_link(&self) -> bool {
        matches!(self.location, Location::Link(_))
    }

    /// Where among a scan's columns its event time is, if it has one and the scan keeps it.
    pub fn time_column(&self) -> Option<usize> {
        self.position(self.event_time?.column)
    }

    /// Where among a scan's columns a declared one is, if the scan keeps it.
    pub fn position(&self, column: usize) -> Option<usize> {
        self.scanned.binary_search(&column).ok()
    }
}

/// Where a table's rows come from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    /// A file, a folder or a glob, relative to the working directory.
    File(PathBuf),
    /// Standard input.
    Stdin,
    /// What is seen in a video.
    Video(Arc<Video>),
    /// The stream of this name, into which clients of the service push rows.
    Stream(String),
    /// A topic of Kafka, MQTT or DDS.
    Topic(Arc<Topic>),
    /// Rows that are made up.
    Generator(Arc<Generator>),
    /// A source or sink of the embedding program, which knows it by the table's name.
    Rust,
    /// The bounds that were not kept, as [`Violation::schema`](crate::Violation::schema).
    Violations,
    /// The link of this number, from one fragment of a query to another. It carries watermarks too.
    Link(usize),
}

impl Location {
    /// Its path, if it has one.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Video(video) => video.file(),
            _ => None,
        }
    }

    /// Its video, if it is one.
    pub fn video(&self) -> Option<&Video> {
        match self {
            Self::Video(video) => Some(video),
            _ => None,
        }
    }

    /// Whether it is a stream or a topic, whose rows come in messages and not from a file.
    pub fn is_messages(&self) -> bool {
        matches!(self, Self::Stream(_) | Self::Topic(_))
    }

    /// What messages about its rows call it.
    pub fn origin(&self) -> String {
        match self {
            Self::File(path) => path.display().to_string(),
            Self::Video(video) => video.origin(),
            Self::Stdin => "<stdin>".into(),
            Self::Stream(name) => format!("stream {name}"),
            Self::Topic(topic) => topic.origin(),
            Self::Generator(_) => "<generator>".into(),
            Self::Rust => "<rust>".into(),
            Self::Violations => "<violations>".into(),
            Self::Link(id) => format!("link {id}"),
        }
    }

    /// The format that its name suggests. Standard input is CSV, and messages are JSON.
    pub fn format(&self) -> Format {
        match self {
            Self::File(path) => Format::of_path(path),
            Self::Stdin | Self::Video(_) => Format::Csv,
            Self::Generator(_) | Self::Rust | Self::Violations => Format::Csv,
            Self::Stream(_) | Self::Topic(_) => Format::JsonLines,
            Self::Link(_) => Format::Arrow,
        }
    }
}

/// How a table's rows are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Comma-separated values, with a header.
    Csv,
    /// One JSON object a line.
    JsonLines,
    /// Arrow IPC, as a file or a stream.
    Arrow,
    /// Apache Parquet.
    Parquet,
}

impl Format {
    /// The format that a file's name suggests, by the extension before any `.gz` or `.zst`.
    pub fn of_path(path: &Path) -> Self {
        let inner = Compression::of_path(path).and(path.file_stem()).map_or(path, Path::new);
        match extension(inner).as_str() {
            "json" | "jsonl" | "ndjson" => Self::JsonLines,
            "arrow" | "arrows" | "feather" | "ipc" => Self::Arrow,
            "parquet" | "parq" | "pq" => Self::Parquet,
            _ => Self::Csv,
        }
    }
}

/// How a whole file is compressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    /// gzip.
    Gzip,
    /// Zstandard.
    Zstd,
}

impl Compression {
    /// The compression that a file's name suggests, if any.
    pub fn of_path(path: &Path) -> Option<Self> {
        match extension(path).as_str() {
            "gz" | "gzip" => Some(Self::Gzip),
            "zst" | "zstd" => Some(Self::Zstd),
            _ => None,
        }
    }
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// A table's event time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EventTime {
    /// The `TIMESTAMP` column. A row in which it is NULL is malformed.
    pub column: usize,
    /// How far the watermark stays behind the greatest time seen.
    pub delay: Interval,
}

/// What a malformed row does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnError {
    /// It stops the query.
    Fail,
    /// It is counted, and the query goes on.
    Skip,
}
