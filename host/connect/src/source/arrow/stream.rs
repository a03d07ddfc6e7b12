//! Decodes the messages of Arrow IPC into record batches of the columns that a table needs.

use std::collections::HashMap;
use std::fmt::Display;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_buffer::Buffer;
use arrow_ipc::convert::try_fb_to_schema;
use arrow_ipc::reader::{read_dictionary, read_record_batch};
use arrow_ipc::root_as_message;
use arrow_schema::{Schema, SchemaRef};
use symbiote_model::Result;

use super::column;
use super::messages::{Arrival, Messages, within_limit};
use crate::source::Fault;
use crate::source::decoder::Target;
use crate::source::fault::listed;
use crate::source::input::Input;

pub struct Stream {
    input: Input,
    messages: Messages,
    decoder: Option<Decoder>,
}

struct Decoder {
    schema: SchemaRef,
    /// The field of each target.
    projection: Vec<usize>,
    dictionaries: HashMap<i64, ArrayRef>,
}

pub enum Next {
    /// It has a column for each target.
    Batch(RecordBatch),
    Pending,
    End,
}

impl Stream {
    pub fn new(input: &Input) -> Self {
        Self { input: input.clone(), messages: Messages::new(input), decoder: None }
    }

    /// The next record batch. The schema drops those of `targets` that need no look at any value.
    pub fn next(&mut self, targets: &mut Vec<Target>) -> Result<Next> {
        loop {
            let decoded = match (self.messages.next()?, &mut self.decoder) {
                (Arrival::Pending, _) => return Ok(Next::Pending),
                (Arrival::End, Some(_)) => return Ok(Next::End),
                (Arrival::End, None) => Err(corrupt("it has no schema")),
                (Arrival::Message { metadata, body }, Some(decoder)) => {
                    decoder.decode(metadata, &body)
                }
                (Arrival::Message { metadata, .. }, decoder) => Decoder::new(metadata, targets)
                    .map(|new| {
                        *decoder = Some(new);
                        None
                    }),
            };
            if let Some(batch) = decoded.map_err(|fault| self.input.error(&fault))? {
                return Ok(Next::Batch(batch));
            }
        }
    }
}

impl Decoder {
    fn new(metadata: &[u8], targets: &mut Vec<Target>) -> Result<Self, Fault> {
        let schema = root_as_message(metadata).map_err(corrupt)?.header_as_schema();
        let schema = schema.ok_or_else(|| corrupt("it does not start with a schema"))?;
        if !schema.endianness().equals_to_target_endianness() {
            return Err(Fault::new("the Arrow data has another byte order than this machine"));
        }
        let schema = try_fb_to_schema(schema).map_err(corrupt)?;
        let mut projection = Vec::new();
        for target in std::mem::take(targets) {
            let field = find(&schema, &target)?;
            let always_fits = column::admit(schema.field(field).data_type(), &target.column)?;
            if target.position.is_some() || target.is_event_time || !always_fits {
                projection.push(field);
                targets.push(target);
            }
        }
        Ok(Self { schema: schema.into(), projection, dictionaries: HashMap::new() })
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
        read.map(Some).map_err(corrupt)
    }
}

fn find(schema: &Schema, target: &Target) -> Result<usize, Fault> {
    let names: Vec<_> = schema.fields().iter().map(|field| field.name().clone()).collect();
    let (name, mut matches) = (&target.column.name, target.places_among(&names));
    match (matches.next(), matches.next()) {
        (Some(field), None) => Ok(field),
        (None, _) => {
            Err(Fault::new(format!("the schema has no column `{name}`; it has {}", listed(&names)))
                .help("columns match by name: declare this one as the schema spells it"))
        }
        _ => Err(Fault::new(format!("the schema names column `{name}` twice"))
            .help("rename one of them")),
    }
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
