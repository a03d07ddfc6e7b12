//! Decodes the messages of Arrow IPC into record batches of the columns that a table needs.

use std::collections::HashMap;
use std::fmt::Display;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_buffer::Buffer;
use arrow_ipc::convert::try_fb_to_schema;
use arrow_ipc::reader::{read_dictionary, read_record_batch};
use arrow_ipc::root_as_message;
use arrow_schema::SchemaRef;
use symbiote_model::Result;

use super::fields::{self, FieldPath};
use super::messages::{Arrival, Messages, within_limit};
use super::{Next, RecordBatches};
use crate::source::Fault;
use crate::source::decoder::Target;
use crate::source::input::Input;

pub struct Stream {
    input: Input,
    messages: Messages,
    schema: Option<SchemaRef>,
    decoder: Option<Decoder>,
}

struct Decoder {
    schema: SchemaRef,
    /// The field of each target.
    paths: Vec<FieldPath>,
    /// The outermost fields among those.
    projection: Vec<usize>,
    dictionaries: HashMap<i64, ArrayRef>,
}

impl Stream {
    pub fn new(input: &Input) -> Result<Self> {
        Ok(Self {
            input: input.clone(),
            messages: Messages::new(input)?,
            schema: None,
            decoder: None,
        })
    }
}

impl RecordBatches for Stream {
    fn schema(&mut self) -> Result<Option<SchemaRef>> {
        if self.schema.is_none() {
            let schema = match self.messages.next()? {
                Arrival::Pending => return Ok(None),
                Arrival::End => Err(corrupt("it has no schema")),
                Arrival::Message { metadata, .. } => read_schema(metadata),
            };
            self.schema = Some(schema.map_err(|fault| self.input.error(&fault))?);
        }
        Ok(self.schema.clone())
    }

    fn share_read(&self, _: u64) -> Option<f64> {
        self.messages.contents.share_read()
    }

    fn next(&mut self, targets: &mut Vec<Target>) -> Result<Next> {
        let Some(schema) = self.schema()? else { return Ok(Next::Pending) };
        let failed = |fault| self.input.error(&fault);
        let decoder = match &mut self.decoder {
            Some(decoder) => decoder,
            None => self.decoder.insert(Decoder::new(schema, targets).map_err(failed)?),
        };
        loop {
            let decoded = match self.messages.next()? {
                Arrival::Pending => return Ok(Next::Pending),
                Arrival::End => return Ok(Next::End),
                Arrival::Message { metadata, body } => decoder.decode(metadata, &body),
            };
            if let Some(batch) = decoded.map_err(failed)? {
                return Ok(Next::Batch(batch));
            }
        }
    }
}

impl Decoder {
    fn new(schema: SchemaRef, targets: &mut Vec<Target>) -> Result<Self, Fault> {
        let paths = fields::select(&schema, targets)?;
        let is_needed = |&at: &usize| paths.iter().any(|path| path[0] == *schema.field(at).name());
        let projection = (0..schema.fields().len()).filter(is_needed).collect();
        Ok(Self { schema, paths, projection, dictionaries: HashMap::new() })
    }

    fn decode(&mut self, metadata: &[u8], body: &Buffer) -> Result<Option<RecordBatch>, Fault> {
        let message = root_as_message(metadata).map_err(corrupt)?;
        let version = &message.version();
        if let Some(dictionary) = message.header_as_dictionary_batch() {
            check_size(
                dictionary.data().ok_or_else(|| corrupt("a dictionary has no data"))?,
                body,
            )?;
            let read =
                read_dictionary(body, dictionary, &self.schema, &mut self.dictionaries, version);
            return read.map(|()| None).map_err(corrupt);
        }
        let batch = message.header_as_record_batch();
        let batch = batch.ok_or_else(|| corrupt("a message is neither rows nor a dictionary"))?;
        check_size(batch, body)?;
        let (schema, projection) = (self.schema.clone(), Some(&self.projection[..]));
        let read = read_record_batch(body, batch, schema, &self.dictionaries, projection, version);
        read.and_then(|batch| fields::pick(&batch, &self.paths)).map(Some).map_err(corrupt)
    }
}

fn read_schema(metadata: &[u8]) -> Result<SchemaRef, Fault> {
    let schema = root_as_message(metadata).map_err(corrupt)?.header_as_schema();
    let schema = schema.ok_or_else(|| corrupt("it does not start with a schema"))?;
    if !schema.endianness().equals_to_target_endianness() {
        return Err(Fault::new("the Arrow data has another byte order than this machine"));
    }
    try_fb_to_schema(schema).map(SchemaRef::from).map_err(corrupt)
}

/// Refuses a batch that would outgrow the limit once it is decompressed, or whose rows are a lie.
fn check_size(batch: arrow_ipc::RecordBatch, body: &Buffer) -> Result<(), Fault> {
    let rows = within_limit(batch.length())?;
    // If no column is decoded, nothing else looks at this.
    if batch
        .nodes()
        .and_then(|nodes| nodes.iter().next())
        .is_some_and(|it| it.length() != rows as i64)
    {
        return Err(corrupt("a record batch and its first column differ in length"));
    }
    let unpacked = |buffer: &arrow_ipc::Buffer| {
        let prefix = body.get(usize::try_from(buffer.offset()).ok()?..)?.first_chunk()?;
        (buffer.length() > 0).then(|| i64::from_le_bytes(*prefix).max(0))
    };
    let buffers = batch.compression().and(batch.buffers()).into_iter().flatten();
    within_limit(buffers.filter_map(unpacked).fold(0, i64::saturating_add)).map(drop)
}

pub fn corrupt(why: impl Display) -> Fault {
    let why = why.to_string();
    Fault::new(format!("the Arrow data is corrupt: {}", why.lines().next().unwrap_or_default()))
}
