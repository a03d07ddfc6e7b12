//! What a run may be told to choose between.

/// How results are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Aligned columns, for people.
    Table,
    /// CSV, with a header.
    Csv,
    /// One JSON object a line.
    JsonLines,
    /// An Arrow IPC file. It needs the feature `arrow`.
    Arrow,
    /// Parquet. It needs the feature `parquet`.
    Parquet,
}

/// Which operators go to the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Offload {
    /// Whatever fits.
    All,
    /// Whatever a cost model expects to be faster there. If that is nothing, the run warns.
    Cost,
}
