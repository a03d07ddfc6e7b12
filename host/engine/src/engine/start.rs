//! Opens a query's sources, operators and sinks, where its last checkpoint left them.

use std::sync::Arc;

use symbiote_connect::Rejects;
use symbiote_crew::Crew;
use symbiote_model::{Error, Result};
use symbiote_offload::Placement;
use symbiote_realtime::SystemClock;

use super::recovery::Checkpointer;
use super::{Engine, Outputs, Surroundings};
use crate::Settings;
use crate::graph::{Exits, Graph};
use crate::inlet::Access;
use crate::ledger::{Ledger, Record};
use crate::outlets::Outlets;
use crate::pipeline::{Pipeline, open_inlets};
use crate::scales::Scales;
use crate::team::Team;
use crate::timing::{Cause, Timekeeper, Violations};

impl<'a> Engine<'a> {
    /// Opens the sources and starts the operators. Nothing is read yet.
    pub fn start(placement: Placement, settings: Settings, outputs: Outputs<'a>) -> Result<Self> {
        Self::start_with(placement, settings, outputs, Surroundings::default())
    }

    /// The same, but in a service, or where the query's last checkpoint left it.
    pub fn start_with(
        Placement { plan, stages, meter }: Placement,
        settings: Settings,
        Outputs { sink, rejects, warn }: Outputs<'a>,
        around: Surroundings<'a>,
    ) -> Result<Self> {
        let Surroundings {
            streams, links, samples, recovery, overseer, scheduler, natives, ..
        } = around;
        let settings = Settings { batch_rows: settings.batch_rows.max(1), ..settings };
        let crew = start_crew(settings.threads)?;
        let rejects_file = recovery.as_ref().and_then(|recovery| recovery.rejects.as_deref());
        let records_rejects = rejects.is_some() || rejects_file.is_some();
        let opened =
            recovery.as_ref().map(|it| Checkpointer::open(it, &plan, records_rejects, warn));
        let (checkpointer, checkpoint) = opened.transpose()?.unzip();
        let (folder, checkpoint) =
            (checkpointer.as_ref().map(|it| &it.folder), checkpoint.flatten());
        let identity = folder.map(|folder| folder.identity());
        let mut team =
            around.membership.map(|membership| Team::new(membership, &stages, settings.batch_rows));
        let opening = team.as_mut().map(|it| it.open(checkpoint.as_ref(), identity)).transpose()?;

        // A sink that is written in place must not lose what it held to a source that is missing.
        let timeline = around.timeline.unwrap_or_else(|| Arc::new(SystemClock));
        let violations = Arc::<Violations>::default();
        let access = Access {
            settings: &settings,
            crew: crew.as_ref(),
            streams,
            links,
            samples,
            natives,
            timeline: &timeline,
            violations: &violations,
            identity: opening.as_ref().map_or(identity, |it| it.identity.as_deref()),
        };
        let inlets = match team.as_ref().zip(opening.as_ref()) {
            Some((team, it)) => {
                let sources = it.past.as_ref().map(|(sources, _)| &**sources);
                open_inlets(&plan, access, &team.portions(it), sources)?
            }
            None => open_inlets(&plan, access, &[], checkpoint.as_ref().map(|it| &*it.sources))?,
        };

        let marks = checkpoint.as_ref().map(|checkpoint| &*checkpoint.outlets);
        let past = folder.map(|folder| (folder.path(), marks));
        let mut outlets = Outlets::new(&plan, sink, access, past, overseer)?;
        outlets.attach(&stages);
        crew.iter().for_each(|crew| outlets.share_with(crew));
        let mark = checkpoint.as_ref().and_then(|checkpoint| checkpoint.rejects.as_ref());
        let record = match team.as_ref().is_some_and(|team| team.sends_rejects) {
            true => Some(Rejects::new(Record::Unsent(Vec::new()))),
            false => Record::open(rejects, rejects_file, mark)?,
        };
        let mut ledger = Ledger::new(record, warn);
        inlets.iter().for_each(|inlet| ledger.open_account(inlet, settings.rows_a_source));

        let scales = Scales::new(settings.max_state_bytes, &stages);
        let time = (timeline.clone(), violations.clone());
        let mut keeper =
            Timekeeper::new(plan.timing, &inlets, settings.batch_rows, time, scheduler);
        keeper.attach(&plan, &stages);
        let whole = team.as_ref().map_or(&plan, |team| &team.division.whole);
        let pipeline = Pipeline::new(whole, inlets, Graph::new(stages, access, &outlets)?);
        let exits = Exits {
            outlets,
            ledger,
            scales,
            watch: None,
            failed: None,
            cause: Cause::default(),
            team,
        };
        let mut engine = Self {
            pipeline,
            exits,
            plan,
            meter,
            settings,
            crew,
            streams,
            links,
            natives,
            checkpointer,
            keeper,
        };
        match opening {
            Some(opening) => engine.resume_together(opening, checkpoint.as_ref())?,
            None => {
                engine.resume(checkpoint.as_ref()).or_else(|failure| engine.survive(failure))?
            }
        }
        Ok(engine)
    }
}

fn start_crew(threads: usize) -> Result<Option<Crew>> {
    let crew = (threads > 1).then(|| Crew::new(threads)).transpose();
    crew.map_err(|why| Error::Machine(format!("cannot start {threads} threads: {why}")))
}
