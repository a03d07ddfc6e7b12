//! The one time zone that tables may have, from 2023 to 2025.

use crate::value::{DAY, HOUR};

pub const NAME: &str = "Europe/Berlin";

/// The days since 1970 on which its clocks go forward and back, at 01:00 UTC.
pub const SUMMERS: [[i128; 2]; 3] = [[19_442, 19_659], [19_813, 20_023], [20_177, 20_387]];

/// The instant at which a local day starts.
pub fn midnight(day: i128) -> i128 {
    let is_summer = SUMMERS.iter().any(|&[forward, back]| forward < day && day <= back);
    day * DAY - if is_summer { 2 * HOUR } else { HOUR }
}
