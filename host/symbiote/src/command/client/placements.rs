//! `symbiote profile --server`: runs a query in each placement, one after another, and compares.

use std::io::{BufRead, BufReader};
use std::time::{Duration, Instant, SystemTime};
use std::{process, thread};

use serde_json::{Value, json};
use ureq::http::Method;

use super::answers::{Agreement, Answer};
use super::arguments::{Connection, Placement};
use super::nodes;
use super::remote::{Remote, Route};
use super::show::{self, items, number, text};
use crate::failure::{self, Failure};
use crate::print;
use crate::signals::Stop;

const OPTIMISER: &str = "optimiser";
const ALL_AT_THE_SERVER: &str = "all=server";

const LOOK_EVERY: Duration = Duration::from_millis(25);
/// A query with no end has read all that there is once nothing has moved for this long.
const QUIET: Duration = Duration::from_secs(3);

pub struct Contest<'a> {
    pub sql: String,
    pub placement: Placement,
    pub longest: Duration,
    pub stop: &'a Stop,
}

/// A query that is dropped with this.
struct Temporary<'a> {
    remote: &'a Remote,
    name: String,
}

struct Outcome {
    status: Value,
    /// `finished`, `idle` or `cut short`.
    end: &'static str,
    /// Until the last of its counts moved.
    took: Duration,
}

impl Contest<'_> {
    pub fn hold(&self, connection: &Connection, pinned: &[String]) -> Result<(), Failure> {
        let remote = &Remote::new(connection)?;
        let mut all: Vec<_> = pinned.chunks(1).collect();
        let central = [ALL_AT_THE_SERVER.to_owned()];
        all.insert(0, &[]);
        all.extend((!pinned.contains(&central[0])).then_some(&central[..]));
        all.iter().try_for_each(|pins| self.check(remote, pins))?;
        self.stop
            .listen()
            .map_err(|why| Failure::Running(format!("cannot catch signals: {why}")))?;

        let (mut first, mut placements) = (None, Vec::new());
        for pins in all {
            let (Outcome { status, end, took }, answer) = self.run(remote, pins)?;
            let agreement = first.as_ref().map(|first| answer.compared_with(first));
            let bytes: u64 = items(&status["links"]).map(|it| number(&it["bytes_received"])).sum();
            placements.push(json!({
                "placement": pins.first().map_or(OPTIMISER, |pins| pins),
                "end": end,
                "seconds": took.as_secs_f64(),
                "rows_out": answer.rows.len(),
                "bytes": bytes,
                "links": status["links"],
                "answer": agreement.map(Agreement::name),
            }));
            first.get_or_insert(answer);
        }
        let differs = placements.iter().find(|it| it["answer"] == Agreement::Differs.name());
        let differs = differs.map(|it| text(&it["placement"]));
        let report = json!({"figures": "measured", "placements": placements});
        print(&if connection.json { format!("{report:#}") } else { shown(&report) })?;
        differs.map_or(Ok(()), |pins| {
            let help = "help: look for lost or late rows, as on a lossy link or after a timeout";
            Err(Failure::Running(format!("`{pins}` gives another answer\n  {help}")))
        })
    }

    /// A bad pin is found before anything runs, and so is a sink, which each run would write.
    fn check(&self, remote: &Remote, pins: &[String]) -> Result<(), Failure> {
        if symbiote_sql::essence(&self.sql).is_ok_and(|words| words.contains("insert into ")) {
            let what = "the script has an INSERT INTO, which each placement would carry out";
            return Err(Failure::Usage(format!("{what}\n  help: profile its SELECT alone")));
        }
        let route = self.placement.added_to(Route::of("explain")).pinned(pins);
        let explained = remote.post(&route, self.sql.as_bytes())?;
        if pins.is_empty() && items(&explained["fragments"]).next().is_none() {
            let what = "the query uses no node, so it has no placements to compare";
            let help = "help: give a table the option 'node', or leave out --server";
            return Err(Failure::Usage(format!("{what}\n  {help}")));
        }
        Ok(())
    }

    fn run(&self, remote: &Remote, pins: &[String]) -> Result<(Outcome, Answer), Failure> {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let name = format!("profile-{}-{}", process::id(), now.as_micros());
        let route = self.placement.added_to(Route::of("queries")).with("name", Some(&name));
        // A submission whose reply is lost may have made its query.
        let (query, began) = (Temporary { remote, name }, Instant::now());
        remote.post(&route.pinned(pins), self.sql.as_bytes())?;
        let outcome = self.watch(&query, began)?;
        let is_whole = outcome.end == "finished";
        let answer = Answer::new(query.rows()?, &outcome.status["columns"], is_whole);
        Ok((outcome, answer))
    }

    fn watch(&self, query: &Temporary<'_>, began: Instant) -> Result<Outcome, Failure> {
        let (mut last_counts, mut moved) = (Vec::new(), Instant::now());
        loop {
            let status = query.remote.get(&Route::query(&query.name))?;
            let sources = items(&status["fragments"]).flat_map(|it| items(&it["sources"]));
            let counts = sources.map(|it| &it["rows"]).chain([&status["rows_out"]]).map(number);
            let counts: Vec<_> = counts.collect();
            if counts != last_counts {
                (last_counts, moved) = (counts, Instant::now());
            }
            let all_are = |states: &[&str]| {
                items(&status["links"]).all(|link| states.iter().any(|it| link["state"] == *it))
            };
            let end = match status["state"].as_str() {
                _ if self.stop.is_asked() => return Err(Failure::Stopped),
                Some("failed" | "stopped") => return Err(Failure::Running(show::state(&status))),
                Some("finished") if all_are(&["ended"]) => Some("finished"),
                Some("finished") if moved.elapsed() >= QUIET => Some("finished"),
                _ if moved.elapsed() >= QUIET && all_are(&["up", "ended"]) => Some("idle"),
                _ => (began.elapsed() >= self.longest).then_some("cut short"),
            };
            if let Some(end) = end {
                let took = if end == "idle" { moved - began } else { began.elapsed() };
                return Ok(Outcome { status, end, took });
            }
            thread::sleep(LOOK_EVERY);
        }
    }
}

