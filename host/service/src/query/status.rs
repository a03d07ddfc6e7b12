//! A query's figures: how they come from the engine, and how they are shown.

use std::time::SystemTime;

use symbiote_engine::{Front, Report, SourceCounts, StageCounts};
use symbiote_fragment::Cut;
use symbiote_model::Location;

use super::{Document, Life, Query};
use crate::log::Log;
use crate::script::Script;
use crate::{
    CheckpointStatus, ColumnStatus, FragmentStatus, QueryDetails, QueryStatus, SinkStatus,
    SourceStatus, TimingStatus, lock, name, node,
};

const NANOSECONDS_A_MILLISECOND: i64 = 1_000_000;

impl Life {
    /// Takes the engine's latest counts.
    pub(super) fn note(&mut self, script: &Script, report: Report, stages: Vec<StageCounts>) {
        let Report {
            sources,
            fronts,
            rows_out,
            sinks,
            usage,
            checkpoints,
            failover,
            punctuality,
            ..
        } = report;
        let Self { document, journal, .. } = self;
        if let Some(gauge) = &mut journal.gauge {
            gauge.note(stages, &fronts);
        }
        document.sources = sources.into_iter().zip(fronts).map(source).collect();
        document.sources.iter_mut().zip(&punctuality.shed).for_each(|(it, shed)| it.shed = *shed);
        document.timing = script.keeps_time().then(|| TimingStatus::new(punctuality));
        document.sinks =
            sinks.into_iter().map(|(table, rows)| SinkStatus { table, rows }).collect();
        document.rows_out = rows_out;
        journal.usage = Some(usage).filter(|usage| !usage.operators.is_empty());
        journal.failover = failover;
        if checkpoints.taken != journal.checkpoints.count {
            let now = SystemTime::UNIX_EPOCH.elapsed().ok();
            journal.checkpoints = CheckpointStatus {
                count: checkpoints.taken,
                last_bytes: checkpoints.last_bytes,
                last_seconds: checkpoints.last_pause.as_secs_f64(),
                last_at_ms: now.map(|now| now.as_millis() as i64),
            };
        }
    }
}

impl Query {
    pub fn status(&self) -> QueryStatus {
        self.status_of(&lock(&self.life))
    }

    pub fn details(&self) -> QueryDetails {
        let mut life = lock(&self.life);
        let (status, sql) = (self.status_of(&life), life.document.sql.clone());
        let graph = self.graph(&mut life, &status);
        let Document { spread, pins, .. } = &life.document;
        let pins = spread.as_ref().map_or(pins, |spread| &spread.pins).clone();
        let (mut plan, mut rejects) = (life.document.plan.clone(), life.journal.rejects());
        let mut warnings: Vec<_> = life.journal.warnings.iter().cloned().collect();
        drop(life);
        if let (Some(cut), Ok(parts)) = (self.cut(), &self.parts) {
            plan = node::planned(cut, &status.fragments, &parts.network.registry);
            plan += &node::measured(&status.links);
        }
        for fragment in &status.fragments {
            let Some(node) = &fragment.node else { continue };
            warnings.extend(fragment.warnings.iter().map(|it| format!("on node `{node}`: {it}")));
            rejects.extend_from_slice(&fragment.rejects);
        }
        let sql = symbiote_sql::redacted(&sql);
        QueryDetails { status, sql, plan, graph, pins, warnings, rejects }
    }

    fn status_of(&self, life @ Life { document, journal, .. }: &Life) -> QueryStatus {
        let (fragments, links) = self.fragments(life);
        let ((sources, sinks), timing) = match self.cut() {
            Some(cut) => (tables(cut, &fragments), timing(cut, &fragments)),
            None => ((self.sources(life), document.sinks.clone()), document.timing.clone()),
        };
        QueryStatus {
            name: self.name.clone(),
            state: document.state,
            error: document.error.clone(),
            device: document.device.clone(),
            offload: document.offload,
            failover: journal.failover.clone(),
            columns: ColumnStatus::all(self.results().map(|results| &results.schema)),
            sources,
            sinks,
            rows_out: document.rows_out,
            results: self.results().map(|results| results.status()).unwrap_or_default(),
            checkpoints: journal.checkpoints.clone(),
            usage: journal.usage.clone(),
            latency: journal.latency.clone(),
            timing,
            fragments,
            links,
        }
    }

    /// The offset up to which it has read each stream, in words.
    pub(super) fn places(&self) -> Vec<String> {
        let document = &lock(&self.life).document;
        let place = |(_, log, next): (_, &Log, _)| format!("offset {next} of {}", log.title);
        self.positions(document).into_iter().map(place).collect()
    }

    /// The backlog of a stream is worked out anew, as it grows most when the query cannot tell.
    pub(super) fn sources(&self, Life { document, .. }: &Life) -> Vec<SourceStatus> {
        let mut sources = document.sources.clone();
        for (source, log, next) in self.positions(document) {
            sources[source].backlog = log.status().committed_offset.saturating_sub(next);
        }
        sources
    }

    /// Each source that is a stream: its index, its log, and the offset of its next row.
    fn positions(&self, document: &Document) -> Vec<(usize, &Log, u64)> {
        let (Ok(parts), mut positions) = (&self.parts, Vec::new()) else { return Vec::new() };
        for (at, (source, table)) in document.sources.iter().zip(parts.script.inputs()).enumerate()
        {
            if let Location::Stream(name) = &table.location {
                let key = name::key(name);
                let next = document.starts[&key].saturating_add(source.rows);
                positions.push((at, &*parts.streams[&key].log, next));
            }
        }
        positions
    }
}

/// The tables of all sites. A link counts among them only once it has had late or shed rows.
fn tables(cut: &Cut, fragments: &[FragmentStatus]) -> (Vec<SourceStatus>, Vec<SinkStatus>) {
    let is_link = |table: &str| cut.links.iter().any(|link| link.table.name == table);
    let sources = fragments.iter().flat_map(|it| &it.sources);
    let sinks = fragments.iter().flat_map(|it| &it.sinks);
    (
        sources.filter(|it| !is_link(&it.table) || it.late > 0 || it.shed > 0).cloned().collect(),
        sinks.filter(|it| !is_link(&it.table)).cloned().collect(),
    )
}

fn timing(cut: &Cut, fragments: &[FragmentStatus]) -> Option<TimingStatus> {
    let sites = fragments.iter().zip(&cut.fragments);
    TimingStatus::of_sites(
        sites.filter_map(|(it, cut)| Some((it.timing.as_ref()?, cut.gives_results()))),
    )
}

fn source(((table, counts), front): ((String, SourceCounts), Front)) -> SourceStatus {
    let SourceCounts { rows, late, malformed } = counts;
    let watermark_ms = front.watermark.map(|time| time.div_euclid(NANOSECONDS_A_MILLISECOND));
    SourceStatus { table, rows, late, malformed, shed: 0, watermark_ms, backlog: front.backlog }
}
