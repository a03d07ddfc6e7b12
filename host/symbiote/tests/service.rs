//! The embedded service on a shared device. Its other behaviour is tested in its own crate.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use symbiote::service::arrow_array::cast::AsArray;
use symbiote::service::arrow_array::types::Int32Type;
use symbiote::service::arrow_array::{ArrayRef, Int32Array, RecordBatch, TimestampSecondArray};
use symbiote::service::{Next, Subscription};
use symbiote::{Device, Service};
use symbiote_abi::Word;
use symbiote_device::DeviceError;
use symbiote_model::plan::Plan;
use symbiote_offload::{Accelerator, Placement, place};
use symbiote_service as inner;
use symbiote_sim::{Simulator, Size};

/// A fabric whose link fails once whenever it is told to.
struct Flaky(Simulator, Arc<AtomicBool>);

impl symbiote_device::Device for Flaky {
    fn reset(&mut self) -> Result<(), DeviceError> {
        symbiote_device::Device::reset(&mut self.0)
    }

    fn exchange(&mut self, input: &[Word], output: &mut Vec<Word>) -> Result<usize, DeviceError> {
        if self.1.swap(false, SeqCst) {
            return Err(DeviceError("the cable is out".into()));
        }
        symbiote_device::Device::exchange(&mut self.0, input, output)
    }
}

/// Starts a query of each minute's highest speed, on a stream of the same name.
fn start(service: &Service, name: &str) -> Subscription {
    let sql = format!(
        "CREATE TABLE {name} (seen TIMESTAMP, speed INT, WATERMARK FOR seen AS seen)
         WITH ('connector' = 'stream');
         SELECT MAX(speed) FROM TUMBLE(TABLE {name}, DESCRIPTOR(seen), INTERVAL '1' MINUTE)
         GROUP BY window_start, window_end"
    );
    service.submit(name, &sql).unwrap();
    service.subscribe(name).unwrap()
}

fn push(service: &Service, name: &str, cars: &[(i64, i32)]) {
    let seen = TimestampSecondArray::from_iter_values(cars.iter().map(|car| car.0 * 60));
    let speed = Int32Array::from_iter_values(cars.iter().map(|car| car.1));
    let columns = [("seen", Arc::new(seen) as ArrayRef), ("speed", Arc::new(speed))];
    let receipt = service.push(name, &RecordBatch::try_from_iter(columns).unwrap()).unwrap();
    assert_eq!(receipt.rows, cars.len() as u64);
}

