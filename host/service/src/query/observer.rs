//! What a query's thread does between the steps of its engine.

use std::ops::ControlFlow;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant, SystemTime};

use symbiote_engine::Engine;

use super::Life;
use super::feeds::Feeds;
use crate::{Tempo, lock};

/// How often a query with small batches publishes its figures, which would cost more than those.
const PUBLISH_EVERY: Duration = Duration::from_millis(10);

pub struct Observer<'a> {
    feeds: &'a Feeds<'a>,
    /// When each push that has been read arrived.
    arrived: Receiver<SystemTime>,
    started: SystemTime,
    last_step: Instant,
    next_figures: Instant,
    rows: u64,
    earlier_bytes: u64,
}

impl<'a> Observer<'a> {
    pub fn new(feeds: &'a Feeds<'a>, arrived: Receiver<SystemTime>) -> Self {
        let (document, now) = (&lock(&feeds.query.life).document, Instant::now());
        Self {
            feeds,
            arrived,
            started: SystemTime::now(),
            last_step: now,
            next_figures: now,
            rows: document.sources.iter().map(|source| source.rows).sum(),
            earlier_bytes: document.source_bytes,
        }
    }

    /// Publishes the engine's figures, and stops it when that is asked for or another fragment has
    /// failed. It keeps the engine waiting while a link's buffer is full.
    pub fn after_step(&mut self, engine: &Engine) -> ControlFlow<()> {
        let Feeds { query, parts, .. } = *self.feeds;
        let goes_on = |life: &Life| life.halt.is_none() && query.failure(life).is_none();
        let (full_link, mut life) = (parts.ends.full_link(), lock(&query.life));
        self.time_step(engine, &mut life);
        let has_large_batches = parts.script.tempo() == Tempo::Checkpointed;
        if has_large_batches || full_link.is_some() || Instant::now() >= self.next_figures {
            self.publish(engine, &mut life);
            query.sample_if_due(&mut life);
        }
        drop(life);
        if let Some(link) = full_link {
            let is_full = |life: &Life| goes_on(life) && parts.ends.full_link().is_some();
            query.timed_as_send(link, || query.wait_while(None, is_full));
        }
        self.last_step = Instant::now();
        if goes_on(&lock(&query.life)) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    pub(super) fn publish(&mut self, engine: &Engine, life: &mut Life) {
        let report = engine.report();
        let videos = report.fronts.iter().filter_map(|front| front.video);
        let bytes = engine.file_bytes() + videos.map(|video| video.bytes).sum::<u64>();
        let stream_bytes = self.feeds.stream_bytes.load(Relaxed);
        life.document.source_bytes = self.earlier_bytes + bytes + stream_bytes;
        life.note(&self.feeds.parts.script, report, engine.stage_counts());
        self.next_figures = Instant::now() + PUBLISH_EVERY;
    }

    fn time_step(&mut self, engine: &Engine, life: &mut Life) {
        // A row that is older than this run has not waited for it.
        for at in self.arrived.try_iter() {
            life.journal.latency.observe(at.max(self.started).elapsed().unwrap_or_default());
        }
        let before = std::mem::replace(&mut self.rows, engine.progress().rows);
        if life.document.starts.is_empty() && self.rows > before {
            life.journal.latency.observe(self.last_step.elapsed());
        }
    }
}
