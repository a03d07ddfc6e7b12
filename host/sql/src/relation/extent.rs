//! What is known of a relation's rows as a whole: whether they end, have an order, or wait.

use symbiote_model::{Location, Table};

use super::{Pairing, Relation, Source, Windowing};

/// Standard input with a watermark is declared to be a stream. Without one it is like any file.
pub fn is_endless(table: &Table) -> bool {
    table.never_ends() || table.location == Location::Stdin && table.event_time.is_some()
}

impl Relation {
    /// A table that keeps it from ever ending, if there is one.
    pub fn endless_table(&self) -> Option<&Table> {
        match &self.source {
            Source::Scan(table) => is_endless(table).then_some(table),
            Source::Order(order) if order.limit.is_some() => None,
            source => source.inputs().iter().find_map(Self::endless_table),
        }
    }

    pub fn is_finite(&self) -> bool {
        self.endless_table().is_none()
    }

    /// Whether it is finite and no stream, so that a join may hold it whole. It has no event time.
    pub fn is_table(&self) -> bool {
        match &self.source {
            Source::Scan(table) => table.event_time.is_none() && !is_endless(table),
            Source::Totals(..) => true,
            Source::Order(order) if !order.keys.is_empty() && order.time().is_none() => true,
            Source::Over(over) if over.time.is_none() => true,
            source => source.inputs().iter().all(Self::is_table),
        }
    }

    pub fn reads_standard_input(&self) -> bool {
        match &self.source {
            Source::Scan(table) => table.location == Location::Stdin,
            source => source.inputs().iter().any(Self::reads_standard_input),
        }
    }

    /// Whether its rows come in an order that owes nothing to the device or the batches.
    pub fn has_one_order(&self) -> bool {
        match &self.source {
            Source::Scan(table) => !table.may_have_partitions(),
            Source::Sort { .. } | Source::Stateful(_) => true,
            Source::Order(order) => !order.keys.is_empty() || order.input.has_one_order(),
            Source::Windows(windowed) => {
                matches!(windowed.windowing, Windowing::Fixed(_)) && windowed.input.has_one_order()
            }
            _ => false,
        }
    }

    /// Whether its rows have one order, in which an event time never falls.
    pub fn is_in_order_of(&self, time: usize) -> bool {
        self.fields[time].expr.as_column().is_some_and(|column| match &self.source {
            Source::Order(order) => order.time() == Some(column),
            Source::Stateful(stateful) => stateful.is_in_order_of(column),
            _ => false,
        })
    }

    /// Whether any operator waits on event time.
    pub fn waits(&self) -> bool {
        let own = match &self.source {
            Source::Aggregate(windowed, _) => {
                !matches!(windowed.windowing, Windowing::Instants { waits: false })
            }
            Source::Windows(windowed) => matches!(windowed.windowing, Windowing::Sessions { .. }),
            Source::Join(join) => match join.pairing {
                Pairing::Within(_) => true,
                Pairing::Table(_) => false,
                Pairing::AsOf(it) => (0..2).any(|at| join.inputs[at].is_event_time(it.time[at])),
            },
            Source::Order(order) => order.time().is_some() && !order.input.is_finite(),
            Source::Over(over) => over.time.is_some(),
            Source::Stateful(stateful) => stateful.time.is_some(),
            Source::Scan(_) | Source::Union(_) | Source::Sort { .. } | Source::Totals(..) => false,
        };
        own || self.source.inputs().iter().any(Self::waits)
    }
}
