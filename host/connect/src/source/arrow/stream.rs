//! Decodes the messages of Arrow IPC into record batches of the columns that a table needs.

use std::fmt::Display;

use arrow_schema::{Schema, SchemaRef};
use symbiote_model::Result;

use super::fields::{self, FieldPath};
use super::messages::{Arrival, MAX_MESSAGE_BYTES, Messages};
use super::{IpcDecoder, Next, RecordBatches};
use crate::source::Fault;
use crate::source::decoder::Target;
use crate::source::input::Input;

pub struct Stream {
    input: Input,
    messages: Messages,
    decoder: IpcDecoder,
    selection: Option<Selection>,
}

struct Selection {
    /// The field of each target.
    paths: Vec<FieldPath>,
    /// The outermost fields among those.
    projection: Vec<usize>,
}

impl Stream {
    pub fn new(input: &Input) -> Result<Self> {
        Ok(Self {
            input: input.clone(),
            messages: Messages::new(input)?,
            decoder: IpcDecoder::new(MAX_MESSAGE_BYTES),
            selection: None,
        })
    }
}

impl RecordBatches for Stream {
    fn schema(&mut self) -> Result<Option<SchemaRef>> {
        if self.decoder.schema().is_none() {
            let read = match self.messages.next()? {
                Arrival::Pending => return Ok(None),
                Arrival::End => Err(corrupt("it has no schema")),
                Arrival::Message { metadata, .. } => self.decoder.read_schema(metadata),
            };
            read.map_err(|fault| self.input.error(&fault))?;
        }
        Ok(self.decoder.schema().cloned())
    }

    fn share_read(&self, _: u64) -> Option<f64> {
        self.messages.contents.share_read()
    }

    fn bytes_read(&self) -> Option<u64> {
        self.input.position()
    }

    fn next(&mut self, targets: &mut Vec<Target>) -> Result<Next> {
        let Some(schema) = self.schema()? else { return Ok(Next::Pending) };
        let failed = |fault| self.input.error(&fault);
        let Selection { paths, projection } = match &mut self.selection {
            Some(selection) => selection,
            None => self.selection.insert(Selection::new(&schema, targets).map_err(failed)?),
        };
        loop {
            let decoded = match self.messages.next()? {
                Arrival::Pending => return Ok(Next::Pending),
                Arrival::End => return Ok(Next::End),
                Arrival::Message { metadata, body } => {
                    self.decoder.read(metadata, &body, Some(projection))
                }
            };
            if let Some(batch) = decoded.map_err(failed)? {
                return fields::pick(&batch, paths)
                    .map(Next::Batch)
                    .map_err(corrupt)
                    .map_err(failed);
            }
        }
    }
}

impl Selection {
    fn new(schema: &Schema, targets: &mut Vec<Target>) -> Result<Self, Fault> {
        let paths = fields::select(schema, targets)?;
        let is_needed = |&at: &usize| paths.iter().any(|path| path[0] == *schema.field(at).name());
        let projection = (0..schema.fields().len()).filter(is_needed).collect();
        Ok(Self { paths, projection })
    }
}

pub fn corrupt(why: impl Display) -> Fault {
    let why = why.to_string();
    Fault::new(format!("the Arrow data is corrupt: {}", why.lines().next().unwrap_or_default()))
}
