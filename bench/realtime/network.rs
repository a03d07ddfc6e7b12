//! One network of views, as a change network and as full recomputation, and the work of each.
//!
//! Both read the same files, in which every sensor reports at every tick. Work is the rows that
//! the engine's stages give, so it is the same on every machine.

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;
use std::sync::Arc;

use symbiote_connect::Sink;
use symbiote_engine::{Engine, Outputs, Settings};
use symbiote_model::RowBatch;
use symbiote_model::nanoseconds::SECOND;
use symbiote_model::plan::Op;

pub const CHANGES: &str = include_str!("network/changes.sql");
pub const FULL: &str = include_str!("network/full.sql");
const NETWORK: &str = include_str!("network/network.sql");
const SENSORS: usize = 8;

/// The value of each sensor at one site.
type Site = [i64; SENSORS];

/// What the sensors report, once a second.
#[derive(Clone, Copy)]
pub struct Readings {
    pub seed: u64,
    pub sites: u64,
    /// The ticks at each of which a value has one chance in a hundred to change.
    pub ticks: u64,
    /// The ticks after those, at which none does. All must fit in a day.
    pub quiet_ticks: u64,
}

/// What one form of the network did.
#[derive(Default)]
pub struct Effort {
    /// The rows that scans and their watermarks gave. `CHANGES` compares each that is read.
    pub reading: u64,
    /// The rows that all other stages gave.
    pub work: u64,
    /// For each site, the tick and the value of its last result.
    pub last: BTreeMap<i64, (i64, i64)>,
}

impl Readings {
    /// Writes a file for each sensor. Gives the tables' declarations, and each site's last values.
    pub fn write(self, folder: &Path) -> Result<(String, Vec<Site>), Box<dyn Error>> {
        let (mut tables, mut values) = (String::new(), vec![[0; SENSORS]; self.sites as usize]);
        for sensor in 0..SENSORS {
            let mut csv = String::from("ts,site,v\n");
            for tick in 0..self.ticks + self.quiet_ticks {
                let (hour, minute, second) = (tick / 3600, tick / 60 % 60, tick % 60);
                for (site, values) in values.iter_mut().enumerate() {
                    let hasher = BuildHasherDefault::<DefaultHasher>::default();
                    let dice = hasher.hash_one((self.seed, sensor, tick, site));
                    if tick < self.ticks && dice.is_multiple_of(100) {
                        values[sensor] += 1 + (dice / 100 % 50) as i64;
                    }
                    let value = values[sensor];
                    writeln!(csv, "1970-01-01 {hour:02}:{minute:02}:{second:02},{site},{value}")?;
                }
            }
            let path = folder.join(format!("s{sensor}.csv"));
            std::fs::write(&path, csv)?;
            let columns = "ts TIMESTAMP, site INT, v INT, WATERMARK FOR ts AS ts";
            let path = path.display();
            writeln!(tables, "CREATE TABLE s{sensor} ({columns}) WITH ('path' = '{path}');")?;
        }
        Ok((tables, values))
    }
}

/// Runs the network in software over some `tables`, with the parts of [`CHANGES`] or of [`FULL`].
pub fn run(tables: &str, parts: &str) -> Result<Effort, Box<dyn Error>> {
    let plan = symbiote_sql::plan(&format!("{tables}{parts}{NETWORK}"))?;
    let placement = symbiote_offload::place(&plan, None);
    let reads = |node: usize| matches!(plan.nodes[node].op, Op::Scan(_) | Op::Watermark(_));
    let is_reading: Vec<_> =
        placement.stages.iter().map(|it| it.duties.iter().all(|duty| reads(duty.node))).collect();
    let mut effort = Effort::default();
    let outputs = Outputs { sink: &mut effort, rejects: None, warn: &mut |_| () };
    let mut engine = Engine::start(placement, Settings::default(), outputs)?;
    engine.run()?;
    let counts = engine.stage_counts();
    drop(engine);
    for (counts, is_reading) in counts.iter().zip(is_reading) {
        *if is_reading { &mut effort.reading } else { &mut effort.work } += counts.rows_out;
    }
    Ok(effort)
}

impl Sink for Effort {
    fn rows(&mut self, batch: &Arc<RowBatch>) -> symbiote_model::Result<()> {
        self.last.extend(batch.rows().map(|row| (row.int(1), (row.int(0) / SECOND, row.int(2)))));
        Ok(())
    }
}
