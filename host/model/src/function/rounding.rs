//! Dropping a number's last digits.

use crate::DataType;
use crate::number::power_of_ten;

/// Which way a number goes when it loses digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    /// To the nearest, and a half away from zero.
    Nearest,
    /// Towards zero.
    Truncate,
    /// Down.
    Floor,
    /// Up.
    Ceil,
}

impl Rounding {
    /// A stored value with `digits` left after the point, as one of `to`, which has no more.
    #[inline]
    pub(crate) fn exact(self, value: i128, digits: i8, [from, to]: [DataType; 2]) -> Option<i128> {
        let kept = self.shorten(value, i32::from(from.scale()) - i32::from(digits));
        kept.checked_mul(power_of_ten((to.scale() as i8 - digits) as u8))
    }

    /// Rounds the digits that a double prints as, so that 1.005 goes up and 0.29 stays.
    #[inline]
    pub(crate) fn double(self, value: f64, digits: i8) -> f64 {
        match self {
            _ if !value.is_finite() => value,
            _ if digits != 0 => self.printed(value, digits),
            // Adding zero takes the sign from a zero.
            Self::Nearest => value.round() + 0.0,
            Self::Truncate => value.trunc() + 0.0,
            Self::Floor => value.floor() + 0.0,
            Self::Ceil => value.ceil() + 0.0,
        }
    }

    fn printed(self, value: f64, digits: i8) -> f64 {
        let (significand, scale) = decimal(value);
        if scale <= digits.into() {
            return value;
        }
        let kept = self.shorten(significand, scale - i32::from(digits)) as f64;
        let unit = power_of_ten(digits.unsigned_abs()) as f64;
        if digits < 0 { kept * unit } else { kept / unit }
    }

    #[inline]
    fn shorten(self, value: i128, dropped: i32) -> i128 {
        let (kept, rest, is_half) = match u8::try_from(dropped) {
            Ok(dropped @ ..=DataType::MAX_PRECISION) => {
                let unit = power_of_ten(dropped);
                (value / unit, value % unit, (value % unit).abs() >= unit / 2)
            }
            _ => (0, value, false),
        };
        let moves_out = match self {
            Self::Nearest => is_half,
            Self::Truncate => false,
            Self::Floor => rest < 0,
            Self::Ceil => rest > 0,
        };
        kept + if moves_out { rest.signum() } else { 0 }
    }
}

/// The shortest digits that stand for a finite double, and how many of them follow the point.
fn decimal(value: f64) -> (i128, i32) {
    let mut buffer = ryu::Buffer::new();
    let printed = buffer.format_finite(value);
    let (number, exponent) = printed.split_once('e').unwrap_or((printed, "0"));
    let fraction = number.split_once('.').map_or(0, |(_, fraction)| fraction.len() as i32);
    let digits = number.bytes().filter(u8::is_ascii_digit);
    let magnitude = digits.fold(0, |sum, digit| sum * 10 + i128::from(digit - b'0'));
    let exponent: i32 = exponent.parse().expect("ryu prints a short exponent");
    (if value < 0.0 { -magnitude } else { magnitude }, fraction - exponent)
}
