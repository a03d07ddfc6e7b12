//! Times and counts, as people read them.

pub(crate) use symbiote_engine::grouped;

/// A time to three digits, as in `52.4 µs`.
pub fn duration(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let unit = units.into_iter().find(|(length, _)| seconds >= length * 0.9995);
    let (length, unit) = unit.unwrap_or((1e-9, "ns"));
    three_digits(seconds / length, unit)
}

/// A rate to three digits, as in `52.4 M`.
pub fn per_second(rate: f64) -> String {
    match rate {
        1e9.. => three_digits(rate / 1e9, "G"),
        1e6.. => three_digits(rate / 1e6, "M"),
        100.0.. => grouped(rate.round() as u64),
        _ => ((rate * 1e3).round() / 1e3).to_string(),
    }
}

fn three_digits(value: f64, unit: &str) -> String {
    let decimals = usize::from(value < 9.995) + usize::from(value < 99.95);
    format!("{value:.decimals$} {unit}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_are_short_and_keep_their_unit() {
        let times = [2.5, 0.0524, 524e-6, 7e-7].map(duration);
        assert_eq!(times, ["2.50 s", "52.4 ms", "524 µs", "700 ns"]);
        assert_eq!([0.5, 1e4, 5.24e7].map(per_second), ["0.5", "10,000", "52.4 M"]);
        assert_eq!([0, 999, 1_002_030].map(grouped), ["0", "999", "1,002,030"]);
    }
}
