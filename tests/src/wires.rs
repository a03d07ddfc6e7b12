//! Links in memory, between the fragments of one cut.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};

use symbiote_connect::{Bell, LiveSource, Sink, Tidings};
use symbiote_engine::Links;
use symbiote_fragment::Cut;
use symbiote_model::{Location, Result, RowBatch, Stored, Table, Watermark};

/// A wire for each link.
pub struct Wires(Vec<Wire>);

/// What is on its way along a link.
#[derive(Default)]
pub struct Traffic {
    /// While it is set, nothing arrives.
    is_cut: bool,
    waiting: VecDeque<Message>,
    /// The rows that have been sent.
    pub rows: usize,
    /// The watermarks that have been sent.
    pub watermarks: Vec<Watermark>,
}

enum Message {
    Rows(Arc<RowBatch>),
    Watermark(Watermark),
}

#[derive(Clone)]
struct Wire {
    traffic: Arc<Mutex<Traffic>>,
    bell: Bell,
}

struct Receiver {
    wire: Wire,
    table: Arc<Table>,
    names: [String; 1],
    watermark: Watermark,
    /// The rows of the first waiting batch that it has given.
    given: usize,
}

impl Wires {
    /// Wires that carry nothing yet.
    pub fn new(cut: &Cut) -> Self {
        let wire = |_| Wire { traffic: Arc::default(), bell: Bell::new().unwrap() };
        Self(cut.links.iter().map(wire).collect())
    }

    /// That of the link with this id.
    pub fn traffic(&self, id: usize) -> MutexGuard<'_, Traffic> {
        self.0[id - 1].traffic()
    }

    /// Cuts a link, or restores it.
    pub fn set_cut(&self, id: usize, is_cut: bool) {
        self.traffic(id).is_cut = is_cut;
        self.0[id - 1].bell.ring();
    }

    fn wire(&self, table: &Table) -> Wire {
        let Location::Link(id) = table.location else { panic!("{} is no link", table.name) };
        self.0[id - 1].clone()
    }
}

impl Links for Wires {
    fn receiver(&self, link: &Arc<Table>, _: Option<&Stored>) -> Result<Box<dyn LiveSource>> {
        let (wire, table, names) = (self.wire(link), link.clone(), [link.name.clone()]);
        Ok(Box::new(Receiver { wire, table, names, watermark: Watermark::START, given: 0 }))
    }

    fn sender(&self, link: &Arc<Table>) -> Result<Box<dyn Sink>> {
        Ok(Box::new(self.wire(link)))
    }
}

impl Wire {
    fn traffic(&self) -> MutexGuard<'_, Traffic> {
        self.traffic.lock().unwrap()
    }

    fn send(&self, message: Message) -> Result<()> {
        self.traffic().waiting.push_back(message);
        self.bell.ring();
        Ok(())
    }
}

impl Sink for Wire {
    fn rows(&mut self, batch: &Arc<RowBatch>) -> Result<()> {
        self.traffic().rows += batch.len();
        self.send(Message::Rows(batch.clone()))
    }

    fn watermark(&mut self, watermark: Watermark) -> Result<()> {
        self.traffic().watermarks.push(watermark);
        self.send(Message::Watermark(watermark))
    }
}

impl LiveSource for Receiver {
    fn partitions(&self) -> &[String] {
        &self.names
    }

    fn read(&mut self, rows: usize, _: &mut dyn Tidings) -> Result<Option<(usize, RowBatch)>> {
        let (mut traffic, mut batch) = (self.wire.traffic(), RowBatch::new(&self.table.schema));
        match traffic.waiting.front().filter(|_| !traffic.is_cut) {
            None => return Ok(None),
            Some(Message::Watermark(watermark)) => self.watermark = *watermark,
            Some(Message::Rows(sent)) => {
                sent.rows().skip(self.given).take(rows).for_each(|row| batch.push_row(row));
                self.given = (self.given + batch.len()) % sent.len();
            }
        }
        if self.given == 0 {
            traffic.waiting.pop_front();
        }
        Ok(Some((0, batch)))
    }

    fn watermark(&self) -> Option<Watermark> {
        Some(self.watermark)
    }

    fn bell(&self) -> &Bell {
        &self.wire.bell
    }

    fn backlog(&self) -> u64 {
        0
    }

    fn bookmark(&mut self) -> Stored {
        Stored::default()
    }
}
