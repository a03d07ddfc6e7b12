//! The service.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::hash::Hash;
use std::ops::Range;
use std::time::Duration;

use symbiote::service::arrow_array::RecordBatch;
use symbiote::service::arrow_schema::SchemaRef;
use symbiote::service::{
    Builder, Error, ErrorKind, Next, QueryState, QueryStatus, Receipt, Result, SourceStatus, Start,
    StreamStatus, SubmitOptions, SubscribeOptions, Subscription,
};
use symbiote::{Device, Offload, Service, TimingStatistics};

traits!(Service, QueryStatus, SubmitOptions, SubscribeOptions, Next => Clone + Debug + Send + Sync);
traits!(ErrorKind, QueryState, Start => Copy + Debug + Eq + Hash + Send + Sync);
traits!(SourceStatus, StreamStatus, Receipt => Clone + Debug + Eq + Send + Sync);
traits!(Start, SubmitOptions, SubscribeOptions => Default);

const _: fn(&'static str) -> Builder = symbiote::service::Service::builder;
const _: [fn(&Service, &str) -> Result<()>; 5] =
    [Service::declare, Service::stop, Service::start, Service::drop_query, Service::drop_stream];
const _: [fn(&Service, &str, &str) -> Result<()>; 2] = [Service::submit, Service::start_on];
const _: fn(&Service, &str, &str, &SubmitOptions) -> Result<()> = Service::submit_with;
const _: fn(&Service) -> Vec<QueryStatus> = Service::queries;
const _: fn(&Service, &str) -> Result<QueryStatus> = Service::query;
const _: fn(&Service) -> Vec<StreamStatus> = Service::streams;
const _: fn(&Service, &str, &RecordBatch) -> Result<Receipt> = Service::push;
const _: fn(&Service, &str) -> Result<Subscription> = Service::subscribe;
const _: fn(&Service, &str, &SubscribeOptions) -> Result<Subscription> = Service::subscribe_with;
const _: fn(&Service) -> Result<()> = Service::close;

traits!(Builder => Debug + Send + Sync);
const _: fn(Builder, &Device) -> Builder = Builder::device;
const _: [fn(Builder, &'static str) -> Builder; 4] =
    [Builder::allow_folder, Builder::protect_file, Builder::allow_broker, Builder::allow_camera];
const _: fn(Builder, Duration) -> Builder = Builder::checkpoint_every;
const _: [fn(Builder, usize) -> Builder; 4] =
    [Builder::max_queries, Builder::max_streams, Builder::max_sql, Builder::max_push];
const _: [fn(Builder, u64) -> Builder; 3] =
    [Builder::max_state, Builder::stream_retention, Builder::result_retention];
const _: fn(Builder) -> Result<Service> = Builder::open;

variants!(Start { Oldest, Now });
const _: fn(u64) -> Start = Start::Offset;
fields!(SubmitOptions { device: Option<String>, offload: Offload, from: Start });
fields!(SubscribeOptions { from: Start, committed: bool });

traits!(Subscription => Debug + Iterator<Item = Result<RecordBatch>> + Send);
const _: fn(&Subscription) -> SchemaRef = Subscription::schema;
const _: fn(&Subscription) -> u64 = Subscription::offset;
const _: fn(&Subscription) -> &str = Subscription::id;
const _: fn(&mut Subscription, Duration) -> Result<Next> = Subscription::next_within;
// Programs may match it with no wildcard, so it can have no other variant.
const _: fn(Next) -> Option<RecordBatch> = |next| match next {
    Next::Batch(batch) => Some(batch),
    Next::TimedOut | Next::End => None,
};

variants!(QueryState { Running, Stopped, Finished, Failed });
fields!(QueryStatus {
    name: String,
    state: QueryState,
    error: Option<String>,
    sql: String,
    plan: String,
    device: String,
    failover: Option<String>,
    sources: BTreeMap<String, SourceStatus>,
    rows_out: u64,
    timing: Option<TimingStatistics>,
    warnings: Vec<String>,
});
fields!(SourceStatus {
    rows: u64,
    late: u64,
    malformed: u64,
    shed: u64,
    watermark_ms: Option<i64>,
    backlog: u64,
});
fields!(StreamStatus {
    name: String,
    error: Option<String>,
    offsets: Range<u64>,
    bytes: u64,
    queries: Vec<String>,
});
fields!(Receipt { offset: u64, rows: u64, malformed: u64, skipped: Vec<(usize, String)> });

traits!(Error => Clone + std::error::Error + Send + Sync + 'static);
const _: fn(Error) -> Result<()> = Err;
const _: fn(&Error) -> ErrorKind = Error::kind;
variants!(ErrorKind { Query, Input, NotFound, Conflict, Forbidden, Limit, Unavailable, Gone });
variants!(ErrorKind { Failed, Storage });
