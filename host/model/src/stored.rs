//! A part of a checkpoint, which only its owner can read.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Error, Result, RowBatch, Schema};

/// A value in postcard's wire format, or some rows.
///
/// That format names no field. So the fields and variants of a type that is stored, and their
/// order, are a part of the checkpoint's format, and changing them takes a new version of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stored(#[serde(with = "serde_bytes")] pub Vec<u8>);

impl Stored {
    /// Stores a value.
    pub fn of(value: &impl Serialize) -> Self {
        Self(postcard::to_stdvec(value).expect("every stored collection knows its length"))
    }

    /// The value, which must be of the type that was stored.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T> {
        match postcard::take_from_bytes(&self.0) {
            Ok((value, [])) => Ok(value),
            _ => Err(Self::misfit()),
        }
    }

    /// The values of several, which must all be of one type.
    pub fn read_all<T: DeserializeOwned>(all: &[Self]) -> Result<Vec<T>> {
        all.iter().map(Self::read).collect()
    }

    /// Stores rows.
    pub fn of_rows(batch: &RowBatch) -> Self {
        let mut bytes = Vec::new();
        batch.store(&mut bytes);
        Self(bytes)
    }

    /// The rows, which must have had these column types.
    pub fn rows(&self, schema: &Schema) -> Result<RowBatch> {
        RowBatch::load(schema, &self.0).ok_or_else(Self::misfit)
    }

    /// The error for a part that is sound, but is not what its reader would have stored.
    pub fn misfit() -> Error {
        Error::Checkpoint("the checkpoint does not fit this query".into())
    }
}
