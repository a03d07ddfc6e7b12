//! Sources, sinks and processing blocks written in Rust.
//!
//! The script declares each by name, and the [`Run`](crate::Run) is given its code.
//!
//! ```
//! use symbiote::blocks::{Block, Next, Outcome, Rows};
//! use symbiote::{Device, Query, Value};
//!
//! /// Adds up all that it has seen.
//! struct Odometer(i64);
//!
//! impl Block for Odometer {
//!     fn row(&mut self, row: &[Value], out: &mut Rows) -> Outcome {
//!         let [Value::Integer(metres)] = row else { return Ok(()) };
//!         self.0 += metres;
//!         out.push(&[Value::Integer(self.0)])
//!     }
//! }
//!
//! let query = Query::new(
//!     "CREATE TABLE wheel (metres INT) WITH ('connector' = 'rust');
//!      CREATE FUNCTION odometer RETURNS TABLE (total BIGINT) LANGUAGE RUST;
//!      SELECT total FROM odometer(TABLE wheel) WHERE total > 4;",
//! )?;
//! let mut steps = [3, 4, 5].into_iter();
//! let wheel = move |rows: &mut Rows| match steps.next() {
//!     Some(metres) => rows.push(&[Value::Integer(metres)]).map(|()| Next::Now),
//!     None => Ok(Next::End),
//! };
//! let cpu = Device::cpu();
//! let results = query.on(&cpu).source("wheel", wheel).block("odometer", || Odometer(0)).collect()?;
//!
//! assert_eq!(results.rows, [[Value::Integer(7)], [Value::Integer(12)]]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod operator;
mod registry;
mod rows;
mod sink;
mod source;

pub(crate) use registry::Registry;
pub use rows::Rows;

use std::time::Duration;

use crate::Value;

/// What a program's code gives. An error stops the query, and is named in its message.
pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Gives the rows of a table with `'connector' = 'rust'`. A closure like `poll` is one.
pub trait Source: Send + 'static {
    /// Adds the rows that are ready, if any, each with all the table's columns.
    ///
    /// It is called on the query's thread, so it should not wait. If the table is `'paced'`, it is
    /// called just in time for the query's slowest stage.
    ///
    /// # Errors
    ///
    /// Any stops the query with [`ErrorKind::Input`](crate::ErrorKind::Input), after the rows that
    /// were added before it.
    fn poll(&mut self, rows: &mut Rows) -> Outcome<Next>;

    /// Where it stands, for a checkpoint. Without this, a run that resumes polls it as it finds it,
    /// and the failure of a device is an error.
    fn save(&self) -> Option<Vec<u8>> {
        None
    }

    /// Goes back, or on, to what it saved.
    ///
    /// # Errors
    ///
    /// Any stops the query with [`ErrorKind::Checkpoint`](crate::ErrorKind::Checkpoint).
    fn restore(&mut self, _saved: &[u8]) -> Outcome {
        Ok(())
    }
}

/// When a [`Source`] should be polled again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Next {
    /// As soon as the query has room. After a poll that gave no row, that is in a millisecond.
    Now,
    /// Not before this time has passed.
    After(Duration),
    /// Never: the table has ended.
    End,
}

/// Takes the rows that `INSERT INTO` gives a table with `'connector' = 'rust'`. A closure like
/// `row` is one.
///
/// After a crash it gets again the rows since the last checkpoint.
pub trait Sink: Send + 'static {
    /// Takes a row, on the query's thread.
    ///
    /// # Errors
    ///
    /// Any stops the query with [`ErrorKind::Output`](crate::ErrorKind::Output).
    fn row(&mut self, row: &[Value]) -> Outcome;

    /// Lets out what it has kept back. It is called before each wait and each checkpoint.
    ///
    /// # Errors
    ///
    /// As for [`row`](Self::row).
    fn flush(&mut self) -> Outcome {
        Ok(())
    }
}

/// The code of a `CREATE FUNCTION … LANGUAGE RUST`. A closure like `row` is one.
pub trait Block: Send + 'static {
    /// Takes a row of its table, and adds any number of rows with the columns that it returns.
    ///
    /// # Errors
    ///
    /// Any stops the query with [`ErrorKind::Evaluation`](crate::ErrorKind::Evaluation).
    fn row(&mut self, row: &[Value], out: &mut Rows) -> Outcome;

    /// Its state, for a checkpoint. Without this, a run that takes checkpoints refuses the block.
    fn save(&self) -> Option<Vec<u8>> {
        None
    }

    /// Takes back what it saved, before any row.
    ///
    /// # Errors
    ///
    /// Any stops the query with [`ErrorKind::Checkpoint`](crate::ErrorKind::Checkpoint).
    fn restore(&mut self, _saved: &[u8]) -> Outcome {
        Ok(())
    }
}

impl<F: FnMut(&mut Rows) -> Outcome<Next> + Send + 'static> Source for F {
    fn poll(&mut self, rows: &mut Rows) -> Outcome<Next> {
        self(rows)
    }
}

impl<F: FnMut(&[Value]) -> Outcome + Send + 'static> Sink for F {
    fn row(&mut self, row: &[Value]) -> Outcome {
        self(row)
    }
}

impl<F: FnMut(&[Value], &mut Rows) -> Outcome + Send + 'static> Block for F {
    fn row(&mut self, row: &[Value], out: &mut Rows) -> Outcome {
        self(row, out)
    }
}
