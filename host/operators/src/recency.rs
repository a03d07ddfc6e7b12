//! Numbers in the order in which they were last touched, so that the stalest is found at once.

use crate::slots::grown;

/// A ring of links. Its head is at index 0, and number `n` at `n + 1`.
pub(crate) struct Recency {
    links: Vec<Link>,
}

#[derive(Clone, Copy, Default)]
struct Link {
    older: u32,
    newer: u32,
    /// When it was last touched, if it is in the ring.
    touched: Option<i64>,
}

impl Default for Recency {
    fn default() -> Self {
        Self { links: vec![Link::default()] }
    }
}

impl Recency {
    /// Makes a number the freshest, at a time no earlier than any before. Says whether it is new.
    #[inline]
    pub fn touch(&mut self, number: u32, time: i64) -> bool {
        let at = number + 1;
        let is_new = grown(&mut self.links, at).touched.is_none();
        if !is_new {
            self.unlink(at);
        }
        let freshest = std::mem::replace(&mut self.links[0].older, at);
        self.links[freshest as usize].newer = at;
        self.links[at as usize] = Link { older: freshest, newer: 0, touched: Some(time) };
        is_new
    }

    /// Takes the stalest number and its time, if that time is due.
    #[inline]
    pub fn pop_if(&mut self, is_due: impl FnOnce(i64) -> bool) -> Option<(u32, i64)> {
        let at = self.links[0].newer;
        let time = self.links[at as usize].touched.filter(|&time| is_due(time))?;
        self.unlink(at);
        Some((at - 1, time))
    }

    /// Each number and its time, the stalest first.
    pub fn iter(&self) -> impl Iterator<Item = (u32, i64)> {
        let newer = |at: &u32| Some(self.links[*at as usize].newer);
        let ring = std::iter::successors(newer(&0), newer);
        ring.map_while(|at| self.links[at as usize].touched.map(|time| (at - 1, time)))
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.links)
    }

    fn unlink(&mut self, at: u32) {
        let Link { older, newer, .. } = std::mem::take(&mut self.links[at as usize]);
        self.links[older as usize].newer = newer;
        self.links[newer as usize].older = older;
    }
}
