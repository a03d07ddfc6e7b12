//! A stream: a declared table whose rows are pushed, and kept in a log.

mod holds;
mod source;
mod spoilt;

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};
use symbiote_connect::Overseer;
use symbiote_model::Table;
use symbiote_sql::Declaration;

pub use holds::Hold;
use holds::Holds;
pub use source::StreamSource;
pub use spoilt::Spoilt;

use crate::log::{Log, Records};
use crate::script::stored_declaration;
use crate::{ColumnStatus, Config, RejectedRow, Result, StreamStatus, disk, lock};

const DOCUMENT: &str = "stream";
const ROWS: &str = "rows";

pub struct Stream {
    pub table: Arc<Table>,
    pub log: Arc<Log>,
    /// Its `CREATE TABLE`, with credentials hidden.
    sql: String,
    holds: Arc<Holds>,
    /// Pushes take turns, so that the room which one has made is its own.
    turn: Mutex<()>,
    pushes: AtomicU64,
    spoilt: Mutex<Spoilt>,
}

#[derive(Serialize, Deserialize)]
struct Document {
    /// Its `CREATE TABLE`.
    sql: String,
}

impl Stream {
    /// Fills a new stream's empty folder.
    pub fn create(folder: &Path, statement: &str, config: &Config) -> Result<Arc<Self>> {
        disk::save(&folder.join(DOCUMENT), &Document { sql: statement.into() })?;
        Log::create(&folder.join(ROWS))?;
        Self::open(folder, config)
    }

    pub fn open(folder: &Path, config: &Config) -> Result<Arc<Self>> {
        let path = folder.join(DOCUMENT);
        let Document { sql } = disk::load(&path)?;
        let table = stored_declaration(&sql, &path)?.table;
        let title = format!("stream `{}`", table.name);
        let holds = Holds::new(title.clone(), config.stall, config.checkpoint_every);
        let log = Log::open(&folder.join(ROWS), title, &table.schema, config.limits.stream_bytes)?;
        log.commit(log.sync()?);
        Ok(Arc::new(Self {
            table,
            log: Arc::new(log),
            sql: symbiote_sql::redacted(&sql),
            holds: Arc::new(holds),
            turn: Mutex::default(),
            pushes: AtomicU64::new(0),
            spoilt: Mutex::default(),
        }))
    }

    /// Its table, and its statement with no credential.
    pub fn declaration(&self) -> Declaration {
        Declaration { table: self.table.clone(), statement: self.sql.clone() }
    }

    /// Writes a push, and gives the offset of its first row.
    pub fn append(&self, records: Records, spoilt: Spoilt) -> Result<u64> {
        let _turn = lock(&self.turn);
        while let Some(end) = self.log.surplus(records.bytes()) {
            // Queries cannot catch up with rows that they do not see.
            self.commit(self.log.status().next_offset)?;
            if !self.holds.release(end, self.log.status()) {
                break;
            }
            self.log.shed()?;
        }
        let offset = self.log.append(records)?;
        self.pushes.fetch_add(1, Relaxed);
        lock(&self.spoilt).extend(spoilt);
        Ok(offset)
    }

    /// Makes the rows before an offset durable, and only then lets them be read.
    pub fn commit(&self, offset: u64) -> Result<()> {
        self.log.commit(self.log.sync_to(offset)?);
        self.holds.ring();
        Ok(())
    }

    /// Keeps all its rows for a query that is about to start, or is yet to be made.
    pub fn hold_all(&self, query: Option<Arc<dyn Overseer>>) -> Hold {
        let first = self.log.status().first_offset;
        self.holds.add([first; 2], query, None)
    }

    pub fn rejects(&self) -> Vec<RejectedRow> {
        lock(&self.spoilt).examples.iter().cloned().collect()
    }

    pub fn status(&self, queries: Vec<String>) -> StreamStatus {
        StreamStatus {
            name: self.table.name.clone(),
            error: self.log.refusal().map(|error| error.message),
            sql: self.sql.clone(),
            columns: ColumnStatus::all(Some(&self.table.schema)),
            log: self.log.status(),
            pushes: self.pushes.load(Relaxed),
            malformed: lock(&self.spoilt).count,
            waited_seconds: self.holds.waited().as_secs_f64(),
            queries,
        }
    }
}
