//! The options that say in what order a table's rows are read, and for how long.

use std::time::Duration;

use sqlparser::ast::Ident;
use sqlparser::tokenizer::Span;
use symbiote_model::{Compression, Format, Interval, Location, Reading};

use super::{Connector, Options, SWITCH};
use crate::bind::{interval, same_name};
use crate::error::{QueryError, Result};
use crate::limits;

impl Options<'_> {
    pub fn reading(&self, location: &Location) -> Result<Reading> {
        Ok(Reading {
            is_paced: self.is_paced(location)?,
            follows: self.follows(location)?,
            is_first: false,
            is_circular: false,
            is_sorted: self.is_sorted()?,
            slack: self.slack()?,
            max_jump: self.length("max-jump", "'max-jump' limits")?,
            timeout: self.timeout(location)?,
        })
    }

    fn is_paced(&self, location: &Location) -> Result<bool> {
        let Some(span) = self.switched_on("paced")? else { return Ok(false) };
        let (what, help) = match location.video() {
            Some(video) if !video.is_live() => {
                ("a video file", "remove 'paced': a file waits for its reader, and loses no frame")
            }
            Some(video) if video.source.is_none() => (
                "a node's own camera, which is watched once for every query",
                "remove 'paced', or name the camera in 'path'",
            ),
            _ => return Ok(true),
        };
        Err(QueryError::new(span, format!("cannot pace {what}")).help(help))
    }

    fn slack(&self) -> Result<usize> {
        let Some(Ident { value, span, .. }) = self.get("slack") else {
            return Ok(0);
        };
        self.require_time(*span, "'slack' sorts by", "or sort with BSORT")?;
        let slack = limits::sorted_rows(value.trim().parse().ok(), "'slack'", *span)?;
        Ok(if self.is_sorted()? { 0 } else { slack })
    }

    fn is_sorted(&self) -> Result<bool> {
        let Some(span) = self.switched_on("sort")? else { return Ok(false) };
        self.require_time(span, "'sort' sorts by", "or sort with ORDER BY")?;
        Ok(true)
    }

    fn follows(&self, location: &Location) -> Result<bool> {
        let Some(span) = self.switched_on("follow")? else { return Ok(false) };
        let (what, help) = match (location, self.format(location)?) {
            (Location::Stdin, _) => {
                ("standard input", "remove 'follow': a pipe is read as it comes")
            }
            (_, Format::Arrow | Format::Parquet) => {
                ("Arrow or Parquet", "remove 'follow', or follow CSV or JSON Lines")
            }
            (Location::File(path), _) if Compression::of_path(path).is_some() => {
                ("a compressed file", "remove 'follow', or follow the plain file")
            }
            _ if self.is_sorted()? => {
                ("a table that 'sort' must read to its end", "use 'slack' in place of 'sort'")
            }
            _ => return Ok(true),
        };
        Err(QueryError::new(span, format!("cannot follow {what}")).help(help))
    }

    /// Any path may be a named pipe, so only a table that is read whole is known not to be live.
    fn timeout(&self, location: &Location) -> Result<Option<Interval>> {
        let Some(Ident { span, .. }) = self.get("timeout") else { return Ok(None) };
        let what = match self.format(location)? {
            _ if location.video().is_some_and(|video| !video.is_live()) => "a video file",
            Format::Parquet => "Parquet",
            _ if self.is_sorted()? => "a table that 'sort' reads to its end",
            _ => return self.length("timeout", "'timeout' moves"),
        };
        Err(QueryError::new(*span, format!("'timeout' means nothing for {what}"))
            .help("remove it: only a live source can fall silent"))
    }

    /// An option that is a length of event time. `what` says what it does to that.
    fn length(&self, key: &str, what: &str) -> Result<Option<Interval>> {
        if let Some(value) = self.get(key) {
            self.require_time(value.span, what, "or remove the option")?;
        }
        self.interval(key)
    }

    /// An option that is a length of time by the wall clock.
    pub(super) fn duration(&self, key: &str) -> Result<Option<Duration>> {
        Ok(self.interval(key)?.map(|length| Duration::from_nanos(length.0.unsigned_abs())))
    }

    pub(super) fn interval(&self, key: &str) -> Result<Option<Interval>> {
        let Some(Ident { value, span, .. }) = self.get(key) else {
            return Ok(None);
        };
        interval::length(value).filter(|length| length.0 > 0).map(Some).ok_or_else(|| {
            QueryError::new(
                *span,
                format!("'{key}' must be a length of time above zero, with its unit"),
            )
            .help("write it as '1 day' or '90 minutes', in units from nanoseconds to weeks")
        })
    }

    /// The place of an option's value, if that is `'true'`.
    fn switched_on(&self, key: &str) -> Result<Option<Span>> {
        let is_on = self.choice(key, &SWITCH)? == Some(true);
        Ok(self.get(key).filter(|_| is_on).map(|value| value.span))
    }

    fn require_time(&self, span: Span, what: &str, otherwise: &str) -> Result<()> {
        let columns = &self.create.columns;
        let has_time =
            columns.is_empty() || columns.iter().any(|it| same_name(&it.name.value, "time"));
        if self.create.watermark.is_some() || self.connector == Connector::Video && has_time {
            return Ok(());
        }
        Err(QueryError::new(span, format!("{what} event time, but the table has none"))
            .help(format!("add a WATERMARK clause, {otherwise}")))
    }
}
