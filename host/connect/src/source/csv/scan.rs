//! Reads the usual spellings of values eight bytes at a time, without knowing where they end.
//!
//! Each reader gives a value and the bytes that it took. It is right only if the field ends there.

use symbiote_model::Zone;
use symbiote_model::text::parse_timestamp;
use wide::u8x16;

use crate::source::value::steady_offset;

/// The bytes that a reader may look at.
pub const LOOKAHEAD: usize = 32;

const POWERS: [i64; 10] =
    [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000, 1_000_000_000];

/// The value of the digits, up to eight, that start at `at`, and how many they are.
#[inline]
fn digits(ahead: &[u8; LOOKAHEAD], at: usize) -> Option<(i64, usize)> {
    const EACH: u64 = u64::from_le_bytes([1; 8]);
    let values = u64::from_le_bytes(*ahead.get(at..)?.first_chunk()?) ^ (EACH * u64::from(b'0'));
    // A carry can spoil only the bytes after one that is no digit.
    let others = (values.wrapping_add(EACH * 0x76) | values) & (EACH * 0x80);
    let count = (others.trailing_zeros() / 8) as usize;
    // Neighbours are joined into values of two digits, then of four, then of eight.
    let ones = values.checked_shl(64 - 8 * count as u32)?;
    let twos = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    Some(((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as i64, count))
}

/// The same for up to sixteen digits. It gives where they end.
#[inline]
fn magnitude(ahead: &[u8; LOOKAHEAD], at: usize) -> Option<(i64, usize)> {
    let (value, count) = digits(ahead, at)?;
    if count == 8
        && let Some((rest, more)) = digits(ahead, at + 8)
    {
        return Some((value * POWERS[more] + rest, at + 8 + more));
    }
    Some((value, at + count))
}

#[inline]
pub fn integer(ahead: &[u8; LOOKAHEAD]) -> Option<(i64, usize)> {
    match ahead[0] {
        b'-' => magnitude(ahead, 1).map(|(value, end)| (-value, end)),
        _ => magnitude(ahead, 0),
    }
}

/// A number times `10^scale`, if nothing need be rounded. With no `mark` it has no fraction.
#[inline]
pub fn decimal(ahead: &[u8; LOOKAHEAD], scale: u8, mark: Option<u8>) -> Option<(i64, usize)> {
    let (whole, point) = integer(ahead)?;
    let has_point = Some(*ahead.get(point)?) == mark;
    let (fraction, places) = if has_point { digits(ahead, point + 1)? } else { (0, 0) };
    let fraction = fraction * POWERS.get(usize::from(scale).checked_sub(places)?)?;
    let value = whole.abs().checked_mul(*POWERS.get(usize::from(scale))?)?.checked_add(fraction)?;
    Some((if ahead[0] == b'-' { -value } else { value }, point + usize::from(has_point) + places))
}

/// Reads `YYYY-MM-DD HH:MM:SS[.f][Z]`, and remembers the minute, which the next row mostly shares.
#[derive(Clone)]
pub struct Clock {
    minute: [u8; 16],
    nanoseconds: i64,
    zone: Option<Zone>,
}

impl Clock {
    pub fn new(zone: Option<Zone>) -> Option<Self> {
        let mut clock = Self { minute: [0; 16], nanoseconds: 0, zone };
        clock.turn_to(b"2000-01-01 00:00").and(Some(clock))
    }

    #[inline]
    pub fn read(&mut self, ahead: &[u8; LOOKAHEAD]) -> Option<(i64, usize)> {
        let (minute, &[b':', tens @ b'0'..=b'5', ones @ b'0'..=b'9', point, ..]) =
            ahead.split_first_chunk()?
        else {
            return None;
        };
        if *minute != self.minute {
            self.turn_to(minute)?;
        }
        let (fraction, end) = if point == b'.' { fraction(ahead)? } else { (0, 19) };
        let second = i64::from((tens - b'0') * 10 + (ones - b'0'));
        let time = self.nanoseconds.checked_add(second * POWERS[9] + fraction)?;
        Some((time, end + usize::from((ahead[end] == b'Z') & self.zone.is_none())))
    }

    #[inline(never)]
    fn turn_to(&mut self, minute: &[u8; 16]) -> Option<()> {
        // The parser would also take a bare date, with spaces around it.
        let local = parse_timestamp(minute).ok().filter(|_| minute[13] == b':')?;
        let offset = self.zone.map_or(Some(0), |zone| steady_offset(zone, local.into()))?;
        (self.minute, self.nanoseconds) = (*minute, local.checked_sub(offset as i64)?);
        Some(())
    }
}

/// The nanoseconds after a time's point, and where they end.
#[inline]
fn fraction(ahead: &[u8; LOOKAHEAD]) -> Option<(i64, usize)> {
    match (digits(ahead, 20)?, ahead[28]) {
        ((value, 8), ninth @ b'0'..=b'9') => Some((value * 10 + i64::from(ninth - b'0'), 29)),
        ((value, count), _) => Some((value * POWERS[9 - count], 20 + count)),
    }
}

/// Finds a field that is bare, or in quotes with no quote or line break inside.
///
/// Gives where its value starts, which is 1 after a quote, its length, and whether it is ASCII.
#[inline]
pub fn field(bytes: &[u8], separator: u8) -> Option<(usize, usize, bool)> {
    let start = usize::from(*bytes.first()? == b'"');
    let separator = if start == 1 { b'"' } else { separator };
    let mut high_bits = 0;
    for (index, &block) in bytes[start..].as_chunks::<16>().0.iter().enumerate() {
        let block = u8x16::new(block);
        let is = |byte| block.cmp_eq(u8x16::splat(byte));
        let marks = (is(separator) | is(b'"') | is(b'\n') | is(b'\r')).move_mask();
        high_bits |= block.move_mask() & (marks ^ marks.wrapping_sub(1));
        if marks != 0 {
            let length = index * 16 + marks.trailing_zeros() as usize;
            let is_closed = start == 0 || bytes[1 + length] == b'"';
            return is_closed.then_some((start, length, high_bits == 0));
        }
    }
    None
}
