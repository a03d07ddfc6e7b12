//! Sources and sinks in the test's own process, as the engine has them.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use symbiote_brokers::Resumption;
use symbiote_connect::{LiveSource, Malformed, Overseer, Tidings};
use symbiote_model::broker::Topic;
use symbiote_model::{Clock, Location, Result, RowBatch, Stored, Table};
use symbiote_realtime::SystemClock;

use crate::cluster::Cluster;
use crate::comes;
use crate::mosquitto::Mosquitto;

fn table(options: &str) -> (Arc<Table>, Topic) {
    let script = format!("CREATE TABLE t (n INT) WITH ({options}); SELECT n FROM t");
    let table = symbiote_sql::plan(&script).unwrap().scanned().next().unwrap().clone();
    let Location::Topic(topic) = &table.location else { panic!("{table:?}") };
    let topic = Topic::clone(topic);
    (table, topic)
}

/// The source of a query that takes checkpoints.
pub fn source(options: &str, bookmark: Option<&Stored>) -> Box<dyn LiveSource> {
    let (table, topic) = table(options);
    symbiote_brokers::source(
        &table,
        &topic,
        symbiote_model::Share::WHOLE,
        Some(Resumption { identity: "", bookmark }),
    )
    .unwrap()
}

pub struct Unexpected;

impl Tidings for Unexpected {
    fn malformed(&mut self, _: usize, row: Malformed<'_>) -> Result<()> {
        panic!("{row:?}")
    }

    fn warn(&mut self, warning: &str) {
        panic!("{warning}")
    }
}

/// Gives up on a sink as soon as it tells of an outage.
#[derive(Default)]
struct Impatient {
    warnings: Mutex<String>,
    has_given_up: AtomicBool,
}

impl Overseer for Impatient {
    fn warn(&self, warning: &str) {
        self.warnings.lock().unwrap().push_str(warning);
        self.has_given_up.store(true, SeqCst);
    }

    fn has_given_up(&self) -> bool {
        self.has_given_up.load(SeqCst)
    }
}

#[test]
fn a_sink_warns_its_overseer_of_a_dead_broker_and_waits_no_longer_than_it_does() {
    let (cluster, mut broker) = (Cluster::new(1), Mosquitto::open());
    cluster.stop();
    broker.stop();
    for options in [cluster.topic(""), broker.topic("t", "")] {
        let ((table, topic), overseer) = (table(&options), Arc::new(Impatient::default()));
        let mut sink = symbiote_brokers::sink(&table, &topic, Some(overseer.clone())).unwrap();
        let mut batch = RowBatch::new(&table.schema);
        (0..3).for_each(|n| batch.push().set_int(0, n));
        sink.rows(&batch.into()).unwrap();
        assert!(comes(|| overseer.warnings.lock().unwrap().contains("will keep trying")));
        sink.flush().unwrap();
        let error = sink.secure().unwrap_err().to_string();
        assert!(error.contains("stopped before the broker acknowledged 3 of"), "{error}");
    }
}

#[test]
fn an_mqtt_source_says_when_its_messages_came_and_not_when_they_were_read() {
    let broker = Mosquitto::open();
    let mut source = source(&broker.topic("t", ""), None);
    broker.await_subscriptions("t", 1);
    let before = SystemClock.now();
    broker.send("t", &crate::messages(0..2));
    assert!(comes(|| source.backlog() == 2));
    let after = SystemClock.now();
    assert_eq!(source.read(9, &mut Unexpected).unwrap().unwrap().1.len(), 2);
    let (first, last) = source.arrival().unwrap();
    assert!([before, first, last, after].is_sorted());
}
