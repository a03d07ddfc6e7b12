//! Puts the batches of all superboxes on the input stream, and sorts the output back to them.
//!
//! Every batch ends with a `Sync`, and the fabric answers in order, so each record belongs to the
//! oldest batch that has had no reply. Whoever waits moves words for everyone.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};

use symbiote_abi::{Capacities, Counters, Kind, Layout, Opcode, Record, VERSION, Word};
use symbiote_device::{Block, Device, DeviceError};
use symbiote_model::{Error, Result};

use super::{Commands, Shape, lock};

type TenantId = u64;

pub struct Link {
    device: Box<dyn Device>,
    /// Commands that wait to be sent, and how many words of the first have gone.
    outbox: VecDeque<Block>,
    sent: usize,
    /// Words that have come, and are not yet a whole record.
    received: Vec<Word>,
    /// The owner of each batch that has had no reply.
    due: VecDeque<TenantId>,
    /// The tenant whose program is loaded, once the outbox is empty.
    loaded: Option<TenantId>,
    inboxes: HashMap<TenantId, Result<Delivery, DeviceError>>,
    tenants: TenantId,
    counters: Counters,
}

/// What has come for one tenant.
#[derive(Default)]
pub struct Delivery {
    /// Whole records, replies among them.
    pub words: Vec<Word>,
    /// For each of those replies, the counters at the reply before it and at this one.
    pub readings: VecDeque<[Counters; 2]>,
}

impl Link {
    pub fn open(mut device: Box<dyn Device>) -> Result<(Self, Capacities)> {
        let capacities = device.capacities().map_or_else(|| identify(&mut *device), Ok);
        let capacities = capacities.map_err(failure)?;
        let link = Self {
            device,
            outbox: VecDeque::new(),
            sent: 0,
            received: Vec::new(),
            due: VecDeque::new(),
            loaded: None,
            inboxes: HashMap::new(),
            tenants: 0,
            counters: Counters::default(),
        };
        Ok((link, capacities))
    }

    /// Hands the device the blocks that it can fetch by itself, while the host goes on.
    fn post(&mut self) {
        while let Some(block) = self.outbox.pop_front() {
            if let Err(block) = self.device.post(block) {
                self.outbox.push_front(block);
                break;
            }
        }
    }

    fn pump(&mut self) -> Result<(), DeviceError> {
        let words = self.outbox.front().map_or(&[][..], Block::words);
        self.sent += self.device.exchange(&words[self.sent..], &mut self.received)?;
        if self.sent == words.len() {
            self.outbox.pop_front();
            self.sent = 0;
            self.post();
        }
        while self.deliver()? {}
        Ok(())
    }

    /// Hands over the whole records that have come for the oldest batch, and says if they end it.
    fn deliver(&mut self) -> Result<bool, DeviceError> {
        let (length, reply) = first_records(&self.received)?;
        if length == 0 {
            return Ok(false);
        }
        let owner =
            self.due.front().ok_or_else(|| unsound("a record that no command asked for"))?;
        // A tenant that has gone leaves its records to be dropped.
        let mut inbox = self.inboxes.get_mut(owner).and_then(|inbox| inbox.as_mut().ok());
        if let Some(reply) = reply {
            let now = Counters::unpack(&self.received[reply + 1..length]);
            let now = now.ok_or_else(|| unsound("a short reply"))?;
            let before = std::mem::replace(&mut self.counters, now);
            inbox.iter_mut().for_each(|inbox| inbox.readings.push_back([before, now]));
            self.due.pop_front();
        }
        match inbox {
            Some(Delivery { words, .. }) if words.is_empty() => {
                std::mem::swap(words, &mut self.received);
                self.received.extend(words.drain(length..));
            }
            Some(Delivery { words, .. }) => words.extend(self.received.drain(..length)),
            None => drop(self.received.drain(..length)),
        }
        Ok(reply.is_some())
    }

    /// Fails every tenant, since a reset loses their batches. Later ones find a sound device.
    fn recover(&mut self, cause: DeviceError) {
        let cause = match self.device.reset() {
            Ok(()) => {
                DeviceError(format!("{cause}\n  help: it has been reset; run the query again"))
            }
            Err(why) if why.0 == cause.0 => cause,
            Err(why) => DeviceError(format!("{cause}\n  note: it does not reset: {why}")),
        };
        self.inboxes.values_mut().for_each(|inbox| *inbox = Err(cause.clone()));
        self.outbox.clear();
        self.received.clear();
        self.due.clear();
        (self.sent, self.loaded, self.counters) = (0, None, Counters::default());
    }

