//! A video, as a table declares it.

use std::path::{Path, PathBuf};

use crate::broker::{Secret, address};
use crate::{Column, DataType, Interval, Schema};

/// The schemes of a network camera, each beside its usual port.
const SCHEMES: [(&str, u16); 2] = [("rtsp", 554), ("rtsps", 322)];
const DEVICES: [&str; 2] = ["/dev/video", "/dev/v4l/"];

/// A table whose rows are what a camera sees.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Video {
    /// Where the frames come from. There is none for a node's own camera.
    pub source: Option<Source>,
    /// Which rows the table has.
    pub rows: Rows,
    /// How the frames are read.
    pub options: Options,
}

impl Video {
    /// Whether it has no known end.
    pub fn is_live(&self) -> bool {
        self.file().is_none()
    }

    /// Its file, if it is one.
    pub fn file(&self) -> Option<&Path> {
        match &self.source {
            Some(Source::File(path)) => Some(path),
            _ => None,
        }
    }

    /// What plans and messages call it.
    pub fn origin(&self) -> String {
        self.source.as_ref().map_or("the node's camera".into(), Source::origin)
    }
}

/// Where frames come from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// One file, relative to the working directory.
    File(PathBuf),
    /// A Video4Linux camera.
    Device(PathBuf),
    /// A network camera.
    Rtsp(Rtsp),
}

/// A network camera.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rtsp {
    /// `rtsp` or `rtsps`.
    pub scheme: &'static str,
    /// Its host and port, as [`address`] gives them.
    pub address: String,
    /// The whole URL. Some cameras take their password in its path, so that is hidden too.
    pub url: Secret,
}

impl Source {
    /// Reads a path or a URL. The error is a cause and a cure, and repeats none of the text.
    pub fn parse(text: &str) -> Result<Self, (&'static str, &'static str)> {
        const KINDS: &str = "name a file, a camera such as /dev/video0, or an rtsp:// URL";
        let path = text.strip_prefix("file://").unwrap_or(text);
        let is_scheme = |it: &str| it.chars().all(|c| c.is_ascii_alphanumeric() || c == '+');
        match path.split_once("://").filter(|(scheme, _)| is_scheme(scheme)) {
            Some((scheme, rest)) => {
                let known = SCHEMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(scheme));
                let &(scheme, port) = known.ok_or(("a video's URL must be RTSP", KINDS))?;
                Rtsp::parse(scheme, port, rest).map(Self::Rtsp)
            }
            None if path.is_empty() => Err(("the video's path is empty", KINDS)),
            None if path == "-" => Err(("a video cannot be standard input", KINDS)),
            None if DEVICES.iter().any(|it| path.starts_with(it)) => Ok(Self::Device(path.into())),
            None => Ok(Self::File(path.into())),
        }
    }

    /// Whether it is a camera, which has no end and cannot wait for its reader.
    pub fn is_live(&self) -> bool {
        !matches!(self, Self::File(_))
    }

    /// What plans and messages call it. It holds no credential.
    pub fn origin(&self) -> String {
        match self {
            Self::File(path) | Self::Device(path) => path.display().to_string(),
            Self::Rtsp(rtsp) => format!("{}://{}", rtsp.scheme, rtsp.address),
        }
    }
}

impl Rtsp {
    /// The URL is put together again, so that it leads to the address whoever reads it.
    fn parse(
        scheme: &'static str,
        port: u16,
        rest: &str,
    ) -> Result<Self, (&'static str, &'static str)> {
        let (authority, path) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
        if path.contains('@') || rest.contains(|c: char| c.is_whitespace() || c.is_control()) {
            let help = "in a password or a path, write %20 for a space, %23 for #, %2F for /, \
                        %3F for ? and %40 for @";
            return Err(("the camera's URL has a character that must be escaped", help));
        }
        let (login, host) = authority.split_at(authority.rfind('@').map_or(0, |at| at + 1));
        let help = "write it as rtsp://host:554/stream, or rtsp://user:password@host/stream";
        let address = address(host, Some(port)).ok_or(("cannot read the camera's host", help))?;
        let url = Secret::new(format!("{scheme}://{login}{address}{path}"));
        Ok(Self { scheme, address, url })
    }
}

/// The rows that a video gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rows {
    /// One for each vehicle that passes.
    Vehicles,
    /// One for each lane change, jam and stopped vehicle.
    Events,
}

impl Rows {
    /// Each, beside what `'rows'` calls it.
    pub const NAMED: [(&str, Self); 2] = [("vehicles", Self::Vehicles), ("events", Self::Events)];

    /// Every column that they have. The first is their event time.
    pub fn schema(self) -> Schema {
        use DataType::{BigInt, Double, Int, Timestamp, Varchar};
        let columns: &[(&str, DataType)] = match self {
            Self::Vehicles => &[
                ("time", Timestamp),
                ("id", BigInt),
                ("lane", Int),
                ("direction", Varchar),
                ("size_class", Varchar),
                ("length", Double),
                ("speed", Double),
            ],
            Self::Events => &[
                ("time", Timestamp),
                ("kind", Varchar),
                ("id", BigInt),
                ("lane", Int),
                ("from_lane", Int),
            ],
        };
        Schema::new(columns.iter().map(|&(name, data_type)| Column::new(name, data_type)))
    }
}

/// How frames are sampled, and what is known of the road. Each has a default.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// The frames that are looked at in a second.
    pub frame_rate: Option<f64>,
    /// The width and the height within which a frame is fitted, in pixels.
    pub frame_size: Option<(u16, u16)>,
    /// The time of the first frame, in nanoseconds since 1970.
    pub start: Option<i64>,
    /// The borders of the lanes, rising, as shares of the frame across the road. If there are
    /// none, lanes are learnt.
    pub lanes: Vec<f64>,
    /// The metres of road that the frame's width spans.
    pub scale: Option<f64>,
    /// The lengths from which a vehicle is mid-size, and large.
    pub size_classes: Option<[f64; 2]>,
    /// How long a vehicle stands before it counts as stopped.
    pub stopped_after: Option<Interval>,
}

/// Every number is finite.
impl Eq for Options {}
