//! Gives each column a type, and the table its options, and says what is a guess.

use std::cmp::Reverse;

use symbiote_model::{Column, DataType, DateOrder, DecimalMark, Spelling};

use super::guess::{Guess, Numbers};
use crate::source::StoredColumn;

/// One value in so many may be malformed in a column of a type. Times are allowed more, for
/// without them there are no windows.
const STRAY_NUMBERS: u64 = 100;
const STRAY_TIMES: u64 = 4;

/// Something, and what a reader should know of it.
pub struct Remarked<T> {
    /// The thing itself.
    pub item: T,
    /// One line.
    pub remark: Option<String>,
}

/// An option's name and value.
pub type Setting = (&'static str, String);

#[derive(Default)]
pub struct Verdict {
    pub columns: Vec<Remarked<Column>>,
    pub settings: Vec<Remarked<Setting>>,
    /// What the settings say.
    pub spelling: Spelling,
    pub omissions: Vec<String>,
}

impl From<Vec<StoredColumn>> for Verdict {
    fn from(stored: Vec<StoredColumn>) -> Self {
        let mut verdict = Self::default();
        for column in stored {
            match column {
                Ok(item) => verdict.columns.push(Remarked { item, remark: None }),
                Err(omission) => verdict.omissions.push(omission),
            }
        }
        verdict
    }
}

impl Verdict {
    pub fn new(guesses: &[Guess], omissions: Vec<String>) -> Self {
        let mut verdict = Self { omissions, ..Self::default() };
        let numbers: Vec<_> = guesses.iter().filter(|it| has_numbers(it)).collect();
        let times: Vec<_> = guesses.iter().filter(|it| has_times(it)).collect();
        verdict.settle_mark(&numbers);
        verdict.settle_order(&times);
        for guess in guesses {
            let (data_type, remark) = verdict.judge(guess);
            verdict.columns.push(Remarked { item: Column::new(&guess.name, data_type), remark });
        }
        verdict
    }

    fn set(&mut self, option: &'static str, value: &str, remark: Option<&str>) {
        self.settings
            .push(Remarked { item: (option, value.into()), remark: remark.map(From::from) });
    }

    /// Where columns differ, each is left to show its own.
    fn settle_mark(&mut self, columns: &[&Guess]) {
        let needs = |mark: usize| {
            columns.iter().any(|it| it.numbers[mark].count > it.numbers[1 - mark].count)
        };
        let is_doubtful = |guess: &&Guess| guess.numbers[0] != guess.numbers[1];
        let has_commas =
            |guess: &&Guess| is_doubtful(guess) && guess.numbers[0].data_type().is_integer();
        let (mark, remark) = match (needs(0), needs(1)) {
            (false, true) => (DecimalMark::Comma, None),
            (false, false) if columns.iter().any(has_commas) => {
                let remark = "ambiguous, so check it: this reads 1,234 as 1234, and ',' as 1.234";
                (DecimalMark::Point, Some(remark))
            }
            _ => return,
        };
        self.spelling.decimal_mark = Some(mark);
        self.set("decimal", DecimalMark::NAMED[mark as usize].0, remark);
    }

    fn settle_order(&mut self, columns: &[&Guess]) {
        let is_open = |guess: &&&Guess| guess.times.iter().any(|times| *times != guess.times[0]);
        let columns: Vec<_> = columns.iter().filter(is_open).collect();
        let suits =
            |&order: &usize| columns.iter().all(|it| it.times[order].count == most_times(it));
        let suited: Vec<_> = (0..DateOrder::NAMED.len()).filter(suits).collect();
        let Some(first) = columns.first() else { return };
        // Rows of one file are likely to lie close together.
        let span =
            |&&order: &&usize| if first.has_dotted_dates { 0 } else { first.times[order].span() };
        let Some(&order) = suited.iter().min_by_key(span) else { return };
        let rivals = suited.iter().filter(|&&other| first.times[other] != first.times[order]);
        let rivals: Vec<_> =
            rivals.map(|&other| format!("'{}'", DateOrder::NAMED[other].0)).collect();
        let remark = format!("ambiguous, so check it: {} fits every date too", rivals.join(" or "));
        let (name, order) = DateOrder::NAMED[order];
        self.spelling.date_order = Some(order);
        self.set("date-order", name, (!rivals.is_empty()).then_some(&remark));
    }

    fn judge(&mut self, guess: &Guess) -> (DataType, Option<String>) {
        let (data_type, remark) = self.natural_type(guess);
        match (&guess.null_word, &self.spelling.null) {
            _ if data_type == DataType::Varchar => {}
            (Some(word), None) => {
                self.spelling.null = Some(word.clone());
                self.set("null", word, None);
            }
            (Some(word), Some(null)) if word != null => {
                return (
                    DataType::Varchar,
                    Some(format!("it would be {data_type}, but for {word:?}")),
                );
            }
            _ => {}
        }
        (data_type, remark)
    }

    fn natural_type(&mut self, guess: &Guess) -> (DataType, Option<String>) {
        let numbers = self.numbers(guess);
        let is_named_as_time = is_named_as_time(&guess.name);
        if guess.values == 0 {
            return (DataType::Varchar, Some("no row has a value".into()));
        }
        if guess.has_bare && guess.booleans == guess.values {
            return (DataType::Boolean, None);
        }
        if has_times(guess) && (numbers.count < most_times(guess) || is_named_as_time) {
            let remark = "no offset, so UTC unless you set 'timezone'";
            return (DataType::Timestamp, guess.has_local_times.then(|| remark.into()));
        }
        let is_epoch = is_named_as_time && is_mostly(numbers.count, guess, STRAY_TIMES);
        if let Some(unit) = numbers.epoch_unit().filter(|_| is_epoch) {
            if self.spelling.epoch_unit.is_none() {
                let remark = "a guess from the size of the numbers, so check it";
                self.set("epoch-unit", unit.name(), Some(remark));
            }
            if *self.spelling.epoch_unit.get_or_insert(unit) == unit {
                return (DataType::Timestamp, Some("by its name, a count from 1970".into()));
            }
        }
        if has_numbers(guess) {
            return (numbers.data_type(), None);
        }
        let remark = match &guess.first_other {
            _ if !guess.has_bare || 2 * numbers.count <= guess.values => None,
            Some(other) => Some(format!("mostly numbers, but for values such as {other}")),
            None => numbers.has_codes.then(|| "numbers would lose their leading zeros".into()),
        };
        (DataType::Varchar, remark)
    }

    /// The column's numbers under the mark that takes the most of them.
    fn numbers(&self, guess: &Guess) -> Numbers {
        let preferred = self.spelling.decimal_mark.unwrap_or(DecimalMark::Point) as usize;
        let both = [guess.numbers[preferred], guess.numbers[1 - preferred]];
        both.into_iter().min_by_key(|numbers| Reverse(numbers.count)).unwrap_or_default()
    }
}

fn is_mostly(count: u64, guess: &Guess, strays: u64) -> bool {
    count > 0 && guess.values - count <= guess.values / strays
}

fn has_numbers(guess: &Guess) -> bool {
    let fits = |it: &Numbers| is_mostly(it.count, guess, STRAY_NUMBERS) && !it.has_codes;
    guess.has_bare && guess.numbers.iter().any(fits)
}

fn most_times(guess: &Guess) -> u64 {
    guess.times.iter().map(|times| times.count).max().unwrap_or(0)
}

fn has_times(guess: &Guess) -> bool {
    is_mostly(most_times(guess), guess, STRAY_TIMES)
}

fn is_named_as_time(name: &str) -> bool {
    let lower = name.to_lowercase();
    let mut words = lower.split(|it: char| !it.is_alphabetic());
    ["time", "date", "epoch"].iter().any(|part| lower.contains(part))
        || words.any(|word| ["t", "ts", "at", "day", "created", "seen"].contains(&word))
        || name.ends_with("At")
}
