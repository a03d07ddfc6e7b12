//! Whether two runs of a query have given the same rows, in any order.

use std::collections::HashMap;

use serde_json::Value;

use super::show::{items, text};

/// How far apart doubles may be, as sums are taken in another order: relative to their size, or
/// absolutely if that is below one.
const TOLERANCE: f64 = 1e-9;

pub struct Answer {
    /// Each row's other values as text, beside its doubles.
    pub rows: Vec<(String, Vec<f64>)>,
    /// Whether its query has finished.
    is_whole: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agreement {
    Same,
    /// One has only some of the other's rows, and has not finished.
    SoFar,
    Differs,
}

impl Agreement {
    pub fn name(self) -> &'static str {
        match self {
            Self::Same => "same",
            Self::SoFar => "same so far",
            Self::Differs => "differs",
        }
    }
}

impl Answer {
    pub fn new(rows: Vec<Value>, columns: &Value, is_whole: bool) -> Self {
        let doubles = items(columns).filter(|column| column["type"] == "DOUBLE");
        let doubles: Vec<_> = doubles.map(|column| text(&column["name"])).collect();
        let split = |mut row: Value| {
            let take = |name| Some(row.get_mut(name).filter(|it| it.is_number())?.take());
            let doubles = doubles.iter().map(take).map(|it| it.and_then(|it| it.as_f64()));
            let doubles = doubles.map(|it| it.unwrap_or(f64::NAN)).collect();
            (row.to_string(), doubles)
        };
        let mut rows: Vec<(String, Vec<f64>)> = rows.into_iter().map(split).collect();
        // Rows that are alike then meet their matches at once.
        rows.sort_by(|a, b| a.1.first().unwrap_or(&0.0).total_cmp(b.1.first().unwrap_or(&0.0)));
        Self { rows, is_whole }
    }

    pub fn compared_with(&self, other: &Self) -> Agreement {
        let is_shorter = self.rows.len() < other.rows.len();
        let (part, all) = if is_shorter { (self, other) } else { (other, self) };
        let mut unmatched: HashMap<&str, Vec<&[f64]>> = HashMap::new();
        for (exact, doubles) in all.rows.iter().rev() {
            unmatched.entry(exact).or_default().push(doubles);
        }
        let is_contained = part.rows.iter().all(|(exact, doubles)| {
            let alike = unmatched.entry(exact).or_default();
            let found = alike.iter().rposition(|it| it.iter().zip(doubles).all(is_close));
            found.map(|at| alike.remove(at)).is_some()
        });
        match is_contained {
            true if part.rows.len() == all.rows.len() => Agreement::Same,
            true if !part.is_whole => Agreement::SoFar,
            _ => Agreement::Differs,
        }
    }
}

fn is_close((a, b): (&f64, &f64)) -> bool {
    (a - b).abs() <= TOLERANCE * a.abs().max(b.abs()).max(1.0) || a.is_nan() && b.is_nan()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn answer(rows: &[(i64, Option<f64>)], is_whole: bool) -> Answer {
        let columns = json!([{"name": "key", "type": "INT"}, {"name": "mean", "type": "DOUBLE"}]);
        let rows = rows.iter().map(|(key, mean)| json!({"key": key, "mean": mean}));
        Answer::new(rows.collect(), &columns, is_whole)
    }

    #[test]
    fn order_and_rounding_do_not_count_but_repeats_and_nulls_do() {
        let (a, b, none) = ((1, Some(0.3)), (2, Some(0.3)), (2, None));
        let with = |rows: &[_], is_whole| {
            answer(rows, is_whole).compared_with(&answer(&[a, b, none], true))
        };
        assert_eq!(with(&[none, b, (1, Some(0.1 + 0.2))], true), Agreement::Same);
        assert_eq!(with(&[b], false), Agreement::SoFar);
        assert_eq!(with(&[b], true), Agreement::Differs);
        assert_eq!(with(&[b, b], false), Agreement::Differs);
        assert_eq!(with(&[(1, Some(0.31)), b, none], true), Agreement::Differs);
    }
}
