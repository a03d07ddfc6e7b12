//! Numbers with either decimal mark, and with their thousands set apart.

use symbiote_model::text::{ParseError, parse_double, parse_exact};
use symbiote_model::{DataType, DecimalMark};

use super::convention::choose;
use super::{Belief, Convention, Parsed, Snag};

/// The most bytes in a number that is not written as SQL writes it.
const LONGEST: usize = 64;

/// What may stand between thousands under either mark: apostrophes and spaces, in UTF-8 or in
/// Windows-1252.
const GROUPERS: [&[u8]; 8] = [
    b"'",
    b" ",
    "\u{2019}".as_bytes(),
    "\u{a0}".as_bytes(),
    "\u{202f}".as_bytes(),
    "\u{2009}".as_bytes(),
    b"\x92",
    b"\xA0",
];

/// A number as SQL writes it.
pub struct Respelled {
    bytes: [u8; LONGEST],
    length: usize,
}

#[inline]
pub fn read(text: &[u8], to: DataType, belief: Option<Belief>) -> Result<Parsed<'static>, Snag> {
    let has_points = belief.is_some_and(|it| it.convention == Convention::Mark(DecimalMark::Point));
    if has_points || !text.contains(&b'.') {
        match parse(text, to) {
            Err(ParseError::Malformed) => {}
            parsed => return parsed.map_err(Snag::Unfit),
        }
    }
    read_any(text.trim_ascii(), to, belief)
}

fn read_any(text: &[u8], to: DataType, belief: Option<Belief>) -> Result<Parsed<'static>, Snag> {
    // So many digits leave no room for doubt.
    if text.len() > LONGEST {
        return parse(text, to).map_err(Snag::Unfit);
    }
    let reading = |(_, mark)| {
        let parsed = respell(text, mark).map(|number| number.parse(to));
        (Convention::Mark(mark), parsed)
    };
    let readings = DecimalMark::NAMED.map(reading);
    // What fits the column in no way says nothing of its mark.
    let mut outcomes = readings.iter().filter_map(|(_, parsed)| parsed.as_ref());
    if outcomes.clone().all(Result::is_err)
        && let Some(Err(error)) = outcomes.next()
    {
        return Err(Snag::Unfit(*error));
    }
    // `1.234` is likely what it is in SQL, and `1,234` is a whole number if it must be one.
    let is_likely_point = !text.contains(&b',') || to.is_integer();
    let likely = is_likely_point.then_some(Convention::Mark(DecimalMark::Point));
    choose(&readings, belief, likely)?.map_err(Snag::Unfit)
}

#[inline]
fn parse(text: &[u8], data_type: DataType) -> Result<Parsed<'static>, ParseError> {
    match data_type {
        DataType::Double => parse_double(text).map(Parsed::Float),
        _ => parse_exact(text, data_type).map(Parsed::Exact),
    }
}

/// The number that a text is under a decimal mark, if it is one.
pub fn respell(text: &[u8], mark: DecimalMark) -> Option<Respelled> {
    let mut number = Respelled { bytes: [0; LONGEST], length: 0 };
    let mut rest = match text {
        [b'-', rest @ ..] | [0xE2, 0x88, 0x92, rest @ ..] => number.push(b"-").and(Some(rest))?,
        [b'+', rest @ ..] | rest => rest,
    };
    let first = number.digits(&mut rest)?;
    let other_mark: &[u8] = if mark == DecimalMark::Point { b"," } else { b"." };
    let grouper = GROUPERS.into_iter().chain([other_mark]).find(|it| rest.starts_with(it));
    while let Some(group) = grouper.and_then(|grouper| rest.strip_prefix(grouper)) {
        rest = group;
        if !matches!(first, [b'1'..=b'9', ..]) || first.len() > 3 {
            return None;
        }
        number.digits(&mut rest).filter(|group| group.len() == 3)?;
    }
    let mut count = first.len();
    if let Some(fraction) = rest.strip_prefix(&[mark.byte()]) {
        rest = fraction;
        number.push(b".")?;
        count += number.digits(&mut rest)?.len();
    }
    if let ([b'e' | b'E', b'+' | b'-', power @ ..] | [b'e' | b'E', power @ ..], None) =
        (rest, grouper)
        && !power.is_empty()
        && power.iter().all(u8::is_ascii_digit)
    {
        number.push(std::mem::take(&mut rest))?;
    }
    (rest.is_empty() && count > 0).then_some(number)
}

impl Respelled {
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.length]
    }

    /// A whole number may have a fraction of zeros, as in `3.0`.
    fn parse(&self, data_type: DataType) -> Result<Parsed<'static>, ParseError> {
        let mut parts = self.as_bytes().splitn(2, |&byte| byte == b'.');
        let (whole, fraction) =
            (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        let is_whole = data_type.is_integer() && fraction.iter().all(|&digit| digit == b'0');
        parse(if is_whole { whole } else { self.as_bytes() }, data_type)
    }

    fn push(&mut self, bytes: &[u8]) -> Option<()> {
        self.bytes.get_mut(self.length..self.length + bytes.len())?.copy_from_slice(bytes);
        self.length += bytes.len();
        Some(())
    }

    /// Moves the digits that open a text into the number.
    fn digits<'a>(&mut self, text: &mut &'a [u8]) -> Option<&'a [u8]> {
        let digits = text.split_off(..text.iter().take_while(|it| it.is_ascii_digit()).count())?;
        self.push(digits).and(Some(digits))
    }
}
