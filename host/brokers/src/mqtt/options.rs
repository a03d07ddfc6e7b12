//! How to connect to a broker, and as whom.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use ring::digest::{SHA256, digest};
use rumqttc::v5::MqttOptions;
use rumqttc::v5::mqttbytes::QoS;
use rumqttc::{NetworkOptions, TlsConfiguration, Transport};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};
use symbiote_model::broker::{Mqtt, Topic, Trust};

use crate::credentials;
use crate::link::Refusal;

const KEEP_ALIVE: Duration = Duration::from_secs(15);
/// MQTT's own limit. A broker silently drops what is longer than a client says that it takes.
const PACKET_BYTES: u32 = (1 << 28) - 1;
/// The most messages that are sent before the first is acknowledged, if the broker takes so many.
const SEND_WINDOW: u16 = 1_024;

/// A client has the id that its table gives, or else one that is made from `name`, or a fresh one.
pub fn options(topic: &Topic, name: Option<&str>) -> Result<MqttOptions, Refusal> {
    let address = topic.brokers.first().and_then(|address| address.rsplit_once(':'));
    let Some((host, Ok(port))) = address.map(|(host, port)| (host, port.parse())) else {
        return Err(Refusal::new("it has no broker", "add 'broker' = 'host:1883'"));
    };
    let id = topic.client_id.clone().unwrap_or_else(|| client_id(name));
    // rumqttc checks the certificate against this text, which for IPv6 must have no brackets.
    let mut options = MqttOptions::new(id, host.trim_matches(['[', ']']), port);
    let mut network = NetworkOptions::new();
    network.set_tcp_nodelay(true);
    options
        .set_network_options(network)
        .set_keep_alive(KEEP_ALIVE)
        .set_manual_acks(true)
        .set_max_packet_size(Some(PACKET_BYTES))
        .set_outgoing_inflight_upper_limit(SEND_WINDOW);
    if let Some(login) = &topic.login {
        options.set_credentials(&login.user, credentials::password(login)?.expose());
    }
    if let Some(trust) = &topic.tls {
        options.set_transport(Transport::Tls(TlsConfiguration::Rustls(Arc::new(tls(trust)?))));
    }
    Ok(options)
}

pub fn qos(mqtt: Mqtt) -> QoS {
    if mqtt.is_acknowledged { QoS::AtLeastOnce } else { QoS::AtMostOnce }
}

/// 22 letters and digits, which every broker takes. A stored session is found by this, so the id
/// of a name must never change.
fn client_id(name: Option<&str>) -> String {
    let fresh = RandomState::new().hash_one(SystemTime::now()).to_le_bytes();
    let hash = digest(&SHA256, name.map_or(&fresh, str::as_bytes));
    hash.as_ref()[..7].iter().fold("symbiote".into(), |id, byte| format!("{id}{byte:02x}"))
}

#[allow(deprecated, reason = "ring has no post-quantum key exchange, but is light to build")]
fn tls(trust: &Trust) -> Result<ClientConfig, Refusal> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(match trust {
        Trust::System => rustls_native_certs::load_native_certs().certs,
        Trust::File(path) => {
            CertificateDer::pem_slice_iter(credentials::certificates(path)?.as_bytes())
                .flatten()
                .collect()
        }
    });
    if roots.is_empty() {
        let help = "give the broker's authority in 'ca-file', as PEM";
        return Err(Refusal::new("there is no certificate to trust", help));
    }
    let builder =
        ClientConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
    let builder = builder.with_safe_default_protocol_versions().map_err(Refusal::of_tls)?;
    Ok(builder.with_root_certificates(roots).with_no_client_auth())
}
