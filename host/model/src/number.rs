//! The rules of numbers that expressions, keys and aggregates must share.

use crate::DataType;

/// `10^exponent`, for an exponent of at most [`DataType::MAX_PRECISION`].
#[inline]
pub fn power_of_ten(exponent: u8) -> i128 {
    static POWERS: [i128; DataType::MAX_PRECISION as usize + 1] = {
        let mut powers = [1; DataType::MAX_PRECISION as usize + 1];
        let mut index = 1;
        while index < powers.len() {
            powers[index] = powers[index - 1] * 10;
            index += 1;
        }
        powers
    };
    POWERS[usize::from(exponent)]
}

/// The one double that stands for all that equal this one: zero is positive, and so is NaN.
#[inline]
pub fn canonical(value: f64) -> f64 {
    if value.is_nan() { f64::from_bits(0x7ff8 << 48) } else { value + 0.0 }
}

/// An integer that orders as SQL orders doubles: NaN equals NaN and is greatest, and -0 equals 0.
#[inline]
pub fn rank(value: f64) -> i64 {
    let bits = canonical(value).to_bits() as i64;
    bits ^ ((bits >> 63) & i64::MAX)
}

/// The [`canonical`] double that has this [`rank`].
#[inline]
pub fn from_rank(rank: i64) -> f64 {
    f64::from_bits((rank ^ ((rank >> 63) & i64::MAX)) as u64)
}

/// The stored value of one exact type as that of another, unless it overflows 128 bits.
///
/// Dropped digits round half away from zero for a decimal, and are cut off for an integer.
#[inline]
pub(crate) fn rescale(value: i128, from: DataType, to: DataType) -> Option<i128> {
    if to == DataType::Boolean {
        return Some((value != 0).into());
    }
    if to.scale() >= from.scale() {
        return value.checked_mul(power_of_ten(to.scale() - from.scale()));
    }
    let unit = power_of_ten(from.scale() - to.scale());
    let rounds_up = matches!(to, DataType::Decimal { .. }) && (value % unit).abs() >= unit / 2;
    Some(value / unit + if rounds_up { value.signum() } else { 0 })
}
