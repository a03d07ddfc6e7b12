//! Writes the divided plan, from the sources down.

use symbiote_model::plan::{Exchange, Fuse, Input, Latest, Node, Op, Plan, Route};
use symbiote_model::{Location, Table};
use symbiote_operators::routes;

use super::needs::{Need, given_key, needs};
use super::{Duty, Seat};
use crate::combine::combinable;
use crate::kind::Kind;

const LEADER: Option<usize> = Some(0);
/// Among the columns of an aggregate, which its keys follow.
const WINDOW_END: usize = 1;

/// The nodes of the divided plan, and the seat of each. Lone files are dealt to so many `readers`.
pub(super) fn divided(whole: &Plan, readers: usize) -> (Vec<Node>, Vec<Seat>) {
    let (nodes, seats) = Default::default();
    let mut divider = Divider { whole, nodes, seats, exchanges: 0 };
    let (mut streams, mut turns) = (Vec::<Stream>::new(), (0..readers).cycle());
    for (index, (node, need)) in whole.nodes.iter().zip(needs(whole)).enumerate() {
        let inputs = node.inputs.iter().map(|input| streams[input.node].clone()).collect();
        streams.push(match &node.op {
            Op::Scan(table) => {
                let home = reader(whole, index, table, &mut turns);
                divider.copy(index, inputs, home, Duty::Whole)
            }
            _ => divider.add(index, inputs, &need),
        });
    }
    if let Some(result) = streams.pop().filter(|_| whole.result().is_some()) {
        divider.at_leader(result);
    }
    (divider.nodes, divider.seats)
}

/// The worker that reads a table, unless each reads some of it.
fn reader(
    whole: &Plan,
    scan: usize,
    table: &Table,
    turns: &mut impl Iterator<Item = usize>,
) -> Option<usize> {
    let has_sort = scan + 1 < whole.nodes.len() && Kind::of(whole, scan + 1) == Kind::Slack;
    match (table.may_have_partitions(), &table.location) {
        (true, _) if !table.reading.is_sorted && !has_sort => None,
        // Such as `/dev/stdin`, which is another file to each process.
        (_, Location::File(path)) if path.starts_with("/dev") || path.starts_with("/proc") => {
            LEADER
        }
        (false, Location::File(_)) => turns.next(),
        _ => LEADER,
    }
}

struct Divider<'a> {
    whole: &'a Plan,
    nodes: Vec<Node>,
    seats: Vec<Seat>,
    exchanges: usize,
}

/// The rows of a node of the divided plan.
#[derive(Clone)]
struct Stream {
    node: usize,
    /// As [`Seat::home`].
    home: Option<usize>,
    /// The columns by which they were last exchanged, if they still have those.
    keyed_by: Option<Vec<usize>>,
    /// The time in whose order each worker gives them.
    sorted_by: Option<usize>,
}

