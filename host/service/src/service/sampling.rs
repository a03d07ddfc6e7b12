//! Takes samples of the tables at this site, for its own profile or for its server's.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};
use std::{panic, thread};

use symbiote_connect::LiveSource;
use symbiote_engine::{Sample, Sampler, Streams};
use symbiote_model::broker::Protocol;
use symbiote_model::plan::Plan;
use symbiote_model::{Location, Stored, Table};

use super::{Catalog, Core, Service};
use crate::camera::{CameraSource, NodeCamera};
use crate::node::Order;
use crate::profile::Quota;
use crate::script::Script;
use crate::stream::StreamSource;
use crate::{Error, ErrorKind, Result, SampleOrder, Start, Submission, query};

/// Of each table.
pub const MOST_ROWS: u64 = 100_000;
/// Of all the tables of a query, each of which has an equal share.
pub const MOST_BYTES: usize = 32 << 20;
pub const SAMPLING_TIME: Duration = Duration::from_secs(10);

/// The streams and the camera here, each from the oldest row that is kept.
struct Kept<'a> {
    catalog: &'a Catalog,
    camera: Option<&'a Arc<NodeCamera>>,
}

impl Service {
    /// The samples that a server asks of this node, in a form that only the same release reads.
    pub fn sample(&self, order: &SampleOrder, is_abandoned: &AtomicBool) -> Result<Vec<u8>> {
        let (core, catalog, SampleOrder { order, quota }) =
            (&self.0, self.0.open_catalog()?, order);
        let no_node = || Error::new(ErrorKind::BadInput, "this service is no node");
        let site = core.config.site().ok_or_else(no_node)?;
        let script = core.cleared_for_sampling(&order.submission(), Some(order), &catalog)?;
        let here = script.whole().scanned().filter(|table| table.node.as_ref() == Some(&site));
        let share = MOST_BYTES / here.clone().count().max(1);
        let quota = Quota { rows: quota.rows.min(MOST_ROWS), bytes: quota.bytes.min(share) };
        Ok(Stored::of(&core.sample(script.whole(), here, &catalog, quota, is_abandoned)?).0)
    }
}

impl Core {
    /// A script that may reach its tables here, and all of whose tables have rows to take.
    pub(super) fn cleared_for_sampling(
        &self,
        submission: &Submission,
        order: Option<&Order>,
        catalog: &Catalog,
    ) -> Result<Script> {
        let script = self.review(submission, order, catalog)?.query_to("profile")?;
        script.whole().scanned().try_for_each(|table| check_keeps_rows(table))?;
        script.cleared(&self.policy)?;
        Ok(script)
    }

    pub(super) fn sample<'a>(
        &self,
        plan: &Plan,
        tables: impl Iterator<Item = &'a Arc<Table>>,
        catalog: &Catalog,
        Quota { rows, bytes }: Quota,
        is_abandoned: &AtomicBool,
    ) -> Result<Vec<Sample>> {
        let (deadline, max_state_bytes) =
            (Instant::now() + SAMPLING_TIME, self.config.limits.state_bytes);
        let goes_on = &|| !is_abandoned.load(Relaxed) && Instant::now() < deadline;
        let streams = &Kept { catalog, camera: self.premises.camera.as_ref() };
        side_by_side(tables, |table| match &table.location {
            // A profile declares nothing, so a stream that only its script has is empty.
            Location::Stream(name)
                if catalog.stream(name).is_err_and(|it| it.kind == ErrorKind::NotFound) =>
            {
                Ok(Sample::default())
            }
            _ => {
                let sampler = Sampler { rows, bytes, max_state_bytes, streams, goes_on };
                sampler.take(plan, table).map_err(query::failure)
            }
        })
    }
}

impl Streams for Kept<'_> {
    fn open(
        &self,
        table: &Arc<Table>,
        _: Option<&Stored>,
    ) -> symbiote_model::Result<Box<dyn LiveSource>> {
        let Location::Stream(name) = &table.location else {
            let absent = || Error::new(ErrorKind::BadQuery, "there is no camera").into_input();
            let camera = self.camera.ok_or_else(absent)?;
            let outset = camera.outset(Start::Oldest).map_err(Error::into_input)?;
            return Ok(Box::new(CameraSource::open(camera, table, &outset, None)?));
        };
        let stream = self.catalog.stream(name).map_err(Error::into_input)?;
        let (_early, start) = (stream.hold_all(None), stream.log.status().first_offset);
        Ok(Box::new(StreamSource::open(stream, table, (start, None), mpsc::channel().0, None)?))
    }
}

/// Refuses a table that has only what comes next, which a second reader could take from a query.
fn check_keeps_rows(table: &Table) -> Result<()> {
    let save = "save some of its rows with INSERT INTO, and profile on that file";
    let (what, help) = match &table.location {
        Location::Topic(topic) => match topic.protocol {
            Protocol::Kafka(_) => return Ok(()),
            Protocol::Mqtt(_) => ("an MQTT topic", save),
            Protocol::Dds(_) => ("a DDS topic", save),
        },
        Location::Video(video) if video.source.as_ref().is_some_and(|it| it.is_live()) => {
            ("a live camera", "make it a node's `--camera`, whose rows are kept, or record a clip")
        }
        Location::Violations => ("the stream of violations", save),
        _ => return Ok(()),
    };
    let what = format!("`{}` is {what}, which keeps no rows to sample", table.name);
    Err(Error::with_help(ErrorKind::BadQuery, what, help))
}

/// Works on each item in a thread of its own, so that one deadline serves all.
pub fn side_by_side<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let refused = |why| Error::new(ErrorKind::Unavailable, format!("cannot start a thread: {why}"));
    thread::scope(|scope| {
        let work = &work;
        let start = |item| thread::Builder::new().spawn_scoped(scope, move || work(item));
        let threads: Vec<_> = items.into_iter().map(start).collect();
        let ended = threads.into_iter().map(|thread| {
            thread.map_err(refused)?.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
        });
        ended.collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// It asks no service, which would have to be allowed to join a domain.
    #[test]
    fn a_dds_topic_keeps_no_rows() {
        let plan = symbiote_sql::plan(
            "CREATE TABLE t (n INT) WITH ('connector' = 'dds', 'topic' = 'T'); SELECT n FROM t",
        );
        let refusal = check_keeps_rows(plan.unwrap().scanned().next().unwrap()).unwrap_err();
        assert!(refusal.to_string().starts_with("`t` is a DDS topic"), "{refusal}");
    }
}
