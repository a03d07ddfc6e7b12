//! Kafka, through librdkafka.

mod client;
mod consumer;
mod partition;
mod producer;
mod source;
mod survey;

pub use producer::Producer;
pub use source::Source;
