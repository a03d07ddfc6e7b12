//! Amounts of memory and counts, as people write them.

use std::fmt;
use std::str::FromStr;

/// Bytes. It displays to a tenth of its unit, as in `1.5 GiB`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size(pub u64);

/// A count with commas between its thousands.
pub fn grouped(count: u64) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

/// The letter of each power of a thousand, or of 1,024.
const PREFIXES: [char; 4] = ['K', 'M', 'G', 'T'];

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let power = (self.0.max(1).ilog(1024) as usize).min(PREFIXES.len());
        let amount = (self.0 as f64 / 1024_f64.powi(power as i32) * 10.0).round() / 10.0;
        match power {
            0 => write!(f, "{amount} B"),
            _ => write!(f, "{amount} {}iB", PREFIXES[power - 1]),
        }
    }
}

impl FromStr for Size {
    type Err = &'static str;

    /// `2GiB` and `2G` count in 1,024s, and `2GB` in thousands.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.to_ascii_uppercase();
        let (amount, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
        let power = PREFIXES.iter().position(|&it| unit.starts_with(it)).map(|at| at as i32 + 1);
        let length = match (power, unit.get(1..)) {
            (None, _) => matches!(unit, "" | "B").then_some(1.0),
            (Some(power), Some("" | "IB")) => Some(1024_f64.powi(power)),
            (Some(power), Some("B")) => Some(1000_f64.powi(power)),
            _ => None,
        };
        let bytes = amount.trim().parse::<f64>().ok().zip(length).map(|(it, length)| it * length);
        let size = bytes.filter(|&bytes| bytes >= 1.0).map(|bytes| Self(bytes as u64));
        size.ok_or("write a size, such as 512MiB or 8GB")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_reads_back_as_it_is_printed() {
        for text in ["700 B", "1.5 KiB", "2 GiB"] {
            assert_eq!(text.parse::<Size>().unwrap().to_string(), text);
        }
        assert_eq!(["2g", "2GB"].map(str::parse), [Ok(Size(2 << 30)), Ok(Size(2_000_000_000))]);
        assert!(["", "0", "-1G", "2 GHz", "µ"].iter().all(|text| text.parse::<Size>().is_err()));
    }
}
