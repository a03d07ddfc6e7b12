//! Streaming SQL that moves filters, joins and window aggregates onto an FPGA.
//!
//! Plan a [`Query`], open a [`Device`], and run the one on the other. The answer is the same on
//! every device.
//!
//! ```
//! use symbiote::{Device, Query, Value};
//!
//! # let folder = tempfile::tempdir()?;
//! # std::env::set_current_dir(&folder)?;
//! std::fs::write(
//!     "cars.csv",
//!     "seen,speed\n\
//!      2024-03-01 08:00:10,52\n\
//!      2024-03-01 08:00:40,71\n\
//!      2024-03-01 08:01:05,48\n",
//! )?;
//! let query = Query::new(
//!     "CREATE TABLE cars (seen TIMESTAMP, speed INT, WATERMARK FOR seen AS seen)
//!      WITH ('connector' = 'file', 'path' = 'cars.csv', 'format' = 'csv');
//!
//!      SELECT MAX(speed) AS fastest
//!      FROM TUMBLE(TABLE cars, DESCRIPTOR(seen), INTERVAL '1' MINUTE)
//!      GROUP BY window_start, window_end;",
//! )?;
//! let device = Device::open("cpu")?; // or "sim"
//! let results = query.on(&device).collect()?;
//!
//! assert_eq!(results.rows, [[Value::Integer(71)], [Value::Integer(48)]]);
//! assert_eq!(results.statistics.sources["cars"].rows, 3);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Cargo features
//!
//! | Feature | Adds | Needs |
//! |---|---|---|
//! | `arrow` (default) | Tables in Arrow IPC | A C compiler, for zstd |
//! | `parquet` (default) | Tables in Parquet | The same |
//! | `kafka`, `mqtt` (default) | Topics as tables | Make and a C++ compiler, for librdkafka |
//! | `dds` (default) | DDS topics as tables | Nothing more |
//! | `cluster` (default) | `Cluster`: one query on several processes | Nothing more |
//! | `kafka-tls` | Kafka over TLS, and SCRAM | OpenSSL's headers and pkg-config |
//! | `service` (default) | `Service`: queries on pushed Arrow batches | As `arrow` |
//! | `server` (default) | `symbiote serve`, and the commands that talk to it | The same |
//! | `sim` (default) | The `sim` device | Verilator and a C++ compiler, to build |
//! | `large` | The `sim:large` device | The same |
//! | `vfio` (default) | `vfio:` devices | Linux |

#![warn(clippy::missing_errors_doc)]

mod advice;
pub mod blocks;
#[cfg(feature = "cluster")]
mod cluster;
mod describe;
mod device;
mod error;
mod pin;
mod platform;
mod profile;
mod progress;
mod query;
mod roles;
mod run;
#[cfg(feature = "service")]
pub mod service;
mod statistics;
mod units;
mod value;

#[cfg(feature = "cluster")]
pub use cluster::Cluster;
pub use describe::describe;
pub use device::{Capacities, Device};
pub use error::{Error, ErrorKind, Result};
pub use pin::{Pin, PinError};
pub use platform::Link;
pub use profile::{Profile, ProfileOptions};
pub use progress::Progress;
pub use query::Query;
pub use run::{Format, Offload, Results, Run};
#[cfg(feature = "service")]
pub use service::Service;
pub use statistics::{
    DeviceStatistics, LatencyStatistics, OperatorStatistics, Overflows, PaceStatistics,
    ProcessStatistics, SinkStatistics, SourceStatistics, Statistics, TimingStatistics,
    VideoStatistics, VisionStatistics,
};
pub use value::Value;
