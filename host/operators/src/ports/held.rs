//! At most one row of each port for each key.

use serde::{Deserialize, Serialize};
use symbiote_model::plan::Tagged;
use symbiote_model::{Result, Row, RowWriter, Schema};

use crate::key::{Key, Keys};
use crate::routing::Routing;
use crate::saved::{LoadedRows, SavedRows, require};
use crate::slots::{RowSlots, grown};

/// The column of a held row that has its time. The port's own columns follow.
const TIME: usize = 0;

pub(crate) struct Held {
    key: Key,
    keys: Keys,
    ports: Vec<Port>,
    /// For the number of each key, a bit for each port that has a row.
    filled: Vec<u64>,
    /// A bit for each port that is not optional.
    mandatory: u64,
}

struct Port {
    /// The columns of the input that are held.
    columns: Vec<usize>,
    /// By the number of the key.
    rows: RowSlots,
}

/// The keys that have a row of one port, and those rows.
#[derive(Serialize, Deserialize)]
pub(super) struct SavedPort {
    keys: SavedRows,
    rows: SavedRows,
}

impl Held {
    pub(super) fn new(plan: &Tagged, input: &Schema) -> Self {
        let key = Key::new(plan.keys.iter().copied(), input);
        let ports = (0..plan.ports.len()).map(|port| {
            let (columns, schema) = Self::layout(plan, port, input);
            Port { columns, rows: RowSlots::new(&schema) }
        });
        let mandatory = plan.ports.iter().zip(0..).map(|(it, at)| u64::from(!it.is_optional) << at);
        Self {
            keys: Keys::new(&key.schema(input)),
            key,
            ports: ports.collect(),
            filled: Vec::new(),
            mandatory: mandatory.sum(),
        }
    }

    /// The columns of the input that are held for a port, and the schema that they make.
    pub fn layout(plan: &Tagged, port: usize, input: &Schema) -> (Vec<usize>, Schema) {
        let columns = [&[plan.time], &plan.ports[port].columns[..]].concat();
        let schema = Key::new(columns.iter().copied(), input).schema(input);
        (columns, schema)
    }

    #[inline]
    pub(super) fn is_same_key(&self, a: Row<'_>, b: Row<'_>) -> bool {
        self.key.equal(a, &self.key, b)
    }

    /// The number of a row's key, which is added if it is new.
    #[inline]
    pub(super) fn number(&mut self, row: Row<'_>) -> u32 {
        let key = self.keys.number(&self.key, row);
        grown(&mut self.filled, key);
        key
    }

    #[inline]
    pub(super) fn hold(&mut self, key: u32, port: usize, row: Row<'_>) {
        let Port { columns, rows } = &mut self.ports[port];
        rows.set_columns(key as usize, row, columns);
        self.filled[key as usize] |= 1 << port;
    }

    #[inline]
    pub fn get(&self, key: u32, port: usize) -> Option<Row<'_>> {
        let is_filled = self.filled[key as usize] >> port & 1 == 1;
        is_filled.then(|| self.ports[port].rows.get(key as usize))
    }

    /// How many optional ports have a row, if every mandatory one has.
    pub fn optional_rows(&self, key: u32) -> Option<usize> {
        let filled = self.filled[key as usize];
        let optional = (filled & !self.mandatory).count_ones() as usize;
        (filled & self.mandatory == self.mandatory).then_some(optional)
    }

    /// Each key that has a row, with the time of its newest.
    pub fn newest(&self) -> impl Iterator<Item = (i64, u32)> {
        (0..self.filled.len() as u32).filter_map(|key| {
            let rows = (0..self.ports.len()).filter_map(|port| self.get(key, port));
            Some((rows.map(|row| row.int(TIME)).max()?, key))
        })
    }

    /// Drops the rows of a key whose times pass a test.
    pub fn drop_rows(&mut self, key: u32, is_dropped: impl Fn(i64) -> bool) {
        for port in 0..self.ports.len() {
            if self.get(key, port).is_some_and(|row| is_dropped(row.int(TIME))) {
                self.filled[key as usize] &= !(1 << port);
            }
        }
    }

    /// Drops a key and its rows.
    pub fn forget(&mut self, key: u32) {
        self.filled[key as usize] = 0;
        self.keys.remove(key);
    }

    /// Fills in a result.
    pub(super) fn write(&self, key: u32, time: i64, result: &mut RowWriter<'_>) {
        result.set_int(0, time);
        result.copy_all(1, self.keys.get(key));
        let mut next = 1 + self.keys.schema().width();
        for (port, Port { columns, .. }) in self.ports.iter().enumerate() {
            let row = self.get(key, port);
            for column in TIME + 1..columns.len() {
                match row {
                    Some(row) => result.copy(next, row, column),
                    None => result.set_null(next),
                }
                next += 1;
            }
        }
    }

    pub(super) fn save(&self) -> Vec<SavedPort> {
        let port = |port| {
            let all = 0..self.filled.len() as u32;
            let (keys, rows): (Vec<_>, Vec<_>) =
                all.filter_map(|key| Some((key, self.get(key, port)?))).unzip();
            SavedPort { keys: self.keys.save(&keys), rows: SavedRows::of(rows) }
        };
        (0..self.ports.len()).map(port).collect()
    }

    pub(super) fn restore(&mut self, saved: &[SavedPort]) -> Result<()> {
        require(saved.len() == self.ports.len())?;
        let schema = self.keys.schema().clone();
        let whole = Key::new(0..schema.width(), &schema);
        for (at, (port, saved)) in self.ports.iter_mut().zip(saved).enumerate() {
            let (keys, rows) = (saved.keys.load(&schema)?, saved.rows.load(port.rows.schema())?);
            require(keys.len() == rows.len())?;
            for (key, row) in keys.rows().zip(rows.rows()) {
                let key = self.keys.number(&whole, key);
                port.rows.set(key as usize, row);
                *grown(&mut self.filled, key) |= 1 << at;
            }
        }
        Ok(())
    }

    /// The ports of each share, from those that several have saved.
    pub(super) fn regroup(
        &self,
        saved: &[&[SavedPort]],
        to: &Routing,
    ) -> Result<Vec<Vec<SavedPort>>> {
        require(saved.iter().all(|ports| ports.len() == self.ports.len()))?;
        let to = to.of_keys(&self.key, self.keys.schema())?;
        let mut shares: Vec<_> = (0..to.count()).map(|_| Vec::new()).collect();
        for (at, port) in self.ports.iter().enumerate() {
            let keys = LoadedRows::pool(saved.iter().map(|it| &it[at].keys), self.keys.schema())?;
            let rows = LoadedRows::pool(saved.iter().map(|it| &it[at].rows), port.rows.schema())?;
            require(keys.len() == rows.len())?;
            let held = to.divide(keys.rows().zip(rows.rows()).map(|it| (it.0, it)));
            for (share, held) in shares.iter_mut().zip(held) {
                let (keys, rows): (Vec<_>, Vec<_>) = held.into_iter().unzip();
                share.push(SavedPort { keys: SavedRows::of(keys), rows: SavedRows::of(rows) });
            }
        }
        Ok(shares)
    }

    pub(super) fn bytes(&self) -> usize {
        let rows = self.ports.iter().map(|port| port.rows.bytes());
        self.keys.bytes() + size_of_val(&*self.filled) + rows.sum::<usize>()
    }
}
