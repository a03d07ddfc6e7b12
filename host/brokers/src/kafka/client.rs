//! What a consumer and a producer share: their settings, and what librdkafka's errors mean.

use std::sync::{Arc, Mutex};

use rdkafka::config::RDKafkaLogLevel;
use rdkafka::consumer::ConsumerContext;
use rdkafka::error::{KafkaError, RDKafkaErrorCode as Code};
use rdkafka::{ClientConfig, ClientContext};
use symbiote_model::broker::{Kafka, Topic, Trust};

use crate::link::{Link, Refusal};
use crate::{credentials, lock, not_built};

/// The settings of a client: its `defaults`, and over them what the table says.
pub fn config(
    topic: &Topic,
    kafka: &Kafka,
    defaults: &[(&str, &str)],
) -> Result<ClientConfig, Refusal> {
    let is_scram = topic.login.is_some() && kafka.mechanism != "PLAIN";
    if (topic.tls.is_some() || is_scram) && !cfg!(feature = "kafka-tls") {
        return Err(not_built("Kafka with TLS or SCRAM", "kafka-tls"));
    }
    // Left to librdkafka, OpenSSL would free itself at exit, under a client that is still closing.
    #[cfg(feature = "kafka-tls")]
    openssl_sys::init();
    let mut config = ClientConfig::new();
    config
        .set_log_level(RDKafkaLogLevel::Emerg)
        .set("bootstrap.servers", topic.brokers.join(","))
        .set("client.id", topic.client_id.as_deref().unwrap_or("symbiote"))
        .set("enable.metrics.push", "false")
        .set("reconnect.backoff.max.ms", "5000")
        .set("socket.keepalive.enable", "true");
    let tuning = kafka.tuning.iter().map(|(key, value)| (*key, value.as_str()));
    for (key, value) in defaults.iter().copied().chain(tuning) {
        config.set(key, value);
    }
    secure(&mut config, topic, kafka)?;
    Ok(config)
}

fn secure(config: &mut ClientConfig, topic: &Topic, kafka: &Kafka) -> Result<(), Refusal> {
    let sasl = if topic.login.is_some() { "sasl_" } else { "" };
    let transport = if topic.tls.is_some() { "ssl" } else { "plaintext" };
    config.set("security.protocol", format!("{sasl}{transport}"));
    if let Some(login) = &topic.login {
        config
            .set("sasl.mechanism", kafka.mechanism)
            .set("sasl.username", &login.user)
            .set("sasl.password", credentials::password(login)?.expose());
    }
    if let Some(Trust::File(path)) = &topic.tls {
        config.set("ssl.ca.pem", credentials::certificates(path)?);
    }
    Ok(())
}

/// Why a client cannot be made.
pub fn misconfigured(error: KafkaError) -> Refusal {
    let why = match error {
        KafkaError::ClientConfig(_, why, ..) | KafkaError::ClientCreation(why) => why,
        other => other.to_string(),
    };
    Refusal::new(why, "check the table's options")
}

/// Tells a link of librdkafka's errors. It retries by itself, even where that is of no use.
pub struct Listener {
    pub link: Arc<Link>,
    /// The last error of any one connection.
    trouble: Mutex<Option<String>>,
}

impl Listener {
    pub fn new(link: &Arc<Link>) -> Self {
        Self { link: link.clone(), trouble: Mutex::default() }
    }

    /// Marks the link as down, for the best reason that is known.
    pub fn down(&self, otherwise: &str) {
        self.link.down(lock(&self.trouble).take().as_deref().unwrap_or(otherwise));
    }
}

impl ClientContext for Listener {
    fn error(&self, error: KafkaError, reason: &str) {
        let is_cut_off = ["transport failure", "Timed out"].iter().any(|it| reason.contains(it));
        match error.rdkafka_error_code() {
            Some(Code::Authentication | Code::SaslAuthenticationFailed) if !is_cut_off => {
                self.link.refuse(Refusal::of_login(reason));
            }
            Some(Code::SSL) if reason.contains("certificate") => {
                self.link.refuse(Refusal::of_tls(reason));
            }
            Some(Code::TopicAuthorizationFailed | Code::ClusterAuthorizationFailed) => {
                self.link.refuse(Refusal::of_topic(reason));
            }
            Some(Code::Fatal) => self.link.refuse(Refusal::new(reason, "see the broker's log")),
            Some(Code::AllBrokersDown) => self.down(reason),
            Some(
                Code::BrokerTransportFailure | Code::Resolve | Code::SSL | Code::Authentication,
            ) => {
                *lock(&self.trouble) = Some(reason.into());
            }
            _ => {}
        }
    }
}

impl ConsumerContext for Listener {}
