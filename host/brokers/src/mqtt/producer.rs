//! Publishes messages in order, and after an outage publishes again those not acknowledged.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use rumqttc::Outgoing;
use rumqttc::v5::mqttbytes::QoS;
use rumqttc::v5::mqttbytes::v5::{PubAck, PubAckReason};
use rumqttc::v5::{Client, Event, Incoming};
use symbiote_model::Result;
use symbiote_model::broker::{Mqtt, Topic};

use super::options::{options, qos};
use super::session::{Party, Session};
use crate::link::Refusal;
use crate::lock;
use crate::outbox::Outbox;
use crate::sink::Publish;

pub struct Producer(Session<Publisher>);

struct Publisher {
    topic: String,
    qos: QoS,
    outbox: Arc<Outbox>,
    queue: Mutex<Queue>,
}

#[derive(Default)]
struct Queue {
    /// That of the last connection to be accepted. It has been handed all that waits.
    client: Option<Client>,
    /// The messages that have been sent, each beside its number, and those that wait to be.
    sent: VecDeque<(u16, Bytes)>,
    waiting: VecDeque<Bytes>,
}

impl Producer {
    pub fn start(topic: &Topic, mqtt: Mqtt, outbox: &Arc<Outbox>) -> Result<Self> {
        let options = options(topic, None).map_err(|refusal| outbox.link.error(&refusal))?;
        let (topic, queue) = (topic.name.clone(), Mutex::default());
        let publisher = Publisher { topic, qos: qos(mqtt), outbox: outbox.clone(), queue };
        Session::start(options, &outbox.link, publisher).map(Self)
    }
}

impl Publish for Producer {
    fn publish(&mut self, _key: Option<&str>, payload: &[u8]) -> Result<()> {
        let (publisher, payload) = (self.0.party(), Bytes::copy_from_slice(payload));
        let mut queue = lock(&publisher.queue);
        queue.client.iter().for_each(|client| publisher.hand(client, &payload));
        queue.waiting.push_back(payload);
        Ok(())
    }
}

impl Publisher {
    fn hand(&self, client: &Client, payload: &Bytes) {
        // It fails only if the connection has ended, and then the next is handed the message.
        let _ = client.try_publish(&self.topic, self.qos, false, payload.clone());
    }

    fn sent(&self, number: u16) {
        let mut queue = lock(&self.queue);
        match queue.waiting.pop_front() {
            Some(payload) if self.qos == QoS::AtMostOnce => self.outbox.delivered(payload.len()),
            payload => queue.sent.extend(payload.map(|payload| (number, payload))),
        }
    }

    fn acknowledged(&self, PubAck { pkid, reason, .. }: PubAck) -> Result<(), Refusal> {
        if !matches!(reason, PubAckReason::Success | PubAckReason::NoMatchingSubscribers) {
            return Err(Refusal::of_topic(format!("{reason:?}")));
        }
        let sent = &mut lock(&self.queue).sent;
        let index = sent.iter().position(|(number, _)| *number == pkid);
        if let Some((_, payload)) = index.and_then(|index| sent.remove(index)) {
            self.outbox.delivered(payload.len());
        }
        Ok(())
    }
}

impl Party for Publisher {
    fn connected(&self, client: &Client, _had_session: bool) {
        self.outbox.link.up();
        let queue = &mut *lock(&self.queue);
        queue.sent.drain(..).rev().for_each(|(_, payload)| queue.waiting.push_front(payload));
        queue.waiting.iter().for_each(|payload| self.hand(client, payload));
        queue.client = Some(client.clone());
    }

    fn hear(&self, event: Event, _: &Client) -> Result<(), Refusal> {
        match event {
            Event::Outgoing(Outgoing::Publish(number)) => self.sent(number),
            Event::Incoming(Incoming::PubAck(answer)) => self.acknowledged(answer)?,
            _ => {}
        }
        Ok(())
    }
}
