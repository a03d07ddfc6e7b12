//! One timely dataflow: an input on each worker, an exchange, and an inbox on each.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use symbiote_model::Watermark;
use timely::ExchangeData;
use timely::container::CapacityContainerBuilder;
use timely::dataflow::channels::pact::Exchange;
use timely::dataflow::operators::core::UnorderedInput;
use timely::dataflow::operators::core::unordered_input::UnorderedHandle;
use timely::dataflow::operators::{ActivateCapability, Operator};
use timely::order::Product;
use timely::worker::Worker;

/// The rounds that a worker has closed, and its watermark. Each moves without the other.
type Time = Product<u64, i64>;

/// To whom, from whom, and what.
type Letter<T> = (u64, usize, T);

pub struct Channel<T: ExchangeData + Clone> {
    worker: usize,
    input: UnorderedHandle<Time, CapacityContainerBuilder<Vec<Letter<T>>>>,
    capability: ActivateCapability<Time>,
    /// What has been sent since the last flush, and the point to which that will advance.
    outbox: Vec<Letter<T>>,
    own: Point,
    inbox: Rc<RefCell<VecDeque<(usize, T)>>>,
    frontier: Rc<Cell<Point>>,
}

/// How far a worker has come, or the least of that over all workers and the messages on their way.
#[derive(Clone, Copy, PartialEq)]
pub struct Point {
    pub round: u64,
    pub watermark: Watermark,
}

impl<T: ExchangeData + Clone> Channel<T> {
    pub fn new(worker: &mut Worker, news: Rc<Cell<bool>>) -> Self {
        let inbox = Rc::<RefCell<VecDeque<_>>>::default();
        let frontier = Rc::new(Cell::new(Point { round: 0, watermark: Watermark::START }));
        let (letters, least) = (inbox.clone(), frontier.clone());
        let (input, capability) = worker.dataflow::<u64, _, _>(|rounds| {
            rounds.iterative::<i64, _, _>(|scope| {
                let (input, stream) = scope.new_unordered_input();
                let addressee = Exchange::new(|letter: &Letter<T>| letter.0);
                stream.sink(addressee, "inbox", move |(arrivals, frontier)| {
                    arrivals.for_each(|_, arrived| {
                        letters.borrow_mut().extend(arrived.drain(..).map(|it| (it.1, it.2)));
                        news.set(true);
                    });
                    if let Some(point) = Point::least(&frontier.frontier()) {
                        news.set(least.replace(point) != point || news.get());
                    }
                });
                input
            })
        });
        let (worker, own) = (worker.index(), frontier.get());
        Self { worker, input, capability, outbox: Vec::new(), own, inbox, frontier }
    }

    pub fn send(&mut self, to: usize, message: T) {
        self.outbox.push((to as u64, self.worker, message));
    }

    /// Hands timely all that waits, at once, as each message of its own wakes two threads.
    pub fn flush(&mut self) {
        if !self.outbox.is_empty() {
            self.input.activate().session(&self.capability).give_iterator(self.outbox.drain(..));
        }
        if Point::of(self.capability.time()) != self.own {
            self.capability.downgrade(&Product::new(self.own.round, self.own.watermark.time()));
        }
    }

    /// The next message, and who sent it.
    pub fn take(&mut self) -> Option<(usize, T)> {
        self.inbox.borrow_mut().pop_front()
    }

    /// How far this worker has come.
    pub fn own(&self) -> Point {
        self.own
    }

    /// Promises that all later messages come after this point.
    pub fn advance_to(&mut self, point: Point) {
        self.own = point;
    }

    /// All messages from before this point have come.
    pub fn frontier(&self) -> Point {
        self.frontier.get()
    }
}

impl Point {
    fn of(&Product { outer: round, inner: time }: &Time) -> Self {
        let is_end = time == Watermark::END.time();
        Self { round, watermark: if is_end { Watermark::END } else { Watermark::at(time) } }
    }

    fn least(frontier: &[Time]) -> Option<Self> {
        frontier.iter().map(Self::of).reduce(|one, other| Self {
            round: one.round.min(other.round),
            watermark: one.watermark.min(other.watermark),
        })
    }
}