impl Temporary<'_> {
    /// They are refused if the server has not kept them all, which also bounds their memory.
    fn rows(&self) -> Result<Vec<Value>, Failure> {
        let route = Route::query(&self.name).then("results");
        let route = route.with("from", Some(0)).with("follow", Some(false));
        let reply = self.remote.exchange(Method::GET, &route, b"")??;
        let lines = BufReader::new(reply.into_body().into_reader()).lines();
        let rows = lines.map(|line| line.ok()?.parse().ok()).collect::<Option<_>>();
        rows.ok_or_else(|| Failure::Running(format!("the results of {} broke off", self.name)))
    }
}

impl Drop for Temporary<'_> {
    fn drop(&mut self) {
        match self.remote.exchange(Method::DELETE, &Route::query(&self.name), b"") {
            Ok(Ok(_)) => {}
            Ok(Err(refusal)) if refusal.kind() == "not_found" => {}
            _ => failure::warn(&format!("a query may be left: run `symbiote drop {}`", self.name)),
        }
    }
}

fn shown(report: &Value) -> String {
    let headings = ["placement", "bytes on links", "time", "end", "rows out", "answer"];
    let totals = show::table(headings, &report["placements"], |it| {
        let [name, bytes, end, rows, answer] =
            ["placement", "bytes", "end", "rows_out", "answer"].map(|key| text(&it[key]));
        [name, bytes, format!("{:.2} s", it["seconds"].as_f64().unwrap_or(0.0)), end, rows, answer]
    });
    let of_placement = |it: &Value| {
        items(&it["links"]).map(|link| json!([it["placement"], link])).collect::<Vec<_>>()
    };
    let links = items(&report["placements"]).flat_map(of_placement).collect();
    let links = show::table(["placement", "link", "rows", "bytes"], &links, |pair| {
        let [rows, bytes] = ["rows_received", "bytes_received"].map(|it| text(&pair[1][it]));
        [text(&pair[0]), nodes::ends(&pair[1]), rows, bytes]
    });
    let note = "All figures are measured. Times include the waits for checkpoints and reports.";
    show::paragraphs([totals, links, note.into()])
}
