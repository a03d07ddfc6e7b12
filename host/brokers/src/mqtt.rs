//! MQTT 5, through rumqttc.

mod filter;
mod inbox;
mod options;
mod producer;
mod refusal;
mod session;
mod source;

pub use producer::Producer;
pub use source::Source;
