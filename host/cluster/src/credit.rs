//! Bounds what is on its way between two workers. timely's own queues have no bound.

/// What a message costs beside its bytes, so that small ones cannot pile up either.
const OVERHEAD: usize = 128;

/// The accounts of one worker with each, itself too, for one kind of message.
pub struct Credit {
    /// The bytes that a receiver may leave in its queue from one sender, and not hold that one up.
    allowance: usize,
    /// The bytes that each has been sent, and has not been heard to take.
    lent: Vec<usize>,
    /// The bytes that have been taken from each, which it has yet to hear of.
    owed: Vec<usize>,
}

pub fn cost(bytes: usize) -> usize {
    bytes + OVERHEAD
}

impl Credit {
    pub fn new(workers: usize, allowance: usize) -> Self {
        Self { allowance, lent: vec![0; workers], owed: vec![0; workers] }
    }

    pub fn allowance(&self) -> usize {
        self.allowance
    }

    pub fn lend(&mut self, to: usize, cost: usize) {
        self.lent[to] += cost;
    }

    pub fn be_repaid(&mut self, by: usize, cost: usize) {
        self.lent[by] -= cost;
    }

    /// Whether more may be sent. If not, a receiver has more than its allowance, or is repaying.
    pub fn is_good(&self) -> bool {
        self.lent.iter().all(|&lent| lent <= self.allowance + self.allowance / 2)
    }

    pub fn take(&mut self, from: usize, cost: usize) {
        self.owed[from] += cost;
    }

    /// A sender and what to repay it, if that is worth a message.
    pub fn repayment(&mut self) -> Option<(usize, usize)> {
        let sender = self.owed.iter().position(|&owed| owed >= self.allowance / 4)?;
        Some((sender, std::mem::take(&mut self.owed[sender])))
    }
}
