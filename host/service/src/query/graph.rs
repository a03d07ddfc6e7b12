//! A query's graph: its operators here, and those of which its nodes have told.

use symbiote_model::SERVER;

use super::gauge::Dials;
use super::{Life, Query};
use crate::graph::{History, Setting, Site, heed_camera};
use crate::{FragmentStatus, Graph, Operator, QueryState, QueryStatus};

impl Query {
    pub(super) fn graph(&self, life: &mut Life, status: &QueryStatus) -> Graph {
        let Ok(parts) = &self.parts else { return Graph::default() };
        self.sample(life);
        let life = &*life;
        let Some(cut) = self.cut() else {
            let site = Site::of(self.operators_here(life));
            return Graph::of(vec![life.counted(site, parts.script.site(), false)], &[]);
        };
        let site = |fragment: &FragmentStatus| {
            let heard = |node: &String| life.document.spread.as_ref()?.reports.get(node);
            let operators = match &fragment.node {
                Some(node) => heard(node).map(|it| it.operators.clone()).unwrap_or_default(),
                None => self.operators_here(life),
            };
            let name = fragment.node.as_deref().unwrap_or(SERVER);
            life.counted(Site::of_fragment(cut, fragment, operators), name, fragment.is_silent)
        };
        Graph::of(status.fragments.iter().map(site).collect(), &status.links)
    }

    /// Its operators at this site, with no counts.
    pub(super) fn operators_here(&self, Life { document, .. }: &Life) -> Vec<Operator> {
        let Ok(parts) = &self.parts else { return Vec::new() };
        let mut operators = match parts.script.plan() {
            // It has not started yet, or last ran in a release that stored none.
            Some(plan) if document.operators.is_empty() => {
                Setting::of_script(&parts.script, &document.device).unknown(plan)
            }
            _ => document.operators.clone(),
        };
        heed_camera(&mut operators, &parts.script, parts.camera.as_deref());
        operators
    }

    /// Reads the counts here into this site's history.
    pub(super) fn sample<'a>(&self, life: &'a mut Life) -> Option<&'a History> {
        let (parts, gauge) = (self.parts.as_ref().ok()?, life.journal.gauge.as_ref()?);
        let (usage, camera) = (life.journal.usage.as_ref(), parts.camera.as_deref());
        let reading = gauge.read(&Dials { sources: &self.sources(life), usage, camera });
        let history = life.journal.histories.entry(parts.script.site().into()).or_default();
        history.add(reading);
        Some(history)
    }

    /// Keeps the history going, so that whoever asks first gets a bottleneck too.
    pub(super) fn sample_if_due(&self, life: &mut Life) {
        let (Ok(parts), Some(gauge)) = (&self.parts, &life.journal.gauge) else { return };
        let clock = gauge.stopwatch.clock();
        let history = life.journal.histories.get(parts.script.site());
        if history.is_none_or(|history| history.is_due(clock.run, clock.micros)) {
            self.sample(life);
        }
    }
}

impl Life {
    /// Gives a site its latest counts. Those of a silent one say nothing of the last seconds.
    fn counted<'a>(&'a self, site: Site<'a>, name: &str, is_silent: bool) -> Site<'a> {
        let fits =
            |it: &&History| it.latest().is_some_and(|it| it.tallies.len() == site.operators.len());
        let Some(history) = self.journal.histories.get(name).filter(fits) else { return site };
        let stretch = match self.document.state {
            QueryState::Running => history.recent().filter(|_| !is_silent),
            _ => history.whole(),
        };
        Site { reading: history.latest(), stretch, ..site }
    }
}