impl Divider<'_> {
    fn add(&mut self, index: usize, mut inputs: Vec<Stream>, need: &Need) -> Stream {
        let node = &self.whole.nodes[index];
        match (&node.op, need.key(node, 0)) {
            (Op::AsOf(_), Some(key)) if key.is_empty() => self.on_leader(index, inputs),
            (Op::AsOf(_), _) => {
                let routes = inputs.iter().flat_map(|it| it.keyed_by.clone()).map(Route::Key);
                let duty = Duty::Share(routes.collect());
                self.copy(index, inputs, None, duty)
            }
            (_, Some(key)) => self.by_key(index, inputs.remove(0), key),
            (Op::Aggregate(it), _) => self.aggregate(index, inputs.remove(0), &it.keys),
            (Op::Totals(it), _) => self.aggregate(index, inputs.remove(0), &it.keys),
            (Op::Join(_) | Op::Lookup(_), _) => self.join(index, inputs),
            (Op::Write(_), _) => self.on_leader(index, inputs),
            _ => self.in_place(index, inputs, need),
        }
    }

    /// An operator that has no state works on the rows where they are.
    fn in_place(&mut self, index: usize, mut inputs: Vec<Stream>, need: &Need) -> Stream {
        let op = &self.whole.nodes[index].op;
        let asked = need.ordered_within.iter().flatten().copied();
        let passed = |column: usize| match op {
            Op::Map(exprs) => {
                let mut places = asked.clone().chain(0..exprs.len());
                places.find(|&place| exprs[place].as_column() == Some(column))
            }
            _ => Some(column),
        };
        // A merge goes by the time and its watermark, so it comes before either is lost.
        let is_kept = |time| matches!(op, Op::Filter(_) | Op::Map(_)) && passed(time).is_some();
        for input in &mut inputs {
            if need.is_shown && input.sorted_by.is_some_and(|time| !is_kept(time)) {
                *input = self.in_one_place(input.clone());
            }
        }
        let first = inputs[0].clone();
        let home = first.home.filter(|_| inputs.iter().all(|input| input.home == first.home));
        let keyed_by = first.keyed_by.filter(|_| inputs.len() == 1);
        Stream {
            keyed_by: keyed_by.and_then(|key| key.into_iter().map(passed).collect()),
            sorted_by: first.sorted_by.filter(|&time| is_kept(time)).and_then(passed),
            ..self.copy(index, inputs, home, Duty::Whole)
        }
    }

    /// An operator of one input gets all the rows of a key on one worker.
    fn by_key(&mut self, index: usize, input: Stream, key: Vec<usize>) -> Stream {
        let node = &self.whole.nodes[index];
        // It is cheaper than an exchange, and here it keeps the order of a file.
        let stays = matches!(node.op, Op::Changes(_)) && input.home.is_some();
        if key.is_empty() || stays {
            let input = self.in_one_place(input);
            return self.copy(index, vec![input.clone()], input.home, Duty::Whole);
        }
        // The two sorts of an `ASOF` join must be divided by just its keys, to match each other.
        let serves = |own: &Vec<usize>| {
            !matches!(node.op, Op::Order(_)) && own.iter().all(|it| key.contains(it))
        };
        let (input, key) = match input.keyed_by.clone().filter(serves) {
            Some(own) => (input, own),
            None => (self.exchange(&input, Route::Key(key.clone()), None), key),
        };
        let keyed_by = match &node.op {
            Op::Order(_) | Op::Over(_) | Op::Changes(_) => Some(key.clone()),
            Op::Fuse(Fuse { inputs, .. }) | Op::Latest(Latest { inputs, .. }) => {
                Some(key.iter().map(|&column| given_key(inputs, column)).collect())
            }
            _ => None,
        };
        let is_passed = matches!(node.op, Op::Over(_) | Op::Changes(_));
        let sorted_by = sorted_by(node).or(input.sorted_by.filter(|_| is_passed));
        let rows = self.copy(index, vec![input], None, Duty::Share(vec![Route::Key(key)]));
        Stream { keyed_by, sorted_by, ..rows }
    }

    /// Each worker sums up its own rows, and only those partials are exchanged.
    fn aggregate(&mut self, index: usize, input: Stream, keys: &[usize]) -> Stream {
        let whole = &self.whole.nodes[index];
        let is_alone = keys.is_empty() && input.home.is_some();
        let Some(partial) = combinable(whole).filter(|_| !is_alone) else {
            return self.by_key(index, input, keys.into());
        };
        let seat = Seat { home: input.home, duty: Some((index, Duty::Partials)) };
        let partials = self.push(partial, &[input], seat);
        let first_key = sorted_by(whole).map_or(0, |end| end + 1);
        let (route, duty) = match keys {
            [] => (Route::Leader, Duty::Whole),
            _ => (
                Route::Key((first_key..).take(keys.len()).collect()),
                Duty::Share(vec![Route::Key(keys.into())]),
            ),
        };
        let partials = self.exchange(&partials, route, None);
        let combine = Node { op: Op::Combine(whole.clone().into()), ..whole.clone() };
        let seat = Seat { home: partials.home, duty: Some((index, duty)) };
        Stream { sorted_by: sorted_by(whole), ..self.push(combine, &[partials], seat) }
    }

    fn join(&mut self, index: usize, inputs: Vec<Stream>) -> Stream {
        let node = &self.whole.nodes[index];
        let Some(routes) = routes(node) else { return self.on_leader(index, inputs) };
        let first = self.exchanges;
        let inputs = [0, 1].map(|side| {
            let partner = matches!(node.op, Op::Join(_)).then_some(first + 1 - side);
            self.exchange(&inputs[side], routes[side].clone(), partner)
        });
        self.copy(index, inputs.into(), None, Duty::Share(routes))
    }

    fn on_leader(&mut self, index: usize, inputs: Vec<Stream>) -> Stream {
        let inputs = inputs.into_iter().map(|input| self.at_leader(input)).collect();
        self.copy(index, inputs, LEADER, Duty::Whole)
    }

    fn at_leader(&mut self, rows: Stream) -> Stream {
        if rows.home == LEADER { rows } else { self.exchange(&rows, Route::Leader, None) }
    }

    fn in_one_place(&mut self, rows: Stream) -> Stream {
        if rows.home.is_some() { rows } else { self.at_leader(rows) }
    }

    fn exchange(&mut self, rows: &Stream, route: Route, partner: Option<usize>) -> Stream {
        let home = LEADER.filter(|_| route == Route::Leader);
        let merges_by = rows.sorted_by.filter(|_| home.is_some() && rows.home.is_none());
        let keeps_rows = route == Route::Dealt && rows.home.is_none();
        let op = Op::Exchange(Exchange { route, keeps_rows, merges_by, partner });
        let node = Node { op, inputs: Vec::new(), schema: self.nodes[rows.node].schema.clone() };
        self.exchanges += 1;
        self.push(node, std::slice::from_ref(rows), Seat { home, duty: None })
    }

    /// Adds a node of the whole plan as it is.
    fn copy(
        &mut self,
        index: usize,
        inputs: Vec<Stream>,
        home: Option<usize>,
        duty: Duty,
    ) -> Stream {
        let seat = Seat { home, duty: Some((index, duty)) };
        self.push(self.whole.nodes[index].clone(), &inputs, seat)
    }

    fn push(&mut self, node: Node, inputs: &[Stream], seat: Seat) -> Stream {
        let input =
            |it: &Stream| Input { node: it.node, schema: self.nodes[it.node].schema.clone() };
        let (inputs, home) = (inputs.iter().map(input).collect(), seat.home);
        self.nodes.push(Node { inputs, ..node });
        self.seats.push(seat);
        Stream { node: self.nodes.len() - 1, home, keyed_by: None, sorted_by: None }
    }
}

/// The time in whose order a node gives its rows, and for which its watermark speaks.
fn sorted_by(node: &Node) -> Option<usize> {
    match &node.op {
        Op::Sessions(sessions) if sessions.calls.is_none() => Some(node.schema.width() - 1),
        Op::Aggregate(_) | Op::Sessions(_) => Some(WINDOW_END),
        Op::Order(order) if order.is_by_time => Some(order.keys[0].column),
        Op::Fuse(_) | Op::Latest(_) => Some(0),
        _ => None,
    }
}
