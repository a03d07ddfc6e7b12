//! A topic of a message broker, as a table declares it.

/// A topic, and how to reach it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Topic {
    /// What the broker speaks.
    pub protocol: Protocol,
    /// The brokers to ask, each as `host:port`.
    pub brokers: Vec<String>,
    /// Its name.
    pub name: String,
}

/// What a broker speaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    /// Apache Kafka.
    Kafka,
    /// MQTT.
    Mqtt,
}

impl Topic {
    /// What plans and messages call it. It holds no credential.
    pub fn origin(&self) -> String {
        let scheme = match self.protocol {
            Protocol::Kafka => "kafka",
            Protocol::Mqtt => "mqtt",
        };
        format!("{scheme}://{}/{}", self.brokers.join(","), self.name)
    }
}
