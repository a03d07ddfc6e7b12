//! A planned query.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use symbiote_engine::fit_to_globs;
use symbiote_fragment::{Rates, cut};
use symbiote_model::plan::Plan;
use symbiote_model::{Location, Schema, Table};
use symbiote_offload::place;
use symbiote_sql::{QueryError, Scans};

use crate::{Device, Error, ErrorKind, Pin, Profile, ProfileOptions, Result, Run};

/// The longest file that is read as a query. A longer one is most likely the data, by mistake.
const MAX_FILE_BYTES: u64 = 4 << 20;

/// A planned script: any number of `CREATE TABLE`, `CREATE VIEW` and `INSERT INTO`, and at most
/// one `SELECT`.
///
/// Planning opens no table. A query may run many times, on any device.
///
/// ```
/// use symbiote::{ErrorKind, Query};
///
/// let table = "CREATE TABLE cars (speed INT) WITH ('connector' = 'file', 'path' = 'cars.csv');";
///
/// let query = Query::new(&format!("{table} SELECT speed * 2 AS twice FROM cars;"))?;
/// assert!(query.columns().eq(["twice"]));
///
/// let error = Query::new(&format!("{table} SELECT sped FROM cars;")).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Query);
/// assert!(error.to_string().contains("did you mean `speed`?"));
/// # Ok::<(), symbiote::Error>(())
/// ```
#[derive(Clone)]
pub struct Query {
    pub(crate) plan: Plan,
    sql: String,
    /// The file from which it was read.
    pub(crate) script: Option<PathBuf>,
}

impl Query {
    /// Plans a script.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Query`] if it is wrong or is not supported. The message marks the place.
    pub fn new(sql: &str) -> Result<Self> {
        Self::planned(sql.into(), None)
    }

    /// Plans the script in a file. Its tables' paths stay relative to the working directory.
    ///
    /// # Errors
    ///
    /// Those of [`new`](Self::new), also for a file that cannot be read, is not UTF-8, or is longer
    /// than 4 MiB.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let sql = read_script(path).map_err(|why| {
            Error::new(ErrorKind::Query, format!("cannot read {}: {why}", path.display()))
        })?;
        Self::planned(sql, Some(path.into()))
    }

    fn planned(sql: String, script: Option<PathBuf>) -> Result<Self> {
        Ok(Self { plan: plan(&sql, script.as_deref(), Scans::Narrow)?, sql, script })
    }

    /// The script, as it was written.
    pub fn sql(&self) -> &str {
        &self.sql
    }

    /// The names of the result's columns, in order. There are none if the script only inserts.
    pub fn columns(&self) -> impl ExactSizeIterator<Item = &str> {
        self.plan.result().map_or(&[][..], Schema::columns).iter().map(|column| &*column.name)
    }

    /// The files that the query reads. A glob or a folder is given as it was written.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.plan.scanned().filter_map(|table| table.location.path())
    }

    /// The files that its `INSERT INTO` statements write.
    pub fn sinks(&self) -> impl Iterator<Item = &Path> {
        self.plan.written().filter_map(|table| table.location.path())
    }

    /// Whether it has an `INSERT INTO`, to a file or a topic.
    pub fn inserts(&self) -> bool {
        self.plan.written().next().is_some()
    }

    /// Whether one of its tables is standard input.
    pub fn reads_stdin(&self) -> bool {
        self.plan.scanned().any(|table| table.location == Location::Stdin)
    }

    /// Whether its rows come as time passes: from standard input, a pipe, a topic, a camera, a
    /// generator or Rust code, or from a file that it follows.
    pub fn is_live(&self) -> bool {
        !self.plan.scanned().all(|table| can_be_reread(table))
    }

    /// A run on this device, to be given its options and started.
    pub fn on<'a>(&'a self, device: &'a Device) -> Run<'a> {
        Run::new(self, device)
    }

    /// Where each operator would run, and why. The text is for people, and its layout may change.
    ///
    /// It opens no table. [`Run::explain`] adds the cost model's estimates.
    pub fn explain(&self, device: &Device) -> String {
        fitted(&self.plan).map_or_else(
            |refusal| refusal.to_string(),
            |plan| {
                place(&plan, device.accelerator_for(&plan)).to_string()
                    + &device.explain_vision(&plan)
            },
        )
    }

    /// What a server would run on each of its nodes and why, and what each link would carry.
    ///
    /// There is nothing to say if there is no pin, and no table has a `'node'`.
    ///
    /// ```
    /// let query = symbiote::Query::new(
    ///     "CREATE TABLE cars (speed INT) WITH ('path' = 'cars.csv', 'node' = 'north');
    ///      SELECT speed FROM cars WHERE speed > 50;",
    /// )?;
    /// let text = query.explain_sites(&["filter=server".parse()?])?.unwrap_or_default();
    /// assert!(text.contains("link 1: north → server"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Usage`] for a pin that names no operator, or one that cannot move.
    pub fn explain_sites(&self, pins: &[Pin]) -> Result<Option<String>> {
        let pins: Vec<_> = pins.iter().map(Pin::inner).collect();
        let cut =
            cut(&self.plan, &pins).map_err(|it| Error::new(ErrorKind::Usage, it.to_string()))?;
        let is_plain = cut.is_local() && pins.is_empty();
        Ok((!is_plain).then(|| cut.explain(&Rates::default()).to_string()))
    }

    /// Runs the query on the CPU and on a simulated device, and compares their speed.
    ///
    /// Both results are held in memory, and no sink is written. It runs on a fabric of its own, of
    /// the size of the device.
    ///
    /// # Errors
    ///
    /// Those of a run; [`ErrorKind::Device`] if the results differ; and [`ErrorKind::Usage`] for
    /// the `cpu` device, or for a table that cannot be read twice.
    pub fn profile(&self, device: &Device) -> Result<Profile> {
        self.profile_with(device, &ProfileOptions::default())
    }

    /// As [`profile`](Self::profile), at another arrival rate, over another link, and so on.
    ///
    /// # Errors
    ///
    /// Those of [`profile`](Self::profile), and [`ErrorKind::Usage`] for an option that is out of
    /// range.
    pub fn profile_with(&self, device: &Device, options: &ProfileOptions) -> Result<Profile> {
        Profile::take(self, device, options)
    }

    /// What a checkpoint knows the query by.
    pub(crate) fn essence(&self) -> Result<String> {
        symbiote_sql::essence(&self.sql).map_err(|error| refusal(&error, self.script.as_deref()))
    }

    /// A plan whose scans keep every column, so that a late row can be recorded whole.
    pub(crate) fn whole_plan(&self) -> Result<Plan> {
        plan(&self.sql, self.script.as_deref(), Scans::Whole)
    }
}

