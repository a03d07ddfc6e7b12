//! Finds the operator that limits a query.
//!
//! One thread runs all of a site's operators, so a site is at its limit when their times fill the
//! clock, and its bottleneck is whichever takes most of that.

#[cfg(test)]
mod tests;

use symbiote_engine::grouped;

use super::{Bottleneck, Operator, Place, Site, Stretch, Tally};

/// The share of its time from which a thread is near its limit, and that if rows wait for it too.
const FULL_LOAD: f64 = 0.8;
const BACKLOGGED_LOAD: f64 = 0.5;

/// Fewer rows than this are no backlog, for they are soon read.
const LEAST_BACKLOG: u64 = 1000;

/// What holds one site back.
struct Strain<'a> {
    operator: &'a Operator,
    reason: String,
    /// The strain of the greatest load is the query's.
    load: f64,
    /// The link whose receiver keeps it waiting, if that is the strain.
    full_link: Option<u32>,
}

/// A site over a stretch of time.
struct Survey<'a> {
    operators: &'a [Operator],
    stretch: Stretch<'a>,
}

pub fn find(sites: &[Site]) -> Option<Bottleneck> {
    let strain = |site| Survey::of(site)?.strain();
    let strains: Vec<_> = sites.iter().filter_map(strain).collect();
    let feeds = |sender: &Strain, receiver: &Strain| {
        let mut all = sites.iter().flat_map(|site| &site.operators);
        let receive = all.find(|it| it.kind == "receive" && it.link == sender.full_link);
        receive.is_some_and(|it| it.node == receiver.operator.node)
    };
    // A link that is full because its receiver is at a limit is only a symptom.
    let is_cause = |strain: &Strain| !strains.iter().any(|receiver| feeds(strain, receiver));
    let worst = strains.iter().max_by(|one, other| {
        is_cause(one).cmp(&is_cause(other)).then(one.load.total_cmp(&other.load))
    })?;
    let symptoms = strains.iter().filter(|it| feeds(it, worst)).filter_map(|it| it.full_link);
    let reason = symptoms.fold(worst.reason.clone(), |all, it| format!("{all}; link {it} is full"));
    Some(Bottleneck { operator: worst.operator.id.clone(), reason })
}

impl<'a> Survey<'a> {
    fn of(site: &'a Site) -> Option<Self> {
        Some(Self { operators: &site.operators, stretch: site.stretch? })
    }

    fn strain(&self) -> Option<Strain<'a>> {
        let load = self.all().map(|it| self.busy(it) + self.waited(it)).sum::<f64>().min(1.0);
        let backlog = self.backlog();
        if load >= if backlog.is_some() { BACKLOGGED_LOAD } else { FULL_LOAD } {
            let mut strain = self.greatest_share(load)?;
            strain
                .reason
                .extend(backlog.map(|(_, rows)| format!(", and {} rows wait", grouped(rows))));
            return Some(strain);
        }
        self.dropped_frames().or_else(|| {
            let (source, rows) = backlog?;
            let (rows, busy) = (grouped(rows), self.share(load));
            let reason = format!("{rows} rows wait, though its site's operators took only {busy}");
            Some(Strain { operator: &self.operators[source], reason, load, full_link: None })
        })
    }

    fn greatest_share(&self, load: f64) -> Option<Strain<'a>> {
        let shares =
            self.all().flat_map(|it| [(it, self.busy(it), false), (it, self.waited(it), true)]);
        let (index, share, is_wait) = shares.max_by(|one, other| one.1.total_cmp(&other.1))?;
        let (mut operator, mut full_link, time) = (&self.operators[index], None, self.share(share));
        let mut reason = match operator.link {
            _ if !is_wait => format!("busy for {time}"),
            Some(link) => {
                full_link = Some(link);
                let is = if self.stretch.from.is_some() { "is" } else { "was" };
                format!("link {link} {is} full: its sender waited for room for {time}")
            }
            None => {
                operator = self.busiest_core(operator)?;
                format!("the busiest core of a superbox for which the host waited {time}")
            }
        };
        if share < BACKLOGGED_LOAD {
            reason += &format!(", the most of its site's {:.0}%", load * 100.0);
        }
        Some(Strain { operator, reason, load, full_link })
    }

    fn busiest_core(&self, merge: &Operator) -> Option<&'a Operator> {
        let is_core = |it: &Operator| it.place == Place::Fabric && it.superbox == merge.superbox;
        let cores = self.all().filter(|&index| is_core(&self.operators[index]));
        let busiest = cores.max_by_key(|&index| self.stretch.gain(index, |it| it.cycles))?;
        Some(&self.operators[busiest])
    }

    /// The source at which most rows wait now, of those that had a backlog at the start too.
    fn backlog(&self) -> Option<(usize, u64)> {
        let is_source = |&index: &usize| self.operators[index].superbox.is_none();
        let queues =
            self.all().filter(is_source).map(|it| (it, self.stretch.ends(it, |it| it.queued)));
        let lasting = queues.filter(|(_, ends)| ends.iter().all(|&rows| rows >= LEAST_BACKLOG));
        lasting.map(|(index, [_, now])| (index, now)).max_by_key(|(_, rows)| *rows)
    }

    /// Vision has a thread of its own, which shows that it is at its limit in this way.
    fn dropped_frames(&self) -> Option<Strain<'a>> {
        let dropped = self.all().map(|index| (self.stretch.gain(index, |it| it.dropped), index));
        let (frames, index) = dropped.max().filter(|(frames, _)| *frames > 0)?;
        let reason = format!("it dropped {} of the frames of {}", grouped(frames), self.period());
        Some(Strain { operator: &self.operators[index], reason, load: 1.0, full_link: None })
    }

    fn all(&self) -> std::ops::Range<usize> {
        0..self.operators.len()
    }

    fn busy(&self, index: usize) -> f64 {
        self.stretch.share(index, |it: &Tally| it.busy)
    }

    fn waited(&self, index: usize) -> f64 {
        self.stretch.share(index, |it: &Tally| it.waited)
    }

    fn share(&self, share: f64) -> String {
        format!("{:.0}% of {}, measured", share.min(1.0) * 100.0, self.period())
    }

    fn period(&self) -> String {
        match self.stretch.from {
            Some(_) => format!("the last {:.0} s", self.stretch.seconds()),
            None => "its run".into(),
        }
    }
}
