//! Subscribes, and holds the messages that have come until the source reads them.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use rumqttc::v5::mqttbytes::QoS;
use rumqttc::v5::mqttbytes::v5::{Filter, Publish, RetainForwardRule, SubscribeReasonCode};
use rumqttc::v5::{Client, Event, Incoming};
use symbiote_connect::Bell;
use symbiote_model::{Clock, Moment};
use symbiote_realtime::SystemClock;

use super::filter::covers;
use super::session::Party;
use crate::link::{Link, Refusal};
use crate::lock;

/// With this much unread, no more is taken from the broker.
const MOST_MESSAGES: usize = 1 << 16;
const MOST_BYTES: usize = 16 << 20;

pub struct Inbox {
    filter: Filter,
    /// Whether a message is acknowledged only once a checkpoint holds it.
    is_durable: bool,
    link: Arc<Link>,
    bell: Bell,
    queue: Mutex<Queue>,
    has_room: Condvar,
}

#[derive(Default)]
struct Queue {
    messages: VecDeque<Message>,
    bytes: usize,
    /// Whether the broker should have a session for this client.
    has_subscribed: bool,
    has_met_stray: bool,
    is_closed: bool,
}

pub struct Message {
    /// A stray has none. It is of another topic, to which an earlier user of the session subscribed.
    pub payload: Option<Vec<u8>>,
    pub receipt: Option<Receipt>,
    pub arrival: Moment,
}

/// What acknowledges a message.
pub struct Receipt {
    client: Client,
    number: u16,
}

impl Receipt {
    /// If its connection has ended, the broker sends the message again.
    pub fn send(self) {
        let _ = self.client.try_ack(&Publish {
            qos: QoS::AtLeastOnce,
            pkid: self.number,
            ..Publish::default()
        });
    }
}

impl Inbox {
    pub fn new(topic: &str, qos: QoS, is_durable: bool, link: &Arc<Link>, bell: &Bell) -> Self {
        // A retained message comes once, and not again after each outage.
        let retain_forward_rule = RetainForwardRule::OnNewSubscribe;
        Self {
            filter: Filter { retain_forward_rule, ..Filter::new(topic, qos) },
            is_durable,
            link: link.clone(),
            bell: bell.clone(),
            queue: Mutex::default(),
            has_room: Condvar::new(),
        }
    }

    /// Hears that an earlier run has subscribed.
    pub fn expect_session(&self) {
        lock(&self.queue).has_subscribed = true;
    }

    pub fn unread(&self) -> usize {
        lock(&self.queue).messages.len()
    }

    pub fn pop(&self) -> Option<Message> {
        let mut queue = lock(&self.queue);
        let (was_full, message) = (queue.is_full(), queue.messages.pop_front()?);
        queue.bytes -= message.payload.as_ref().map_or(0, Vec::len);
        if was_full {
            self.has_room.notify_one();
        }
        Some(message)
    }

    fn push(&self, message: Publish, client: &Client) {
        let arrival = SystemClock.now();
        let queue = self.has_room.wait_while(lock(&self.queue), |it| it.is_full() && !it.is_closed);
        let mut queue = queue.unwrap_or_else(PoisonError::into_inner);
        if queue.is_closed {
            return;
        }
        let receipt = || Receipt { client: client.clone(), number: message.pkid };
        let mut receipt = (message.qos != QoS::AtMostOnce).then(receipt);
        if let Some(receipt) = receipt.take_if(|_| !self.is_durable) {
            receipt.send();
        }
        // Only a durable source takes over a session that it has not made.
        let is_stray = self.is_durable && !covers(&self.filter.path, &message.topic);
        if is_stray && !std::mem::replace(&mut queue.has_met_stray, true) {
            self.link.warn(
                "the session has an earlier subscription too, whose messages are dropped\n  \
                 help: to be rid of it, use another 'client-id'",
            );
        }
        // A copy, as the payload would keep the whole of the buffer that it was read into.
        let payload = (!is_stray).then(|| message.payload.to_vec());
        queue.bytes += payload.as_ref().map_or(0, Vec::len);
        queue.messages.push_back(Message { payload, receipt, arrival });
        if queue.messages.len() == 1 {
            self.bell.ring();
        }
    }

    fn subscribed(&self, answer: Option<&SubscribeReasonCode>) -> Result<(), Refusal> {
        match answer.unwrap_or(&SubscribeReasonCode::Failure) {
            SubscribeReasonCode::Success(qos) if *qos < self.filter.qos => {
                Err(Refusal::new("the broker grants only QoS 0", "set 'qos' = '0'"))
            }
            SubscribeReasonCode::Success(_) => {
                self.expect_session();
                self.link.up();
                Ok(())
            }
            other => Err(Refusal::of_topic(format!("{other:?}"))),
        }
    }
}

impl Queue {
    fn is_full(&self) -> bool {
        self.messages.len() >= MOST_MESSAGES || self.bytes >= MOST_BYTES
    }
}

impl Party for Inbox {
    fn connected(&self, client: &Client, had_session: bool) {
        if lock(&self.queue).has_subscribed && !had_session && self.filter.qos != QoS::AtMostOnce {
            self.link.warn("the broker has lost the session, and any messages that waited in it");
        }
        let _ = client.try_subscribe_many([self.filter.clone()]);
    }

    fn hear(&self, event: Event, client: &Client) -> Result<(), Refusal> {
        match event {
            Event::Incoming(Incoming::Publish(message)) => self.push(message, client),
            Event::Incoming(Incoming::SubAck(answer)) => {
                self.subscribed(answer.return_codes.first())?
            }
            _ => {}
        }
        Ok(())
    }

    fn leave(&self, client: &Client) {
        lock(&self.queue).is_closed = true;
        self.has_room.notify_one();
        if !self.is_durable {
            let _ = client.try_unsubscribe(&self.filter.path);
        }
    }
}
