//! A rough model of the bytes on each link. It records each assumption that it uses.

use std::sync::Arc;

use symbiote_model::nanoseconds::SECOND;
use symbiote_model::plan::{Node, Op, Plan};
use symbiote_model::{DataType, Interval, Schema, Storage, Table};

use super::text::{figure, rate};
use super::{LinkExplanation, Rates, SourceRate};
use crate::kind::is_camera;
use crate::{Cut, Link};

const TABLE_ROWS: f64 = 1000.0;
const CAMERA_ROWS: f64 = 1.0;
/// 4 Mbit/s, as is usual for 720p in H.264.
const VIDEO_BYTES: f64 = 500_000.0;
const TEXT_BYTES: u64 = 12;
const KEYS: f64 = 10.0;
/// One row of so many differs from the last of its key.
const ROWS_A_CHANGE: f64 = 10.0;
const SESSION_ROWS: f64 = 10.0;
/// The stretch over which rows that are given once, at the end, are spread.
const RUN_SECONDS: f64 = 60.0;
/// Four a second, of 8 bytes.
const WATERMARK_BYTES: f64 = 32.0;

pub(super) struct Model<'a> {
    cut: &'a Cut,
    rates: &'a Rates,
    /// The rows a second of the links so far.
    links: Vec<f64>,
    assumptions: Vec<String>,
}

impl<'a> Model<'a> {
    pub fn new(cut: &'a Cut, rates: &'a Rates) -> Self {
        Self { cut, rates, links: Vec::new(), assumptions: Vec::new() }
    }

    pub fn assumptions(self) -> Vec<String> {
        self.assumptions
    }

    /// Links must come in order of their ids.
    pub fn explain(&mut self, link: &Link) -> LinkExplanation {
        let Link { id, from, to, table, sources } = link;
        let plan = &self.cut.fragment(from).expect("a link has a sender").plan;
        let is_sender = |node: &&Node| matches!(&node.op, Op::Write(it) if it == table);
        let rows = self.rows(plan, plan.nodes.iter().find(is_sender).expect("and it writes"));
        self.links.push(rows);
        let bytes_per_row = self.row_bytes(&table.schema);
        let watermarks = table.event_time.map_or(0.0, |_| {
            self.assume("a link with watermarks has 4 a second; framing is not counted", ());
            WATERMARK_BYTES
        });
        let bytes = rows * bytes_per_row as f64 + watermarks;
        let sources = self.baseline(sources);
        let source_bytes = sources.iter().map(|table| self.source_bytes(table)).sum();
        let names = sources.iter().map(|table| {
            format!("{} of `{}`", if is_camera(table) { "the video" } else { "all" }, table.name)
        });
        let columns = table.schema.columns().iter();
        LinkExplanation {
            id: *id,
            from: from.clone(),
            to: to.clone(),
            columns: columns.map(|it| format!("{} {}", it.name, it.data_type)).collect(),
            bytes_per_row,
            rows_per_second: rows,
            bytes_per_second: bytes,
            source: names.collect::<Vec<_>>().join(" and "),
            source_bytes_per_second: source_bytes,
            saved_bytes_per_second: source_bytes - bytes,
        }
    }

