//! Decodes messages of Arrow IPC that come one by one, as those of Flight do.

use std::collections::HashMap;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_buffer::Buffer;
use arrow_ipc::convert::try_fb_to_schema;
use arrow_ipc::reader::{read_dictionary, read_record_batch};
use arrow_ipc::root_as_message;
use arrow_schema::SchemaRef;
use symbiote_model::{Error, Result};

use super::guard::guarded;
use super::messages::within;
use super::stream::corrupt;
use crate::source::Fault;

/// Turns the messages of one stream into record batches. No message can make it panic, or take
/// much more memory than its limit.
pub struct IpcDecoder {
    schema: Option<SchemaRef>,
    dictionaries: HashMap<i64, ArrayRef>,
    most_bytes: usize,
}

impl IpcDecoder {
    /// A decoder that refuses a batch, or dictionaries, of more than `most_bytes` once unpacked.
    pub fn new(most_bytes: usize) -> Self {
        Self { schema: None, dictionaries: HashMap::new(), most_bytes }
    }

    /// The schema, once it has come.
    pub fn schema(&self) -> Option<&SchemaRef> {
        self.schema.as_ref()
    }

    /// Takes a message. A schema, a dictionary and an empty header give no batch.
    pub fn decode(
        &mut self,
        header: &[u8],
        body: impl Into<Buffer>,
    ) -> Result<Option<RecordBatch>> {
        let decoded = match self.schema {
            _ if header.is_empty() => Ok(None),
            None => self.read_schema(header).map(|()| None),
            Some(_) => self.read(header, &body.into(), None),
        };
        decoded.map_err(|fault| Error::Input(fault.to_string()))
    }

    pub(super) fn read_schema(&mut self, header: &[u8]) -> Result<(), Fault> {
        let schema = root_as_message(header).map_err(corrupt)?.header_as_schema();
        let schema = schema.ok_or_else(|| corrupt("it does not start with a schema"))?;
        if !schema.endianness().equals_to_target_endianness() {
            return Err(Fault::new("the Arrow data has another byte order than this machine"));
        }
        self.schema = Some(guarded(|| try_fb_to_schema(schema)).map_err(corrupt)?.into());
        Ok(())
    }

    /// Takes a message that follows the schema, and decodes these of its columns, or all.
    pub(super) fn read(
        &mut self,
        header: &[u8],
        body: &Buffer,
        projection: Option<&[usize]>,
    ) -> Result<Option<RecordBatch>, Fault> {
        let Self { schema, dictionaries, most_bytes } = self;
        let schema = schema.clone().ok_or_else(|| corrupt("it has no schema"))?;
        let message = root_as_message(header).map_err(corrupt)?;
        let version = &message.version();
        if let Some(dictionary) = message.header_as_dictionary_batch() {
            let values = dictionary.data().ok_or_else(|| corrupt("a dictionary has no data"))?;
            check_size(values, body, *most_bytes)?;
            guarded(|| read_dictionary(body, dictionary, &schema, dictionaries, version))
                .map_err(corrupt)?;
            let bytes = |it: &ArrayRef| it.to_data().get_slice_memory_size().unwrap_or(0) as i64;
            return within(dictionaries.values().map(bytes).sum(), *most_bytes).map(|_| None);
        }
        let batch = message.header_as_record_batch();
        let batch = batch.ok_or_else(|| corrupt("a message is neither rows nor a dictionary"))?;
        check_size(batch, body, *most_bytes)?;
        guarded(|| read_record_batch(body, batch, schema, dictionaries, projection, version))
            .map(Some)
            .map_err(corrupt)
    }
}

/// Refuses a batch that would outgrow the limit once it is decompressed, or whose rows are a lie.
fn check_size(batch: arrow_ipc::RecordBatch, body: &Buffer, most: usize) -> Result<(), Fault> {
    within(body.len() as i64, most)?;
    let rows = within(batch.length(), most)?;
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
    within(buffers.filter_map(unpacked).fold(0, i64::saturating_add), most).map(drop)
}
