//! `symbiote subscribe`: prints whole rows as they come, and goes on where a reply was cut.

use std::io::{self, Read, Write};
use std::thread;
use std::time::Duration;

use symbiote_server::{LOG_HEADER, OFFSET_HEADER};
use ureq::http::Method;

use super::arguments::{Format, Subscribe, spelled};
use super::lines;
use super::remote::{Remote, Route};
use super::show::{items, text};
use crate::failure::{self, Failure};
use crate::outputs;

const READ_BYTES: usize = 64 << 10;
/// The pause before asking again, so that a link that cuts every reply is not flooded.
const PAUSE: Duration = Duration::from_millis(100);

struct Subscriber<'a> {
    arguments: &'a Subscribe,
    format: Format,
    /// The offset of the next row, once the server has told it.
    offset: Option<u64>,
    /// What that offset belongs to.
    log: Option<String>,
    rows_left: Option<u64>,
    has_printed_header: bool,
}

pub fn subscribe(remote: &Remote, arguments: &Subscribe) -> Result<(), Failure> {
    let format = if arguments.server.json { Format::Jsonl } else { arguments.format };
    let (log, rows_left) = (arguments.log.clone(), arguments.limit);
    let mut subscriber =
        Subscriber { arguments, format, offset: None, log, rows_left, has_printed_header: false };
    loop {
        // After a cut, this brings more rows or the reason for it.
        let reply = remote.exchange(Method::GET, &subscriber.route(), b"");
        let reply = match reply.map_err(|failure| subscriber.cut_short(failure))? {
            Ok(reply) => reply,
            // There is no going on from rows that are gone.
            Err(refusal) if refusal.kind() == "gone" => return Err(refusal.into()),
            Err(refusal) => return Err(subscriber.cut_short(refusal.into())),
        };
        let header = |name| {
            let value = reply.headers().get(name).and_then(|value| value.to_str().ok());
            value.ok_or_else(|| remote.stranger())
        };
        subscriber.offset = Some(header(OFFSET_HEADER)?.parse().map_err(|_| remote.stranger())?);
        subscriber.log = Some(header(LOG_HEADER)?.to_owned());
        if subscriber.print(reply.into_body().into_reader()).map_err(outputs::unwritable)? {
            if !arguments.target.stream {
                warn_of_missing_rows(remote, &arguments.target.route());
            }
            return Ok(());
        }
        thread::sleep(PAUSE);
    }
}

/// Says so if the answer may be short. The rows are printed, so it is no failure if it cannot ask.
fn warn_of_missing_rows(remote: &Remote, query: &Route) {
    let Ok(query) = remote.get(query) else { return };
    let count = |list: &str, field: &str, words: &str| {
        let sum: u64 = items(&query[list]).filter_map(|it| it[field].as_u64()).sum();
        (sum > 0).then(|| format!("{sum} {words}"))
    };
    let counts = [count("sources", "late", "late"), count("links", "lost", "lost on a link")];
    let counts: Vec<_> = counts.into_iter().flatten().collect();
    if !counts.is_empty() {
        let (name, counts) = (text(&query["name"]), counts.join(", "));
        failure::warn(&format!(
            "`{name}` has left rows out ({counts}), so its answer may be short\n  \
             help: `symbiote inspect {name}` says where and why"
        ));
    }
}

impl Subscriber<'_> {
    fn route(&self) -> Route {
        let Subscribe { target, from, committed, no_follow, .. } = self.arguments;
        (target.route().then(if target.stream { "rows" } else { "results" }))
            .with("format", Some(spelled(self.format)))
            .with("from", Some(self.offset.map_or(from.clone(), |offset| offset.to_string())))
            .with("log", self.log.as_ref())
            .with("committed", Some(committed))
            .with("follow", Some(!no_follow))
            .with("limit", self.rows_left)
    }

    /// Returns whether the reply ended properly.
    fn print(&mut self, mut reply: impl Read) -> io::Result<bool> {
        let (mut buffer, mut held) = (vec![0; READ_BYTES], Vec::new());
        let (mut stdout, mut is_at_header) = (io::stdout().lock(), self.format == Format::Csv);
        loop {
            match reply.read(&mut buffer) {
                Ok(0) => return Ok(true),
                Ok(length) => held.extend(&buffer[..length]),
                Err(_) => return Ok(false),
            }
            let (mut start, mut end) = (0, 0);
            for row_end in lines::row_ends(&held, self.format) {
                end = row_end;
                if !std::mem::take(&mut is_at_header) {
                    self.offset = self.offset.map(|offset| offset + 1);
                    self.rows_left = self.rows_left.map(|rows| rows.saturating_sub(1));
                } else if std::mem::replace(&mut self.has_printed_header, true) {
                    start = end;
                }
            }
            stdout.write_all(&held[start..end])?;
            held.drain(..end);
        }
    }

    fn cut_short(&self, failure: Failure) -> Failure {
        match (failure, self.offset.zip(self.log.as_ref())) {
            (Failure::Usage(why) | Failure::Running(why), Some((offset, log))) => {
                let place = format!("--from {offset} --log {log}");
                Failure::Running(format!("{why}\n  note: the next row is `{place}`"))
            }
            (failure, _) => failure,
        }
    }
}
