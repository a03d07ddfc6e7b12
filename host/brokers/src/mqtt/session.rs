//! Keeps a connection to a broker, on a thread, and makes it again with back-off.
//!
//! Each connection has a client of its own. So what is meant for one that has ended goes nowhere,
//! where it might have acknowledged another message of the same number.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rumqttc::v5::{Client, Connection, Event, Incoming, MqttOptions};
use symbiote_model::Result;

use super::refusal::outage;
use crate::link::{Link, Refusal};
use crate::lock;
use crate::worker::{Stop, Worker};

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
/// Room for an acknowledgement of every message that MQTT can number, and so never full.
const REQUESTS: usize = 1 << 17;

/// A subscriber or a publisher.
pub trait Party: Send + Sync + 'static {
    /// Hears that the broker has accepted a connection, and whether it had the client's session.
    fn connected(&self, client: &Client, had_session: bool);

    /// Hears of each other packet that comes or goes.
    fn hear(&self, event: Event, client: &Client) -> Result<(), Refusal>;

    /// Has the last word before the session is dropped.
    fn leave(&self, _client: &Client) {}
}

pub struct Session<P: Party> {
    shared: Arc<Shared<P>>,
    worker: Worker,
}

struct Shared<P> {
    party: P,
    link: Arc<Link>,
    client: Mutex<Option<Client>>,
}

/// How a connection ended.
struct Ending {
    why: String,
    was_accepted: bool,
}

impl<P: Party> Session<P> {
    pub fn start(options: MqttOptions, link: &Arc<Link>, party: P) -> Result<Self> {
        let shared = Arc::new(Shared { party, link: link.clone(), client: Mutex::default() });
        let theirs = shared.clone();
        Ok(Self { shared, worker: Worker::spawn(link, move |stop| theirs.run(options, stop))? })
    }

    pub fn party(&self) -> &P {
        &self.shared.party
    }
}

impl<P: Party> Drop for Session<P> {
    fn drop(&mut self) {
        self.worker.stop();
        if let Some(client) = &*lock(&self.shared.client) {
            self.shared.party.leave(client);
            let _ = client.try_disconnect();
        }
    }
}

impl<P: Party> Shared<P> {
    fn run(&self, mut options: MqttOptions, stop: &Stop) -> Result<(), Refusal> {
        let (mut pause, mut accepted_in_a_row) = (FIRST_PAUSE, 0_u64);
        loop {
            let (client, connection) = Client::new(options.clone(), REQUESTS);
            // Either this sees the stop, or the stop finds this client.
            *lock(&self.client) = Some(client.clone());
            if stop.comes_within(Duration::ZERO) {
                return Ok(());
            }
            let start = Instant::now();
            let Ending { mut why, was_accepted } =
                self.converse(&client, connection, &mut options)?;
            if stop.comes_within(Duration::ZERO) {
                return Ok(());
            }
            let has_lasted = self.link.is_up() && start.elapsed() > LONGEST_PAUSE;
            pause = if has_lasted { FIRST_PAUSE } else { pause };
            accepted_in_a_row = if was_accepted { accepted_in_a_row + 1 } else { 0 };
            if accepted_in_a_row > 1 {
                // A broker that drops a client for its namesake need not say so.
                why += &format!(
                    "\n  help: it accepts each connection and then ends it, as it does if another \
                     client has the id `{}`; give each its own 'client-id'",
                    options.client_id()
                );
            }
            self.link.down(why);
            if stop.comes_within(pause) {
                return Ok(());
            }
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    /// Serves one connection, and says why it ended. After a goodbye it is the broker that ends it,
    /// and so has read all that was sent.
    fn converse(
        &self,
        client: &Client,
        mut connection: Connection,
        options: &mut MqttOptions,
    ) -> Result<Ending, Refusal> {
        let mut was_accepted = false;
        for event in connection.iter() {
            match event {
                Ok(Event::Incoming(Incoming::ConnAck(answer))) => {
                    was_accepted = true;
                    options.set_clean_start(false);
                    self.party.connected(client, answer.session_present);
                }
                Ok(event) => self.party.hear(event, client)?,
                Err(error) => {
                    return outage(error, was_accepted).map(|why| Ending { why, was_accepted });
                }
            }
        }
        Ok(Ending { why: "the connection has ended".into(), was_accepted })
    }
}
