//! Questions for nodes: where on its own device would each place a fragment?

use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use super::{Answer, Order};
use crate::lock;

/// Each is kept only while its asker waits.
#[derive(Default)]
pub struct Inquiries {
    open: Mutex<Vec<Inquiry>>,
    answered: Condvar,
}

struct Inquiry {
    node: String,
    order: Order,
    answer: Option<Answer>,
}

impl Inquiries {
    /// Asks each node about its order, all of which have this id, and gives the answers that come.
    pub fn ask(
        &self,
        id: &str,
        orders: Vec<(String, Order)>,
        patience: Duration,
    ) -> Vec<(String, Answer)> {
        let mut open = lock(&self.open);
        open.extend(orders.into_iter().map(|(node, order)| Inquiry { node, order, answer: None }));
        let is_awaited = |open: &mut Vec<Inquiry>| {
            open.iter().any(|it| it.order.query_id == id && it.answer.is_none())
        };
        let waited = self.answered.wait_timeout_while(open, patience, is_awaited);
        let mut open = waited.unwrap_or_else(PoisonError::into_inner).0;
        let asked = open.extract_if(.., |it| it.order.query_id == id);
        asked.filter_map(|it| Some((it.node, it.answer?))).collect()
    }

    /// Takes a node's answers, and gives the questions that it has yet to answer.
    pub fn exchange(&self, node: &str, answers: Vec<Answer>) -> Vec<Order> {
        let mut unanswered = Vec::new();
        for inquiry in
            lock(&self.open).iter_mut().filter(|it| it.node == node && it.answer.is_none())
        {
            let answer = answers.iter().find(|it| it.query_id == inquiry.order.query_id);
            inquiry.answer = answer.cloned();
            unanswered.extend(answer.is_none().then(|| inquiry.order.clone()));
        }
        self.answered.notify_all();
        unanswered
    }
}
