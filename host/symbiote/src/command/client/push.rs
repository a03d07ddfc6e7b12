//! `symbiote push`: a file or a pipe into a stream, piece by piece.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use clap::ValueEnum;
use serde_json::{Value, json};

use super::arguments::{Format, Push, spelled};
use super::pieces::Pieces;
use super::remote::{Refusal, Remote, Route};
use super::show::{items, number, text};
use crate::failure::{self, Failure};

/// Larger pieces are no faster, and make queries wait longer for their rows.
const PIECE_BYTES: u64 = 4 << 20;
/// The malformed rows that are told one by one.
const MOST_SKIPPED: usize = 10;

#[derive(Default)]
struct Totals {
    rows: u64,
    malformed: u64,
    skipped: Vec<Value>,
}

pub fn push(remote: &Remote, arguments: &Push) -> Result<Value, Failure> {
    let file = arguments.file.as_deref().filter(|&file| file != Path::new("-"));
    let name = file.map_or("stdin".to_owned(), |file| file.display().to_string());
    let unreadable = |why: io::Error| Failure::Running(format!("cannot read {name}: {why}"));
    let input: Box<dyn Read + Send> = match file {
        Some(file) => Box::new(File::open(file).map_err(unreadable)?),
        None => Box::new(io::stdin()),
    };
    let stream = Route::stream(&arguments.stream);
    let columns = items(&remote.get(&stream)?["columns"]).map(|it| text(&it["name"])).collect();
    let most_bytes = number(&remote.get(&Route::of("limits"))?["push_bytes"]).min(PIECE_BYTES);
    let format = arguments.format.or_else(|| named_format(file?));
    let mut pieces =
        Pieces::new(input, format, columns, most_bytes as usize).map_err(unreadable)?;

    let mut totals = Totals::default();
    while let Some(piece) = pieces.next().map_err(|why| totals.cut_short(unreadable(why)))? {
        let route = stream.clone().then("rows").with("format", Some(spelled(piece.format)));
        match remote.offer(&route, &piece.body).map_err(|why| totals.cut_short(why))? {
            Ok(receipt) => totals.add(&receipt, &name, piece.shift),
            // Every row of this piece is malformed, but those of another may not be.
            Err(Refusal(reply)) if reply["receipt"].is_object() => {
                totals.add(&reply["receipt"], &name, piece.shift);
            }
            // Narrow rows take far more room once they are decoded.
            Err(refusal) if refusal.kind() == "too_large" && pieces.halve(&piece) => {}
            Err(refusal) => return Err(totals.cut_short(refusal.into())),
        }
    }
    let Totals { rows, malformed, skipped } = totals;
    if rows == 0 && malformed > 0 {
        let help = format!("compare them with `symbiote inspect --stream {}`", arguments.stream);
        let what = format!("every row of {name} is malformed, so none was pushed");
        return Err(Failure::Running(format!("{what}\n  help: {help}")));
    }
    Ok(json!({"rows": rows, "malformed": malformed, "skipped": skipped}))
}

/// A name tells more than a first line, which may be a title or a comment.
fn named_format(file: &Path) -> Option<Format> {
    Format::from_str(file.extension()?.to_str()?, true).ok()
}

impl Totals {
    fn add(&mut self, receipt: &Value, input: &str, shift: u64) {
        self.rows += number(&receipt["rows"]);
        self.malformed += number(&receipt["malformed"]);
        for row in items(&receipt["skipped"]).take(MOST_SKIPPED - self.skipped.len()) {
            let (line, reason) = (number(&row["line"]) + shift, text(&row["reason"]));
            failure::warn(&format!("{input}:{line}: {reason}"));
            self.skipped.push(json!({"line": line, "reason": reason}));
        }
    }

    /// Whoever tries again must know what has gone in already.
    fn cut_short(&self, failure: Failure) -> Failure {
        let (Failure::Usage(why) | Failure::Running(why)) = failure else { return failure };
        Failure::Running(match self.rows + self.malformed {
            0 => why,
            rows => format!(
                "{why}\n  note: the first {rows} rows were acknowledged before this piece, \
                 whose lines the server counts afresh"
            ),
        })
    }
}