    fn inbox(&mut self, tenant: TenantId) -> Result<&mut Delivery> {
        let inbox =
            self.inboxes.get_mut(&tenant).expect("a tenant has an inbox until it is dropped");
        inbox.as_mut().map_err(|cause| failure(cause.clone()))
    }
}

/// One superbox's use of the link.
pub struct Tenant {
    link: Arc<Mutex<Link>>,
    id: TenantId,
}

impl Tenant {
    pub(super) fn new(link: Arc<Mutex<Link>>) -> Self {
        let id = {
            let link = &mut *lock(&link);
            link.tenants += 1;
            link.inboxes.insert(link.tenants, Ok(Delivery::default()));
            link.tenants
        };
        Self { link, id }
    }

    /// Queues a batch. If the fabric will have another program by then, `load` goes before it.
    pub fn send(&self, mut batch: Commands, load: impl FnOnce() -> Commands) -> Result<()> {
        batch.bare(Opcode::Sync);
        let mut link = lock(&self.link);
        link.inbox(self.id)?;
        if link.loaded.replace(self.id) != Some(self.id) {
            link.outbox.extend(load().finish());
        }
        link.outbox.extend(batch.finish());
        link.due.push_back(self.id);
        link.post();
        Ok(())
    }

    /// Makes `load` go before the next batch, for its program has changed.
    pub fn unload(&self) {
        lock(&self.link).loaded.take_if(|loaded| *loaded == self.id);
    }

    /// Waits for some records of the batches that have been sent, and puts them in place of these.
    pub fn receive(&self, delivery: &mut Delivery) -> Result<()> {
        delivery.words.clear();
        loop {
            // The lock is let go between exchanges, so that others can queue their batches.
            let mut link = lock(&self.link);
            let inbox = link.inbox(self.id)?;
            if !inbox.words.is_empty() {
                std::mem::swap(inbox, delivery);
                return Ok(());
            }
            if let Err(cause) = link.pump() {
                link.recover(cause);
            }
        }
    }
}

impl Drop for Tenant {
    fn drop(&mut self) {
        lock(&self.link).inboxes.remove(&self.id);
    }
}

/// Asks for the capacities, between two resets so that the counters start from zero.
fn identify(device: &mut dyn Device) -> Result<Capacities, DeviceError> {
    let mut command = Commands::new(&device.pool());
    command.bare(Opcode::Identify);
    let (command, mut received) = (command.finish(), Vec::new());
    let mut unsent = command[0].words();
    device.reset()?;
    while first_records(&received)?.0 == 0 {
        unsent = &unsent[device.exchange(unsent, &mut received)?..];
    }
    device.reset()?;
    match Capacities::unpack(&received[1..]) {
        Some(capacities) if capacities.version == VERSION => Ok(capacities),
        Some(Capacities { version, .. }) => Err(DeviceError(format!(
            "its fabric has ABI version {version}, and this build needs version {VERSION}\n  \
             help: build the bitstream from the same source as this program, and load it"
        ))),
        None => Err(unsound("no capacities")),
    }
}

/// The words of the whole records up to the first reply, and where that starts if it is among them.
fn first_records(words: &[Word]) -> Result<(usize, Option<usize>), DeviceError> {
    let mut at = 0;
    while at < words.len() {
        let record =
            Record::unpack(&words[at..]).ok_or_else(|| unsound("a record of no known kind"))?;
        let length = usize::from(record.words) + 1;
        match record.kind {
            Kind::Fault => return Err(DeviceError("a command reached the fabric corrupt".into())),
            _ if at + length > words.len() => break,
            Kind::Reply => return Ok((at + length, Some(at))),
            // Most are like the last, and so are found without waiting for its length.
            _ => {
                let shape = Shape::of(record.kind, length);
                let records = words[at..].chunks_exact(length);
                at += length * records.take_while(|next| shape.fits(next[0])).count();
            }
        }
    }
    Ok((at, None))
}

fn unsound(what: &str) -> DeviceError {
    DeviceError(format!("the fabric gave {what}"))
}

fn failure(cause: DeviceError) -> Error {
    Error::Device(format!("the device failed: {cause}"))
}
