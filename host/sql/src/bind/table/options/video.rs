//! The options of a video.

use sqlparser::ast::Ident;
use sqlparser::tokenizer::Span;
use symbiote_model::text::parse_timestamp;
use symbiote_model::video::{self, Rows, Source, Video};

use super::{Connector, Options};
use crate::bind::same_name;
use crate::error::{QueryError, Result};
use crate::syntax::{CreateTable, TableOption};

pub const OPTIONS: &[&str] = &["connector", "path", "rows", "timeout", "paced", "node"];
/// How the frames are read, which a node decides for its own camera.
pub const WATCHING: &[&str] =
    &["frame-rate", "frame-size", "start-time", "lanes", "scale", "size-classes", "stopped-after"];

/// The sides of a frame that the vision core takes.
const SIDES: std::ops::RangeInclusive<u16> = 16..=192;
const MOST_LANES: usize = 32;

/// Reads the options of a node's camera, each written `KEY=VALUE`, as a video table's are read.
///
/// The error is a cause, and then a line of help.
pub fn camera_options(settings: &[String]) -> std::result::Result<video::Options, String> {
    let read = || {
        let create = CreateTable {
            name: Ident::new("camera"),
            columns: Vec::new(),
            watermark: None,
            options: settings.iter().map(|it| camera_option(it)).collect::<Result<_>>()?,
            span: Span::empty(),
        };
        let options = Options { create: &create, connector: Connector::Video };
        options.check()?;
        options.watching()
    };
    read().map_err(|error| error.without_place())
}

fn camera_option(setting: &str) -> Result<TableOption> {
    let (key, value) = setting.split_once('=').ok_or_else(|| {
        QueryError::unplaced("it has no `=`").help("write KEY=VALUE, as in lanes=0.1,0.5,0.9")
    })?;
    let key = key.trim();
    if !WATCHING.iter().any(|known| same_name(known, key)) {
        return Err(QueryError::unknown(Span::empty(), "option", key, WATCHING.iter().copied()));
    }
    Ok(TableOption { key: Ident::new(key), value: Ident::new(value) })
}

impl Options<'_> {
    pub(super) fn video_rows(&self) -> Result<Rows> {
        Ok(self.choice("rows", &Rows::NAMED)?.unwrap_or(Rows::Vehicles))
    }

    pub(super) fn video(&self) -> Result<Video> {
        let source = self.get("path").map(|Ident { value, span, .. }| {
            Source::parse(value).map_err(|(why, help)| QueryError::new(*span, why).help(help))
        });
        let source = source.transpose()?;
        if source.is_none() {
            self.check_node_camera()?;
        }
        Ok(Video { source, rows: self.video_rows()?, options: self.watching()? })
    }

    fn check_node_camera(&self) -> Result<()> {
        if self.get("node").is_none() {
            let help = "add 'path' = 'clip.mp4', or 'node' = 'north' for that node's camera";
            return Err(self.lacks("'path'", help));
        }
        let Some(option) = WATCHING.iter().find_map(|key| self.option(key)) else { return Ok(()) };
        let message = format!("'{}' means nothing for a node's own camera", option.key.value);
        let help = format!(
            "start the node with `--camera-option {}=VALUE`: it watches once, for every query",
            option.key.value
        );
        Err(QueryError::new(option.key.span, message).help(help))
    }

    fn watching(&self) -> Result<video::Options> {
        let rate = |text: &str| number(text).filter(|rate| (1.0..=60.0).contains(rate));
        let time = |text: &str| parse_timestamp(text).ok();
        Ok(video::Options {
            frame_rate: self.parsed("frame-rate", rate, "from 1 to 60 frames a second", "10")?,
            frame_size: self.parsed(
                "frame-size",
                frame_size,
                "a width and a height, each from 16 to 192 pixels",
                "160x120",
            )?,
            start: self.parsed("start-time", time, "a timestamp", "2024-05-13 15:00:00")?,
            lanes: (self.parsed(
                "lanes",
                lanes,
                "the edges of 1 to 32 lanes, rising, as fractions of the picture from 0 to 1",
                "0.1, 0.5, 0.9",
            )?)
            .unwrap_or_default(),
            scale: self.parsed("scale", metres, "the metres that the picture is wide", "24")?,
            size_classes: self.parsed(
                "size-classes",
                size_classes,
                "the metres from which a vehicle is mid-size, and then large",
                "4, 6",
            )?,
            stopped_after: self.interval("stopped-after")?,
        })
    }
}

pub fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

fn metres(text: &str) -> Option<f64> {
    number(text.trim().strip_suffix('m').unwrap_or(text)).filter(|metres| *metres > 0.0)
}

fn frame_size(text: &str) -> Option<(u16, u16)> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| SIDES.contains(side));
    let (width, height) = text.split_once(['x', 'X', '×'])?;
    side(width).zip(side(height))
}

fn lanes(text: &str) -> Option<Vec<f64>> {
    let edge = |text| number(text).filter(|edge| (0.0..=1.0).contains(edge));
    let edges: Vec<_> = text.split(',').map(edge).collect::<Option<_>>()?;
    let are_sound = (2..=MOST_LANES + 1).contains(&edges.len()) && edges.is_sorted_by(|a, b| a < b);
    are_sound.then_some(edges)
}

fn size_classes(text: &str) -> Option<[f64; 2]> {
    let (mid_size, large) = text.split_once(',')?;
    Some([metres(mid_size)?, metres(large)?]).filter(|[mid_size, large]| mid_size < large)
}
