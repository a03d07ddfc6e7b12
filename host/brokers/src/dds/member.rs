//! A table's place in its domain: a participant of its own, and its topic.

use std::fmt::Display;
use std::net::IpAddr;
use std::time::Duration;

use rustdds::policy::{
    DataRepresentation, Durability, History, Reliability, ResourceLimits, XCDR_DATA_REPRESENTATION,
    XCDR2_DATA_REPRESENTATION,
};
use rustdds::qos::QosPolicyId;
use rustdds::{
    DomainParticipant, DomainParticipantBuilder, QosPolicies, QosPolicyBuilder, Topic,
    TopicDescription, TopicKind,
};
use symbiote_model::dds::Dds;

use crate::link::{Direction, Link, Refusal};

/// How long a thread waits in RustDDS before it looks up.
pub const GLANCE: Duration = Duration::from_millis(50);
/// The samples that a writer may have unacknowledged, and that it keeps for late readers.
const WRITER_SAMPLES: i32 = 1 << 13;
/// The samples that RustDDS keeps for a reader, even once they have been taken.
const READER_SAMPLES: i32 = 1 << 14;

pub struct Member {
    pub topic: Topic,
    pub participant: DomainParticipant,
    direction: Direction,
    has_met_stranger: bool,
    has_met_misfit: bool,
}

impl Member {
    pub fn join(name: &str, dds: &Dds, direction: Direction) -> Result<Self, Refusal> {
        let mut builder = DomainParticipantBuilder::new(dds.domain);
        if let Some(interface) = &dds.interface {
            builder = builder.with_only_networks(addresses(interface)?);
        }
        let participant = builder.build().map_err(unjoinable)?;
        let kind = if dds.keys.is_empty() { TopicKind::NoKey } else { TopicKind::WithKey };
        let qos = qos(dds, direction);
        let topic = participant.create_topic(name.into(), dds.type_name.clone(), &qos, kind);
        let topic = topic.map_err(unjoinable)?;
        Ok(Self { topic, participant, direction, has_met_stranger: false, has_met_misfit: false })
    }

    /// Warns once of a peer that has the topic with another type. DDS itself says nothing of those.
    pub fn look_for_strangers(&mut self, link: &Link) {
        let peers: Vec<_> = match self.direction {
            _ if self.has_met_stranger => return,
            Direction::Read => (self.participant.discovered_writers().into_iter())
                .map(|peer| peer.publication_topic_data)
                .map(|it| (it.topic_name, it.type_name))
                .collect(),
            Direction::Write => (self.participant.discovered_readers().into_iter())
                .map(|peer| peer.subscription_topic_data)
                .map(|it| (it.topic_name().clone(), it.type_name().clone()))
                .collect(),
        };
        let (name, own) = (self.topic.name(), self.topic.get_type());
        if let Some((_, other)) = peers.iter().find(|(on, it)| *on == name && it != own.name()) {
            self.has_met_stranger = true;
            link.warn(&format!(
                "a peer has the topic with the type {other:.255?}, and not {:?}\n  \
                 help: set 'type-name', with the struct's modules, as in 'cars::Radar'",
                own.name()
            ));
        }
    }

    /// Warns once of a peer that asks for more than is offered, or offers less than is asked.
    pub fn meet_misfit(&mut self, policy: QosPolicyId, link: &Link) {
        if !std::mem::replace(&mut self.has_met_misfit, true) {
            link.warn(&format!(
                "a peer does not match, because of its {policy:?}\n  \
                 help: give the table the peer's 'reliability', 'durability' and 'extensibility'"
            ));
        }
    }
}

pub fn unjoinable(why: impl Display) -> Refusal {
    let help = "check that the network is up, and that the domain's UDP ports are free";
    Refusal::new(format!("the domain cannot be joined: {why}"), help)
}

/// The addresses of an interface that is given by its name, or by one of them.
fn addresses(interface: &str) -> Result<Vec<IpAddr>, Refusal> {
    let all = if_addrs::get_if_addrs().map_err(unjoinable)?;
    let named = all.iter().filter(|it| it.name == interface || interface.parse() == Ok(it.ip()));
    let addresses: Vec<_> = named.map(|it| it.ip()).filter(IpAddr::is_ipv4).collect();
    if addresses.is_empty() {
        let what = format!("there is no interface `{interface}` with an IPv4 address");
        return Err(Refusal::new(what, "name one that `ip address` lists, or remove 'interface'"));
    }
    Ok(addresses)
}

fn qos(dds: &Dds, direction: Direction) -> QosPolicies {
    let (plain, packed) = (XCDR_DATA_REPRESENTATION, XCDR2_DATA_REPRESENTATION);
    // A source's inbox keeps its history, as RustDDS would not say what it had dropped.
    let (depth, samples, value) = match direction {
        Direction::Read => (None, READER_SAMPLES, vec![plain, packed]),
        Direction::Write if dds.is_appendable => (dds.history, WRITER_SAMPLES, vec![packed]),
        Direction::Write => (dds.history, WRITER_SAMPLES, vec![plain]),
    };
    let reliable = Reliability::Reliable { max_blocking_time: GLANCE.into() };
    QosPolicyBuilder::new()
        .reliability(if dds.is_reliable { reliable } else { Reliability::BestEffort })
        .durability(if dds.is_durable { Durability::TransientLocal } else { Durability::Volatile })
        .history(depth.map_or(History::KeepAll, |it| History::KeepLast { depth: it as i32 }))
        .resource_limits(ResourceLimits {
            max_samples: samples,
            max_instances: samples,
            max_samples_per_instance: samples,
        })
        .build()
        .with_data_representation(DataRepresentation { value })
}
