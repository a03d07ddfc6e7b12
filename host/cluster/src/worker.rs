//! This process as a worker of its cluster: its exchanges, and its notes to the others.

use symbiote_connect::Bell;
use symbiote_engine::{Delivery, Peers, Settings, Traffic};
use symbiote_model::plan::{Op, Plan};
use symbiote_model::{Error, Result, Share, Stored, Watermark};

use crate::exchange::Exchange;
use crate::network::Network;
use crate::post::Post;
use crate::{Meeting, Terms};

/// One worker of a cluster. Dropping it takes leave of the others.
pub struct Worker {
    exchanges: Vec<Exchange>,
    /// Whether rows may wait for each other, as they need not come out promptly.
    keeps_step: bool,
    post: Post,
    traffic: Traffic,
    /// The first failure of another worker, or its loss.
    failure: Option<Error>,
    network: Network,
}

impl Worker {
    /// Starts a timely worker, with a dataflow for each exchange of a divided plan.
    pub fn start(meeting: Meeting, plan: &Plan, settings: Settings) -> Result<Self> {
        let Terms { is_live, batch_rows, .. } = meeting.terms();
        let settings = Settings { batch_rows, ..settings };
        let mut network = Network::start(meeting)?;
        // It comes first, so that even workers whose plans differ can tell each other so.
        let post = Post::new(&mut network);
        let exchanges = plan.nodes.iter().filter_map(|node| match &node.op {
            Op::Exchange(exchange) => Some(Exchange::new(exchange, node, &mut network, settings)),
            _ => None,
        });
        Ok(Self {
            exchanges: exchanges.collect(),
            keeps_step: !is_live,
            post,
            traffic: Traffic::default(),
            failure: None,
            network,
        })
    }

    /// Tells the others why the query has failed here, so that they stop too.
    pub fn fail(&mut self, failure: &Error) {
        let Share { index, count } = self.network.share;
        let is_own = self.failure.is_none();
        let failure = &if is_own { self.located(failure.clone()) } else { failure.clone() };
        for worker in (0..count).filter(|&worker| worker != index) {
            self.post.tell_of_failure(worker, failure);
        }
    }

    fn step(&mut self) -> bool {
        self.exchanges.iter_mut().for_each(Exchange::flush);
        self.post.flush();
        self.network.step()
    }

    fn check(&self) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// How far the senders of an exchange have all come, and those of its partner.
    fn step_of(&self, exchange: &Exchange) -> Watermark {
        let partner = exchange.plan.partner.map(|partner| self.exchanges[partner].frontier());
        let step = exchange.frontier().min(partner.unwrap_or(Watermark::END));
        if self.keeps_step { step } else { Watermark::END }
    }
}

impl Peers for Worker {
    fn share(&self) -> Share {
        self.network.share
    }

    fn located(&self, failure: Error) -> Error {
        let Share { index, .. } = self.network.share;
        match self.network.hosts().is_generated || index == 0 {
            true => failure,
            false => failure.with_note(&format!("in {}", self.network.hosts().name(index))),
        }
    }

    fn send(&mut self, exchange: usize, delivery: Delivery) {
        match delivery {
            Delivery::Rows(batch) => self.exchanges[exchange].send_rows(&batch, &mut self.traffic),
            Delivery::Watermark(watermark) => self.exchanges[exchange].send_watermark(watermark),
        }
    }

    fn has_room(&self, exchange: usize) -> bool {
        self.exchanges[exchange].has_room()
    }

    fn receive(&mut self, first: usize) -> Result<Option<(usize, Delivery)>> {
        self.check()?;
        let open = first..self.exchanges.len();
        let in_order = open.clone().find_map(|at| Some((at, self.exchanges[at].next_in_order()?)));
        Ok(in_order.or_else(|| {
            let head = |at: usize| {
                let exchange = &self.exchanges[at];
                Some((exchange.earliest(self.step_of(exchange))?, at))
            };
            let ((_, sender), at) = open.filter_map(head).min()?;
            Some((at, self.exchanges[at].take(sender)?))
        }))
    }

    fn close_round(&mut self, exchange: usize) {
        self.exchanges[exchange].close_round();
    }

    fn is_drained(&mut self, exchange: usize) -> bool {
        self.exchanges[exchange].is_drained()
    }

    fn tell(&mut self, worker: usize, note: Stored) {
        self.post.tell(worker, note);
    }

    fn is_heard(&self) -> bool {
        self.post.is_heard()
    }

    fn hear(&mut self) -> Option<(usize, Stored)> {
        self.post.hear()
    }

    fn pump(&mut self) -> Result<bool> {
        // A worker's last word counts before its going, and may be that all is well.
        let (loss, mut has_news) = (self.network.loss(), self.step());
        self.failure = self.failure.take().or(self.post.collect());
        for exchange in &mut self.exchanges {
            exchange.collect()?;
        }
        if !has_news {
            self.failure = self.failure.take().or(loss);
            for exchange in &mut self.exchanges {
                has_news |= exchange.relieve()?;
            }
        }
        // A line may have ended, and rung, just before the step hushed the bell.
        self.check().map(|()| has_news || self.network.loss().is_some())
    }

    fn bell(&self) -> &Bell {
        &self.network.bell
    }

    fn traffic(&self) -> Traffic {
        Traffic { bytes: self.network.bytes_sent(), ..self.traffic }
    }
}

impl Drop for Worker {
    /// Its last letters leave while it still has its capabilities, whose loss would end its streams.
    fn drop(&mut self) {
        self.step();
    }
}
