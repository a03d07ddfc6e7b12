//! `DoGet`: a query's results or a stream's rows, each batch with its offset.

use arrow_flight::{FlightData, SchemaAsIpc};
use arrow_ipc::writer::{DictionaryTracker, IpcDataGenerator, IpcWriteContext, IpcWriteOptions};
use futures::{Stream, StreamExt, stream};
use serde_json::json;
use symbiote_connect::{arrow_schema, to_record_batch};
use symbiote_service::Rows;

use super::address::Address;
use crate::feed::Feed;
use crate::problem::Problem;
use crate::shared::Shared;

pub async fn start(
    shared: &Shared,
    address: Address,
) -> Result<impl Stream<Item = Result<FlightData, Problem>> + use<>, Problem> {
    let span = address.span();
    let source = shared.call(move |service| Ok(address.source(service))).await?;
    let feed = Feed::open(shared, source, span).await?;
    let schema = SchemaAsIpc::new(&arrow_schema(feed.schema()), &IpcWriteOptions::default()).into();
    let log = feed.log().to_owned();
    Ok(stream::iter([Ok(schema)]).chain(feed.encoded(move |rows| message(rows, &log))))
}

fn message(rows: &Rows, log: &str) -> Result<FlightData, Problem> {
    let encoded = IpcDataGenerator::default().encode(
        &to_record_batch(&rows.batch),
        &mut DictionaryTracker::new(false),
        &IpcWriteOptions::default(),
        &mut IpcWriteContext::default(),
    );
    // No column of a result is a dictionary.
    let (_, batch) = encoded.map_err(Problem::internal)?;
    let next_offset = rows.offset + rows.batch.len() as u64;
    let place = json!({"offset": rows.offset, "next_offset": next_offset, "log": log});
    Ok(FlightData::from(batch).with_app_metadata(place.to_string()))
}
