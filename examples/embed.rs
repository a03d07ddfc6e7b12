//! Embeds the engine: Arrow batches in, Arrow batches out.
//!
//! Run it with `cargo run --example embed`.

use std::error::Error;
use std::sync::Arc;

use symbiote::service::arrow_array::{ArrayRef, Int32Array, RecordBatch, TimestampSecondArray};
use symbiote::{Device, Service};

const FASTEST: &str = "
    CREATE TABLE cars (seen TIMESTAMP, speed INT, WATERMARK FOR seen AS seen)
    WITH ('connector' = 'stream');

    SELECT window_start, MAX(speed) AS fastest
    FROM TUMBLE(TABLE cars, DESCRIPTOR(seen), INTERVAL '1' MINUTE)
    GROUP BY window_start, window_end;";

fn first_minute() -> Result<RecordBatch, Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let service = Service::builder(folder.path()).device(&Device::open("cpu")?).open()?; // or "sim"
    service.submit("fastest", FASTEST)?;

    // The third car closes the first minute.
    let seen: ArrayRef = Arc::new(TimestampSecondArray::from(vec![10, 40, 65]));
    let speed: ArrayRef = Arc::new(Int32Array::from(vec![52, 71, 48]));
    service.push("cars", &RecordBatch::try_from_iter([("seen", seen), ("speed", speed)])?)?;

    Ok(service.subscribe("fastest")?.next().ok_or("the query has ended")??)
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("{:?}", first_minute()?.column_by_name("fastest"));
    Ok(())
}

#[test]
fn the_first_minute_has_its_fastest_car() {
    assert_eq!(*first_minute().unwrap()["fastest"], Int32Array::from(vec![71]));
}
