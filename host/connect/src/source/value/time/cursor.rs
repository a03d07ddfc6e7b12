//! A place in a short text. A method that finds nothing leaves it where it was.

use std::ops::RangeInclusive;

/// Some locales put the last two, which do not break, between a time and its `AM`.
const SPACES: [&str; 3] = [" ", "\u{a0}", "\u{202f}"];

#[derive(Clone, Copy)]
pub struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self(text)
    }

    pub fn is_at_end(&self) -> bool {
        self.0.is_empty()
    }

    /// Reads something that may not be there.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        read(&mut ahead).inspect(|_| *self = ahead)
    }

    pub fn one_of(&mut self, marks: &[u8]) -> Option<u8> {
        self.attempt(|it| it.0.split_off_first().copied().filter(|mark| marks.contains(mark)))
    }

    pub fn literal(&mut self, text: &[u8]) -> bool {
        let is_same = |start: &&[u8]| start.eq_ignore_ascii_case(text);
        self.attempt(|it| it.0.split_off(..text.len()).filter(is_same)).is_some()
    }

    /// Skips spaces, and says whether there were any.
    pub fn spaces(&mut self) -> bool {
        let before = self.0.len();
        while let Some(rest) = SPACES.iter().find_map(|it| self.0.strip_prefix(it.as_bytes())) {
            self.0 = rest;
        }
        self.0.len() < before
    }

    /// All the bytes that come next and pass a test.
    pub fn run(&mut self, test: impl Fn(&u8) -> bool) -> &'a [u8] {
        let run;
        (run, self.0) = self.0.split_at(self.0.iter().take_while(|byte| test(byte)).count());
        run
    }

    /// What the next word stands for, in any letter case.
    pub fn word_among<T: Copy>(&mut self, words: &[(&str, T)]) -> Option<T> {
        self.attempt(|it| {
            let word = it.run(u8::is_ascii_alphabetic);
            Some(words.iter().find(|(known, _)| word.eq_ignore_ascii_case(known.as_bytes()))?.1)
        })
    }

    /// A whole run of digits, of one of these lengths.
    pub fn number(&mut self, lengths: RangeInclusive<usize>) -> Option<u32> {
        let length = self.0.iter().take_while(|byte| byte.is_ascii_digit()).count();
        lengths.contains(&length).then(|| self.leading(length))?
    }

    /// The first digits of a run.
    pub fn leading(&mut self, length: usize) -> Option<u32> {
        self.attempt(|it| {
            let mut digits = it.0.split_off(..length)?.iter();
            digits.try_fold(0, |value, &digit| Some(value * 10 + char::from(digit).to_digit(10)?))
        })
    }
}