fn next(results: &mut Subscription) -> Vec<i32> {
    match results.next_within(Duration::from_secs(60)).unwrap() {
        Next::Batch(batch) => batch.column(0).as_primitive::<Int32Type>().values().to_vec(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn queries_share_a_device_outlive_its_reset_and_move_with_their_state() {
    let (folder, fails) = (tempfile::tempdir().unwrap(), Arc::new(AtomicBool::new(false)));
    let driver = Flaky(Simulator::new(Size::Small).unwrap(), fails.clone());
    let device = Device::from_driver(Box::new(driver)).unwrap();
    let service = Service::builder(folder.path()).device(&device).open().unwrap();
    let (mut cars, mut vans) = (start(&service, "cars"), start(&service, "vans"));

    // Each has an open window in the fabric, and is idle while the other works.
    push(&service, "vans", &[(0, 10), (1, 90)]);
    assert_eq!(next(&mut vans), [10]);
    push(&service, "cars", &[(0, 20), (1, 80)]);
    assert_eq!(next(&mut cars), [20]);

    fails.store(true, SeqCst);
    for (name, results, fastest) in [("cars", &mut cars, 80), ("vans", &mut vans, 90)] {
        push(&service, name, &[(1, 5), (2, 70)]);
        assert_eq!(next(results), [fastest]);
        service.stop(name).unwrap();
        assert!(service.query(name).unwrap().failover.unwrap().contains("the cable is out"));
    }

    for (minute, on) in [(2, "custom"), (3, "cpu"), (4, "custom")] {
        service.start_on("cars", on).unwrap();
        push(&service, "cars", &[(minute, 5), (minute + 1, 70)]);
        assert_eq!(next(&mut cars), [70]);
        let status = service.query("cars").unwrap();
        assert_eq!((&*status.device, status.failover), (on, None));
    }
    assert!(matches!(cars.next_within(Duration::ZERO), Ok(Next::TimedOut)));
}

/// A fabric as the service's core takes it, which has the graph that the public service lacks.
struct Bare(Accelerator);

impl inner::Device for Bare {
    fn name(&self) -> &str {
        "bare"
    }

    fn place(&self, plan: &Plan, _: inner::Offload, _: &mut dyn FnMut(&str)) -> Placement {
        place(plan, Some(&self.0))
    }
}

#[test]
fn the_graph_and_the_plan_follow_a_query_into_software_when_its_device_fails() {
    let (folder, fails) = (tempfile::tempdir().unwrap(), Arc::new(AtomicBool::new(false)));
    let driver = Flaky(Simulator::new(Size::Small).unwrap(), fails.clone());
    let mut config = inner::Config::new(folder.path());
    config.devices = vec![Arc::new(Bare(Accelerator::open(Box::new(driver)).unwrap()))];
    let service = inner::Service::open(config).unwrap();
    let sql = "CREATE TABLE t (n INT) WITH ('connector' = 'stream');
               SELECT n + 1 FROM t WHERE n > 1";
    service.submit(&inner::Submission { sql: sql.into(), ..Default::default() }).unwrap();
    let operators = || service.query("q1").unwrap().graph.operators;
    let kinds = || operators().into_iter().map(|it| it.kind).collect::<Vec<_>>();
    assert_eq!(kinds(), ["scan", "split-choose", "filter", "map", "merge", "result"]);
    let plan = || service.query("q1").unwrap().plan;
    assert!(plan().contains("fabric  ║ filter"), "{}", plan());

    fails.store(true, SeqCst);
    service.pusher("t").unwrap().push(inner::Push::Csv(b"n\n1\n2\n3\n")).unwrap();
    let has_rows = |_| {
        std::thread::sleep(Duration::from_millis(20));
        service.query("q1").unwrap().status.rows_out == 2
    };
    assert!((0..3000).any(has_rows));
    assert_eq!(kinds(), ["scan", "filter", "map", "result"]);
    assert!(plan().contains("host    filter") && !plan().contains("fabric"), "{}", plan());
    let filter = &operators()[1];
    assert!(filter.place == inner::Place::Host && filter.reasons[1].contains("the cable is out"));
    assert_eq!(filter.counts.map(|it| [it.rows_in, it.rows_out]), Some([3, 2]));
}

#[cfg(feature = "mqtt")]
#[test]
fn a_query_whose_broker_is_dead_says_so_and_can_be_stopped_and_dropped() {
    use symbiote::service::QueryState;

    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let (broker, folder) = (listener.local_addr().unwrap(), tempfile::tempdir().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(drop));
    let service = Service::builder(folder.path()).allow_broker(broker.to_string()).open().unwrap();
    let sql = format!(
        "CREATE TABLE t (n INT) WITH ('connector' = 'stream');
         CREATE TABLE o (n INT) WITH ('connector' = 'mqtt', 'broker' = '{broker}', 'topic' = 'o');
         INSERT INTO o SELECT n FROM t"
    );
    let until = |name, holds: fn(&symbiote::service::QueryStatus) -> bool| {
        let is_met = |_| {
            std::thread::sleep(Duration::from_millis(20));
            holds(&service.query(name).unwrap())
        };
        assert!((0..3000).any(is_met), "{:?}", service.query(name));
    };
    let names = ["stopped", "dropped", "closed"];
    names.iter().for_each(|name| service.submit(name, &sql).unwrap());
    let numbers: ArrayRef = Arc::new(Int32Array::from(vec![1]));
    service.push("t", &RecordBatch::try_from_iter([("n", numbers)]).unwrap()).unwrap();
    for name in names {
        until(name, |it| it.sources["t"].rows == 1);
        until(name, |it| it.warnings.iter().any(|it| it.contains("will keep trying")));
    }
    service.stop("stopped").unwrap();
    let status = service.query("stopped").unwrap();
    assert_eq!(status.state, QueryState::Stopped);
    assert!(status.warnings.last().unwrap().contains("before a sink took all"), "{status:?}");
    service.drop_query("dropped").unwrap();
    service.close().unwrap();
}

#[test]
fn the_status_accounts_for_every_row_of_a_query_that_sheds() {
    let folder = tempfile::tempdir().unwrap();
    let service = Service::builder(folder.path()).open().unwrap();
    let sql = "CREATE TABLE cars (seen TIMESTAMP, speed INT) WITH ('connector' = 'stream');
        SET 'deadline' = '100us'; SET 'shed' = 'random'; SELECT speed FROM cars";
    service.submit("q", sql).unwrap();
    push(&service, "cars", &[(0, 50); 20_000]);
    let is_behind = |_: &_| service.query("q").unwrap().sources["cars"].backlog > 0;
    (0..6000).take_while(is_behind).for_each(|_| std::thread::sleep(Duration::from_millis(10)));
    service.stop("q").unwrap();
    let status = service.query("q").unwrap();
    let (shed, timing) = (status.sources["cars"].shed, status.timing.unwrap());
    assert!(shed > 0 && shed + status.rows_out == 20_000, "{shed} {}", status.rows_out);
    assert_eq!(timing.latency.map_or(0, |latency| latency.rows), status.rows_out);
}
