//! The other input of a union, a join or a subquery.

use super::chain::{Repertoire, Step};
use super::join::Sequel;
use super::{Draft, stream};
use crate::tree::Relation;

impl Draft<'_> {
    /// A new stream, the first again, or `first` itself.
    pub(super) fn partner(&mut self, first: &Relation) -> Option<Relation> {
        let partner = match self.dice.percentile() {
            ..10 => first.clone(),
            10..20 => first.walk()[0].clone(),
            _ => self.scan(),
        };
        if self.dice.chance(25) { self.filter(partner) } else { Some(partner) }
    }

    /// One that need not have the columns of a table, and so may have been through an operator.
    pub(super) fn unlike_partner(&mut self, first: &Relation) -> Option<Relation> {
        let partner = self.partner(first)?;
        if self.repertoire == Repertoire::Cores || self.dice.chance(70) {
            return Some(partner);
        }
        let step = self.dice.pick(&[Step::Union, Step::Aggregate, Step::Sessions, Step::Over]);
        self.take(step, partner, Sequel::Timed)
    }

    /// One that is held whole: a table with no watermark, or the totals of a stream.
    pub(super) fn whole_partner(&mut self, first: &Relation) -> Option<Relation> {
        if self.dice.chance(20) {
            let stream = self.partner(first)?;
            let totals = self.group_by(stream)?;
            return (!totals.columns[0].is_event_time()).then_some(totals);
        }
        let mut table = stream::lookup(self.dice, &self.clock, &self.population);
        if self.dice.chance(15) {
            stream::split(self.dice, &mut table);
        }
        let table = self.read(table);
        if self.dice.chance(20) { self.filter(table) } else { Some(table) }
    }
}
