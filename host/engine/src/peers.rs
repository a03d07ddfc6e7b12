//! The other workers of a cluster, as the engine reaches them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use symbiote_connect::Bell;
use symbiote_model::{Error, Result, RowBatch, Share, Stored, Watermark};

/// The exchanges of a divided plan, numbered in its order, and notes between its workers.
///
/// No call waits. What is sent may stay here, and what has come unseen, until the next `pump`.
pub trait Peers {
    /// Which worker this is. The first leads.
    fn share(&self) -> Share;

    /// A failure of this worker, with its host if the leader's user could not tell that.
    fn located(&self, failure: Error) -> Error;

    /// Gives an exchange this worker's rows or watermark.
    fn send(&mut self, exchange: usize, delivery: Delivery);

    /// Whether every receiver of an exchange has taken enough of that for more to be sent.
    fn has_room(&self, exchange: usize) -> bool;

    /// The next thing that an exchange has for this worker, from exchange `first` on.
    fn receive(&mut self, first: usize) -> Result<Option<(usize, Delivery)>>;

    /// Promises to give an exchange nothing more until every worker has drained it.
    fn close_round(&mut self, exchange: usize);

    /// Whether every worker has closed the round, and this one has received all that they gave.
    fn is_drained(&mut self, exchange: usize) -> bool;

    /// Sends a worker a note. Those to one worker keep their order.
    fn tell(&mut self, worker: usize, note: Stored);

    /// Whether every worker has heard enough of those for more to be sent.
    fn is_heard(&self) -> bool;

    /// The next note, and who sent it.
    fn hear(&mut self) -> Option<(usize, Stored)>;

    /// Sends what waits, and takes what has come. Says whether there is any news.
    ///
    /// It fails if another worker has failed or is lost.
    fn pump(&mut self) -> Result<bool>;

    /// It rings when something has come since the last `pump`.
    fn bell(&self) -> &Bell;

    /// What this worker has sent so far.
    fn traffic(&self) -> Traffic;
}

/// What passes through an exchange.
pub enum Delivery {
    /// Some rows.
    Rows(Arc<RowBatch>),
    /// A watermark, no less than the one before it.
    Watermark(Watermark),
}

/// What one worker has sent.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Traffic {
    /// The bytes of all the rows that it has given its exchanges, with those that it kept.
    pub given: u64,
    /// The rows that have gone to other workers.
    pub rows: u64,
    /// Every byte that it has written to their sockets.
    pub bytes: u64,
}
