//! What the rows so far have shown of how their columns are written, for a bookmark.

use serde::{Deserialize, Serialize};

use super::Target;
use crate::source::value::Learned;

/// What each column has learned, by its name.
#[derive(Serialize, Deserialize)]
pub struct Lessons(Vec<(String, Learned)>);

impl Lessons {
    pub fn of(targets: &[Target]) -> Self {
        Self(targets.iter().map(|it| (it.column.name.to_string(), it.reader.learned())).collect())
    }

    pub fn teach(self, targets: &mut [Target]) {
        for (name, learned) in self.0 {
            let targets = targets.iter_mut().filter(|target| *target.column.name == *name);
            targets.for_each(|target| target.reader.recall(learned));
        }
    }
}
