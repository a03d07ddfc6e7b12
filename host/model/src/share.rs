//! One of several equal parts of some work.

/// One of the threads or workers among which some work is divided.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share {
    /// Its number, from 0.
    pub index: usize,
    /// How many there are.
    pub count: usize,
}

impl Share {
    /// All of the work.
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// Whether it reads the file or partition of this number.
    pub fn reads(self, part: usize) -> bool {
        Self::reader(part, self.count) == self.index
    }

    /// Which of so many shares reads the file or partition of this number.
    pub fn reader(part: usize, count: usize) -> usize {
        part % count.max(1)
    }

    /// One list of what each share has listed by file or partition, with each entry from the share
    /// that reads it. Where that one has listed none yet, another's stands in.
    pub fn gather<T: Clone>(lists: &[Vec<T>]) -> Vec<T> {
        let entry = |part: usize| {
            let by_any = || lists.iter().find_map(|list| list.get(part));
            lists.get(Self::reader(part, lists.len()))?.get(part).or_else(by_any).cloned()
        };
        (0..).map_while(entry).collect()
    }
}
