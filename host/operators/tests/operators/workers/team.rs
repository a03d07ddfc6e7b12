//! The workers of a cluster, which take turns on one thread.

use symbiote_model::plan::{Node, Route};
use symbiote_model::{Operator, Stored, Watermark};
use symbiote_operators::{Router, merge_states, share_state};

use crate::harness::*;
use crate::saved::lives::rounded;

pub struct Team<'a> {
    node: &'a Node,
    routes: &'a [Route],
    workers: Vec<(Box<dyn Operator>, Reader)>,
    /// For each input.
    routers: Vec<Router>,
    watermarks: Vec<Watermark>,
    rows: Vec<Values>,
}

impl<'a> Team<'a> {
    pub fn new(node: &'a Node, routes: &'a [Route], count: usize) -> Self {
        let worker = |_| (symbiote_operators::build(node, BATCH_ROWS).unwrap(), Reader::new(None));
        Self {
            node,
            routes,
            workers: (0..count).map(worker).collect(),
            routers: routes.iter().map(|route| Router::new(route, &schema(), count)).collect(),
            watermarks: vec![Watermark::START; routes.len()],
            rows: Vec::new(),
        }
    }

    pub fn feed(&mut self, steps: &[Step]) {
        for &Step { input, ref rows, watermark } in steps {
            for (worker, batch) in self.routers[input].split(&batch(&schema(), rows)) {
                let (operator, reader) = &mut self.workers[worker];
                operator.rows(input, batch, reader).unwrap();
            }
            for (operator, reader) in &mut self.workers {
                if watermark > self.watermarks[input] {
                    operator.watermark(input, watermark, reader).unwrap();
                }
                operator.settle(reader).unwrap();
                self.rows.append(&mut reader.rows);
            }
            self.watermarks[input] = watermark;
        }
    }

    pub fn save(&mut self) -> Vec<Stored> {
        self.workers.iter_mut().map(|(operator, _)| operator.save().unwrap()).collect()
    }

    /// Hands the state to teams of these sizes in turn. Only the last hears the watermarks again,
    /// and must then have come as far without giving a row.
    pub fn regroup(&mut self, counts: &[usize]) {
        let (rows, reached) = (std::mem::take(&mut self.rows), self.watermark());
        let watermarks = self.watermarks.clone();
        for &count in counts {
            let whole = merge_states(self.node, self.routes, &self.save()).unwrap();
            let states = match count {
                1 => vec![whole],
                _ => share_state(self.node, self.routes, &whole, count).unwrap(),
            };
            *self = Self::new(self.node, self.routes, count);
            assert_eq!(states.len(), count);
            for ((operator, _), state) in self.workers.iter_mut().zip(&states) {
                operator.restore(state).unwrap();
            }
        }
        for (input, watermark) in watermarks.into_iter().enumerate() {
            self.feed(&[Step { input, rows: Vec::new(), watermark }]);
        }
        assert_eq!(std::mem::replace(&mut self.rows, rows), [[]; 0], "{:?}", self.node.op);
        assert_eq!(self.watermark(), reached, "{:?}", self.node.op);
    }

    fn watermark(&self) -> Watermark {
        self.workers.iter().map(|(_, reader)| reader.watermark).min().unwrap()
    }

    pub fn rows(self) -> Vec<Values> {
        assert_eq!(self.watermark(), Watermark::END);
        rounded(self.rows)
    }
}