fn plan(sql: &str, script: Option<&Path>, scans: Scans) -> Result<Plan> {
    symbiote_sql::plan_with(sql, scans).map_err(|error| refusal(&error, script))
}

fn refusal(error: &QueryError, script: Option<&Path>) -> Error {
    let message = error.render(&script.map_or("<query>".into(), Path::to_string_lossy));
    Error::new(ErrorKind::Query, message.strip_prefix("error: ").unwrap_or(&message))
}

/// A plan as it runs on the files that are there now.
pub(crate) fn fitted(plan: &Plan) -> Result<Plan> {
    fit_to_globs(plan).map_err(|refusal| Error::new(ErrorKind::Query, refusal))
}

/// Whether a table ends, and its next reader gets the same rows. A generator's times are the clock's.
pub(crate) fn can_be_reread(table: &Table) -> bool {
    !table.never_ends() && !is_pipe(table) && !matches!(table.location, Location::Generator(_))
}

/// Whether a table's rows are gone once they are read.
pub(crate) fn is_pipe(table: &Table) -> bool {
    let is_special = |path: &Path| path.metadata().is_ok_and(|is| !is.is_file() && !is.is_dir());
    table.location == Location::Stdin || table.location.path().is_some_and(is_special)
}

fn read_script(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    let mut file = File::open(path)?.take(MAX_FILE_BYTES + 1);
    if file.read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES {
        let limit = MAX_FILE_BYTES >> 20;
        let why = format!("it is longer than the limit of {limit} MiB for a query");
        return Err(io::Error::other(why));
    }
    String::from_utf8(bytes).map_err(|_| io::Error::other("it is not UTF-8 text"))
}

impl fmt::Debug for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns: Vec<_> = self.columns().collect();
        let mut query = f.debug_struct("Query");
        query.field("columns", &columns).finish_non_exhaustive()
    }
}
