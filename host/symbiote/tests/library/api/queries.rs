//! Queries, devices, runs, values, errors and profiles.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use serde::Serialize;
use symbiote::{
    Capacities, Device, Error, ErrorKind, Format, Link, Offload, Pin, PinError, Profile,
    ProfileOptions, Progress, Query, Result, Results, Run, Statistics, Value, describe,
};

traits!(Device, Query, Results, Profile, ProfileOptions => Clone + Debug + Send + Sync);
traits!(ErrorKind, Format, Offload => Copy + Debug + Eq + Hash + Send + Sync);

const _: fn(PathBuf) -> Result<String> = describe;
const _: fn(&'static str) -> Result<String> = describe;

const _: fn(&str) -> Result<Query> = Query::new;
const _: fn(PathBuf) -> Result<Query> = Query::from_file;
const _: fn(&'static str) -> Result<Query> = Query::from_file;
const _: fn(&Query) -> Box<dyn ExactSizeIterator<Item = &str> + '_> = |it| Box::new(it.columns());
const _: fn(&Query) -> Vec<&Path> = |it| it.files().chain(it.sinks()).collect();
const _: [fn(&Query) -> bool; 3] = [Query::inserts, Query::reads_stdin, Query::is_live];
const _: for<'a> fn(&'a Query, &'a Device) -> Run<'a> = Query::on;
const _: fn(&Query) -> &str = Query::sql;
const _: fn(&Query, &Device) -> String = Query::explain;
const _: fn(&Query, &[Pin]) -> Result<Option<String>> = Query::explain_sites;
const _: fn(&Query, &Device) -> Result<Profile> = Query::profile;
const _: fn(&Query, &Device, &ProfileOptions) -> Result<Profile> = Query::profile_with;
const _: fn(&Query, &[(&str, &Path)]) -> Result<()> = Query::check_outputs;

traits!(Pin => Clone + Debug + Display + Eq + FromStr<Err = PinError> + Send + Sync);
traits!(PinError => Clone + Eq + std::error::Error + Send + Sync);
fields!(Pin { site: String });
const _: fn(String, String) -> PinError = |message, help| PinError { message, help };

const _: fn() -> Device = Device::cpu;
const _: fn(&str) -> Result<Device> = Device::open;
const _: fn(&str, PathBuf) -> Result<Device> = Device::open_traced;
const _: fn(&Device, u16) -> Device = Device::shared_by;
const _: fn(&Device) -> &str = Device::name;
const _: fn(&Device) -> bool = Device::is_board;
const _: fn() -> Vec<String> = Device::find;
const _: fn(&str) -> Result<Option<Capacities>> = Device::probe;

traits!(Capacities => Copy + Debug + Eq + Send + Sync);
fields!(Capacities { join_lanes: u32, join_rows: u32, groups: u32, sort_rows: u32 });

type Any = Run<'static>;
traits!(Any => Debug + Send);
const _: [fn(Any, usize) -> Any; 2] = [Run::batch_rows, Run::threads];
const _: fn(Any, u64) -> Any = Run::max_state;
const _: fn(Any, Offload) -> Any = Run::offload;
const _: [fn(Any, &'static str) -> Any; 2] = [Run::state, Run::rejects_file];
const _: fn(Any, Duration) -> Any = Run::checkpoint_every;
const _: fn(Any) -> String = Run::explain;
const _: fn(Any) -> Result<Results> = Run::collect;

// What a run is given may borrow. What stays on the caller's thread need not be `Send`.
const _: for<'a> fn(Run<'a>, &'a mut (dyn io::Write + Send)) -> Run<'a> = |run, to| run.rejects(to);
const _: for<'a> fn(Run<'a>, &'a mut (dyn FnMut(&str) + Send)) -> Run<'a> =
    |run, warn| run.on_warning(warn);
const _: for<'a> fn(Run<'a>, &'a mut (dyn FnMut(Progress) -> ControlFlow<()> + Send)) -> Run<'a> =
    |run, goes_on| run.on_progress(goes_on);
const _: fn(Any, Format, &mut dyn io::Write) -> Result<Statistics> =
    |run, format, to| run.write(format, to);
const _: fn(Any, &mut dyn FnMut(&[Value]) -> ControlFlow<()>) -> Result<Statistics> =
    |run, each| run.for_each(each);

variants!(Format { Table, Csv, JsonLines, Arrow, Parquet });
variants!(Offload { All, Cost });
fields!(Results { rows: Vec<Vec<Value>>, statistics: Statistics });

traits!(Progress => Copy + Debug + Default + PartialEq + Send + Sync);
fields!(Progress { rows: u64, share: Option<f64> });
const _: fn(Progress, Duration) -> String = Progress::summary;

traits!(Value => Clone + Debug + Display + PartialEq + Send + Sync);
variants!(Value { Null });
const _: fn(bool) -> Value = Value::Boolean;
const _: [fn(i64) -> Value; 3] = [Value::Integer, Value::Timestamp, Value::Interval];
const _: fn(i128, u8) -> Value = |unscaled, scale| Value::Decimal { unscaled, scale };
const _: fn(f64) -> Value = Value::Double;
const _: fn(String) -> Value = Value::Text;

traits!(Error => std::error::Error + Send + Sync + 'static);
const _: fn(Error) -> Result<()> = Err;
const _: Result<(), u8> = Err(0);
const _: fn(&Error) -> ErrorKind = Error::kind;
const _: fn(&Error) -> Option<&Statistics> = Error::statistics;
variants!(ErrorKind { Query, Usage, Input, Evaluation, Output, OutputClosed, Device, Machine });
variants!(ErrorKind { Limit, Stopped, Checkpoint, Cluster });

traits!(Profile => Display);
const _: [fn(&Profile) -> String; 2] = [Profile::to_json, Profile::to_html];
const _: fn(&Profile) -> Option<f64> = Profile::cycles_per_row;
const _: fn(&Profile) -> Vec<&str> = |it| it.warnings().collect();

traits!(ProfileOptions => Default);
const _: fn(ProfileOptions, f64) -> ProfileOptions = ProfileOptions::rate;
const _: fn(ProfileOptions, Link) -> ProfileOptions = ProfileOptions::link;
const _: fn(ProfileOptions, usize) -> ProfileOptions = ProfileOptions::batch_rows;
const _: fn(ProfileOptions, u64) -> ProfileOptions = ProfileOptions::rows;
const _: fn(ProfileOptions, usize) -> ProfileOptions = ProfileOptions::latency_rows;
const _: fn(ProfileOptions, Offload) -> ProfileOptions = ProfileOptions::offload;

traits!(Link => Clone + Debug + PartialEq + Serialize + FromStr<Err = Error> + Send + Sync);
const _: fn(&Link) -> u64 = Link::bytes_per_second;
