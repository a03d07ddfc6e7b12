//! Types, row batches, expressions, event time and the logical plan.
//!
//! Every other host crate speaks in these terms. Nothing here does I/O.

pub mod band;
mod batch;
mod bounds;
pub mod broker;
mod data_type;
pub mod dds;
mod error;
pub mod evaluator;
mod expr;
pub mod function;
pub mod generator;
mod lock;
mod lockstep;
pub mod nanoseconds;
pub mod number;
mod operator;
pub mod plan;
mod schema;
mod share;
mod spelling;
mod stored;
mod table;
pub mod text;
mod time;
mod timing;
mod value;
pub mod video;
mod window;
mod zone;

pub use batch::{Row, RowBatch, RowWriter, text_cell};
pub use bounds::Bounds;
pub use data_type::{DataType, Storage};
pub use encoding_rs::Encoding;
pub use error::{Error, Result};
pub use expr::{Arithmetic, Comparison, Expr, ExprKind};
pub use lock::lock;
pub use lockstep::lockstep;
pub use operator::{Downstream, Effort, Operator, Phase};
pub use schema::{Column, Place, Schema};
pub use share::Share;
pub use spelling::{DateOrder, DecimalMark, EpochUnit, Spelling};
pub use stored::Stored;
pub use table::{
    Compression, EventTime, Format, LINE_BITS, Location, MOST_COLUMNS, NAME_BYTES, OnError,
    PARTITION_BITS, Reading, SERVER, Table, WILDCARDS, site_name,
};
pub use time::{Interval, Watermark};
pub use timing::{Bound, Clock, Moment, Pace, Timing, Violation};
pub use value::Value;
pub use window::{Pane, Window, out_of_range};
pub use zone::{Instants, Zone};
