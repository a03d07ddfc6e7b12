//! `LIKE`. Each stretch between two `%` takes its first fit, so no choice is ever undone.

use std::ops::Range;

/// How `LIKE` reads its pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Like {
    /// The character that makes the next one stand for itself.
    pub escape: Option<char>,
    /// Whether this is `ILIKE`.
    pub ignores_case: bool,
}

enum Piece {
    /// `%`
    Any,
    /// `_`
    One,
    /// A part of [`Matcher::literals`].
    Literal(Range<usize>),
}

/// Matches texts, and keeps the last pattern in pieces for the next row.
#[derive(Default)]
pub(crate) struct Matcher {
    pattern: String,
    pieces: Vec<Piece>,
    literals: String,
    folded: String,
}

impl Matcher {
    pub fn matches(&mut self, like: Like, text: &str, pattern: &str) -> bool {
        if self.pattern != pattern {
            self.compile(like, pattern);
        }
        if !like.ignores_case {
            return self.fit(text).is_some();
        }
        self.folded.clear();
        self.folded.extend(text.chars().map(fold));
        self.fit(&self.folded).is_some()
    }

    fn compile(&mut self, like: Like, pattern: &str) {
        pattern.clone_into(&mut self.pattern);
        self.pieces.clear();
        self.literals.clear();
        let mut characters = pattern.chars();
        while let Some(character) = characters.next() {
            match character {
                _ if Some(character) == like.escape => {
                    self.push_literal(like, characters.next().unwrap_or(character));
                }
                '%' => self.pieces.push(Piece::Any),
                '_' => self.pieces.push(Piece::One),
                _ => self.push_literal(like, character),
            }
        }
    }

    fn push_literal(&mut self, like: Like, character: char) {
        let start = self.literals.len();
        self.literals.push(if like.ignores_case { fold(character) } else { character });
        match self.pieces.last_mut() {
            Some(Piece::Literal(range)) => range.end = self.literals.len(),
            _ => self.pieces.push(Piece::Literal(start..self.literals.len())),
        }
    }

    fn fit(&self, text: &str) -> Option<()> {
        let mut stretches = self.pieces.split(|piece| matches!(piece, Piece::Any));
        let text = self.strip_start(text, stretches.next()?)?;
        let Some(last) = stretches.next_back() else {
            return text.is_empty().then_some(());
        };
        let text = self.strip_end(text, last)?;
        stretches.try_fold(text, |text, stretch| self.skip_past(text, stretch)).map(drop)
    }

    fn strip_start<'a>(&self, text: &'a str, stretch: &[Piece]) -> Option<&'a str> {
        stretch.iter().try_fold(text, |text, piece| match piece {
            Piece::Literal(range) => text.strip_prefix(&self.literals[range.clone()]),
            _ => text.strip_prefix(|_| true),
        })
    }

    fn strip_end<'a>(&self, text: &'a str, stretch: &[Piece]) -> Option<&'a str> {
        stretch.iter().try_rfold(text, |text, piece| match piece {
            Piece::Literal(range) => text.strip_suffix(&self.literals[range.clone()]),
            _ => text.strip_suffix(|_| true),
        })
    }

    /// What follows the first fit of a stretch.
    fn skip_past<'a>(&self, mut text: &'a str, stretch: &[Piece]) -> Option<&'a str> {
        loop {
            if let [Piece::Literal(range), ..] = stretch {
                text = &text[text.find(&self.literals[range.clone()])?..];
            }
            match self.strip_start(text, stretch) {
                Some(rest) => return Some(rest),
                None => text = text.strip_prefix(|_| true)?,
            }
        }
    }
}

/// One character for one, so that `_` counts alike in either case.
fn fold(character: char) -> char {
    character.to_lowercase().next().unwrap_or(character)
}
