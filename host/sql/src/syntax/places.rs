//! The places that sqlparser's trees do not record, found among the tokens.

use std::ops::Range;

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Span, Token};

use super::Tokens;

const UNITS: [Keyword; 7] = [
    Keyword::YEAR,
    Keyword::MONTH,
    Keyword::WEEK,
    Keyword::DAY,
    Keyword::HOUR,
    Keyword::MINUTE,
    Keyword::SECOND,
];

impl Tokens {
    /// The place just after the last token.
    pub fn end(&self) -> Span {
        let last = self.all().last();
        last.map_or(Span::empty(), |last| Span::new(last.span.end, last.span.end))
    }

    /// The first `keyword` from the start of `from`, passing over those in further parentheses.
    pub fn find(&self, keyword: Keyword, from: Span) -> Span {
        let mut depth = 0_usize;
        for token in &self.all()[self.index(from.start)..] {
            match &token.token {
                Token::LParen => depth += 1,
                Token::RParen => depth = depth.saturating_sub(1),
                Token::Word(word) if depth == 0 && word.keyword == keyword => return token.span,
                Token::SemiColon => break,
                _ => {}
            }
        }
        from
    }

    /// Widens a span of sqlparser's, which leaves out `INTERVAL`, its unit, parentheses, and the
    /// keyword that opens a form such as `CAST`. `opener` is that keyword, if there is one.
    pub fn cover(&self, span: Span, opener: Option<Keyword>) -> Span {
        let (mut first, mut end) = (self.index(span.start), self.index(span.end));
        if span.start.line == 0 || first >= end {
            return span;
        }
        if self.is(end.wrapping_sub(2), &[Keyword::INTERVAL]) && self.is(end, &UNITS) {
            end += 1;
        }
        if self.is(first.wrapping_sub(1), &[Keyword::INTERVAL]) {
            first -= 1;
        }
        let opens = |&index: &usize| self.is(index, opener.as_slice());
        let first = (0..first).rfind(opens).unwrap_or(first);
        let Range { start, end } = self.balanced(first..end);
        self.all()[start].span.union(&self.all()[end - 1].span)
    }

    /// Widens a range of tokens until its parentheses pair up.
    fn balanced(&self, Range { mut start, mut end }: Range<usize>) -> Range<usize> {
        let step = |index: usize| match self.all()[index].token {
            Token::LParen => 1,
            Token::RParen => -1,
            _ => 0,
        };
        let (mut depth, mut least) = (0, 0);
        for index in start..end {
            depth += step(index);
            least = least.min(depth);
        }
        depth -= least;
        while least < 0 && start > 0 {
            start -= 1;
            least += step(start);
        }
        while depth > 0 && end < self.all().len() {
            depth += step(end);
            end += 1;
        }
        let is_cast = self.is(start.wrapping_sub(1), &[Keyword::CAST]);
        start - usize::from(is_cast)..end
    }

    /// Whether there is a token at an index, and it is one of these keywords.
    pub(super) fn is(&self, index: usize, keywords: &[Keyword]) -> bool {
        let token = self.all().get(index).map(|token| &token.token);
        matches!(token, Some(Token::Word(word)) if keywords.contains(&word.keyword))
    }
}