    /// The tables that a link is set against. One that is read once for a join has no rate, so it
    /// counts only if the link carries nothing else.
    fn baseline<'t>(&mut self, sources: &'t [Arc<Table>]) -> Vec<&'t Table> {
        let (once, flowing): (Vec<_>, Vec<_>) =
            sources.iter().map(Arc::as_ref).partition(|table| table.reading.is_first);
        if flowing.is_empty() {
            return once;
        }
        for table in once {
            self.assume(
                format!("`{}` is read once, so it adds nothing to a saving", table.name),
                (),
            );
        }
        flowing
    }

    /// The rows that a node gives in a second.
    fn rows(&mut self, plan: &Plan, node: &Node) -> f64 {
        let inputs: Vec<_> =
            node.inputs.iter().map(|input| self.rows(plan, &plan.nodes[input.node])).collect();
        let taken: f64 = inputs.iter().sum();
        let seconds = |length: Interval| length.0 as f64 / SECOND as f64;
        match &node.op {
            Op::Scan(table) => match self.cut.link_of(node) {
                Some(link) => self.links[link.id - 1],
                None => self.source_rows(table),
            },
            Op::Filter(conjuncts) => {
                let share = 0.5_f64.powi(conjuncts.len().min(64) as i32);
                self.assume("each condition keeps half of the rows", taken * share)
            }
            Op::Windows { window, .. } => taken * seconds(window.size) / seconds(window.slide),
            Op::Aggregate(it) => {
                let most = taken * seconds(it.window.size);
                self.groups(&it.keys).min(most) / seconds(it.window.slide)
            }
            Op::Totals(it) => {
                let groups = self.groups(&it.keys);
                self.once(groups).min(taken)
            }
            Op::Sessions(it) if it.calls.is_some() => {
                self.assume(format!("a session has {SESSION_ROWS} rows"), taken / SESSION_ROWS)
            }
            Op::Limit { take, .. } => self.once(*take as f64).min(taken),
            Op::Lookup(join) => self.assume("each row has one match", inputs[1 - join.table]),
            Op::Join(_) | Op::AsOf(_) => self.assume("each row has one match", inputs[0]),
            Op::Changes(_) | Op::Latest(_) => self
                .assume(format!("one row in {ROWS_A_CHANGE} is a change"), taken / ROWS_A_CHANGE),
            Op::Fuse(_) => self.assume("a fusion takes two rows for each", taken / 2.0),
            Op::Block(_) => self.assume("a block gives a row for each", taken),
            Op::Shed(_) => self.assume("no row is shed", taken),
            _ => taken,
        }
    }

    fn groups(&mut self, keys: &[usize]) -> f64 {
        if keys.is_empty() { 1.0 } else { self.assume(format!("there are {KEYS} keys"), KEYS) }
    }

    fn once(&mut self, rows: f64) -> f64 {
        self.assume(format!("a query that ends runs for {RUN_SECONDS} s"), rows / RUN_SECONDS)
    }

    fn measured(&self, table: &Table) -> SourceRate {
        let mut rates = self.rates.tables.iter();
        let rate = rates.find(|(name, _)| name.eq_ignore_ascii_case(&table.name));
        let rate = rate.map(|(_, rate)| *rate).unwrap_or_default();
        let sound = |figure: Option<f64>| figure.filter(|it| it.is_finite() && *it >= 0.0);
        SourceRate {
            rows_per_second: sound(rate.rows_per_second),
            bytes_per_second: sound(rate.bytes_per_second),
        }
    }

    fn source_rows(&mut self, table: &Table) -> f64 {
        match self.measured(table).rows_per_second {
            Some(rows) => {
                let rate = figure(rows);
                self.assume(format!("`{}` gives {rate} rows/s (measured)", table.name), rows)
            }
            None if is_camera(table) => {
                self.assume(format!("a camera gives {CAMERA_ROWS} row a second"), CAMERA_ROWS)
            }
            None => self.assume(format!("a table gives {TABLE_ROWS} rows/s"), TABLE_ROWS),
        }
    }

    fn source_bytes(&mut self, table: &Table) -> f64 {
        match self.measured(table).bytes_per_second {
            Some(bytes) => {
                self.assume(format!("`{}` takes {} (measured)", table.name, rate(bytes)), bytes)
            }
            None if is_camera(table) => {
                self.assume(format!("compressed video takes {}", rate(VIDEO_BYTES)), VIDEO_BYTES)
            }
            None => self.source_rows(table) * self.row_bytes(&table.schema) as f64,
        }
    }

    fn row_bytes(&mut self, schema: &Schema) -> u64 {
        let bytes = |data_type: DataType| match (data_type, data_type.storage()) {
            (DataType::Boolean | DataType::TinyInt, _) => 1,
            (DataType::SmallInt, _) => 2,
            (DataType::Int, _) => 4,
            (_, Storage::Int | Storage::Float) => 8,
            (_, Storage::Wide) => 16,
            (_, Storage::Text) => self.assume(format!("a text has {TEXT_BYTES} bytes"), TEXT_BYTES),
        };
        schema.columns().iter().map(|column| column.data_type).map(bytes).sum()
    }

    fn assume<T>(&mut self, assumption: impl Into<String>, value: T) -> T {
        let assumption = assumption.into();
        if !self.assumptions.contains(&assumption) {
            self.assumptions.push(assumption);
        }
        value
    }
}
