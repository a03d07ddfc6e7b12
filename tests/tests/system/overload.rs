//! The engine steers the filter core, on a virtual clock, at three times a query's capacity.

use std::sync::Arc;
use std::time::Duration;

use symbiote_abi::{Size, Word};
use symbiote_connect::Sink;
use symbiote_device::{Device, DeviceError};
use symbiote_engine::{Engine, Outputs, Report, Settings, Surroundings};
use symbiote_model::{Clock, Result, RowBatch};
use symbiote_offload::{Accelerator, place};
use symbiote_sim::Simulator;

use crate::timeline::{START, VirtualTime};

const ROWS: u64 = 60_000;
/// The bottleneck's time for a row. Three come in that time.
const COST: Duration = Duration::from_micros(100);

/// Something that takes time for each row, or for each word that it sends.
struct Slow<T>(T, Arc<VirtualTime>, Duration);

impl Sink for Slow<()> {
    fn rows(&mut self, batch: &Arc<RowBatch>) -> Result<()> {
        self.1.spend(self.2 * batch.len() as u32);
        Ok(())
    }
}

impl Device for Slow<Simulator> {
    fn reset(&mut self) -> Result<(), DeviceError> {
        self.0.reset()
    }

    fn exchange(&mut self, input: &[Word], output: &mut Vec<Word>) -> Result<usize, DeviceError> {
        self.0.exchange(input, output).inspect(|&sent| self.1.spend(self.2 * sent as u32))
    }
}

/// Checks the counts, the deadline and the throughput.
fn overload(sink_cost: Duration, word_cost: Duration) -> Report {
    let plan = symbiote_sql::plan(&format!(
        "SET 'deadline' = '100ms'; SET 'shed' = 'priority'; SET 'shed.priority' = 'p';
         CREATE TABLE g (p BIGINT, v BIGINT) WITH ('connector' = 'generator',
             'rows-per-second' = '30000', 'number-of-rows' = '{ROWS}', 'fields.v.min' = '1');
         SELECT p FROM g WHERE v > 0"
    ));
    let time = Arc::<VirtualTime>::default();
    let device = Slow(Simulator::new(Size::Small).unwrap(), time.clone(), word_cost);
    let placement = place(&plan.unwrap(), Some(&Accelerator::open(Box::new(device)).unwrap()));
    let mut sink = Slow((), time.clone(), sink_cost);
    let outputs = Outputs { sink: &mut sink, rejects: None, warn: &mut |_| () };
    let around = Surroundings { timeline: Some(time.clone()), ..Surroundings::default() };
    let mut engine = Engine::start_with(placement, Settings::default(), outputs, around).unwrap();
    engine.run().unwrap();

    let report = engine.report();
    assert_eq!(report.rows_out + report.punctuality.shed[0], ROWS);
    assert!(report.punctuality.latencies.unwrap().p99 <= Duration::from_millis(100), "{report:?}");
    let busy = (COST * report.rows_out as u32).div_duration_f64(time.now().since(START));
    assert!(busy > if word_cost.is_zero() { 0.9 } else { 0.5 }, "{busy} {report:?}");
    report
}

#[test]
fn the_filter_core_sheds_for_a_bottleneck_behind_it() {
    let report = overload(COST, Duration::ZERO);
    assert_eq!(report.usage.rows_shed, report.punctuality.shed[0]);
}

#[test]
fn the_host_takes_over_if_the_bottleneck_is_the_link() {
    // A row's two columns are one word.
    let report = overload(Duration::ZERO, COST);
    assert!((1..report.punctuality.shed[0] / 4).contains(&report.usage.rows_shed), "{report:?}");
}
