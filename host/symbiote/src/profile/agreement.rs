//! Whether two results are the same multiset of rows, but for the rounding of doubles.

use std::cmp::Ordering;

use crate::Value;

/// How far apart doubles may be: relative to their size, or absolutely if that is below one.
const TOLERANCE: f64 = 1e-9;

/// Checks the CPU's rows against the device's, or says how they differ.
pub fn check(mut cpu: Vec<Vec<Value>>, mut device: Vec<Vec<Value>>) -> Result<(), String> {
    if cpu.len() != device.len() {
        return Err(format!("they give {} and {} rows", cpu.len(), device.len()));
    }
    let order = |a: &Vec<Value>, b: &Vec<Value>| {
        let by_doubles = || doubles(a).map(rank).cmp(doubles(b).map(rank));
        by_exact_values(a, b).then_with(by_doubles)
    };
    cpu.sort_unstable_by(order);
    device.sort_unstable_by(order);
    for at in 0..cpu.len() {
        // Rounding may have sorted rows that are alike in their exact values another way round.
        let is_alike = |row: &&Vec<Value>| by_exact_values(row, &cpu[at]).is_eq();
        let mut alike = device[at..].iter().take_while(is_alike);
        let Some(offset) = alike.position(|row| doubles(row).zip(doubles(&cpu[at])).all(is_close))
        else {
            let (cpu, device) = (print(&cpu[at]), print(&device[at]));
            return Err(format!("where one gives ({cpu}), the other gives ({device})"));
        };
        device[at..=at + offset].rotate_right(1);
    }
    Ok(())
}

fn by_exact_values(a: &[Value], b: &[Value]) -> Ordering {
    a.iter().map(exact_part).cmp(b.iter().map(exact_part))
}

/// What must match exactly. A column has one type, so values need no tag.
fn exact_part(value: &Value) -> Option<(i128, &str)> {
    Some(match *value {
        Value::Null => return None,
        Value::Double(_) => (0, ""),
        Value::Boolean(value) => (value.into(), ""),
        Value::Integer(value) | Value::Timestamp(value) | Value::Interval(value) => {
            (value.into(), "")
        }
        Value::Decimal { unscaled, .. } => (unscaled, ""),
        Value::Text(ref text) => (0, text),
    })
}

fn doubles(row: &[Value]) -> impl Iterator<Item = f64> {
    row.iter().filter_map(|value| match value {
        Value::Double(value) => Some(*value),
        _ => None,
    })
}

/// An integer that sorts as the double does.
fn rank(value: f64) -> i64 {
    let magnitude = value.abs().to_bits() as i64;
    if value < 0.0 { -magnitude } else { magnitude }
}

fn is_close((a, b): (f64, f64)) -> bool {
    if a.is_finite() && b.is_finite() {
        return (a - b).abs() <= TOLERANCE * a.abs().max(b.abs()).max(1.0);
    }
    a == b || a.is_nan() && b.is_nan()
}

fn print(row: &[Value]) -> String {
    let values: Vec<_> = row.iter().map(Value::to_string).collect();
    values.join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(rows: &[(i64, f64, f64)]) -> Vec<Vec<Value>> {
        let row = |&(key, a, b)| vec![Value::Integer(key), Value::Double(a), Value::Double(b)];
        rows.iter().map(row).collect()
    }

    #[test]
    fn order_and_rounding_do_not_count() {
        let cpu = rows(&[(1, 0.1 + 0.2, 1.0), (1, 0.3, 2.0), (0, f64::NAN, -0.0)]);
        let device = rows(&[(0, f64::NAN, 0.0), (1, 0.3, 1.0), (1, 0.1 + 0.2, 2.0)]);
        assert_eq!(check(cpu, device), Ok(()));
    }

    #[test]
    fn repeats_count() {
        let (a, b) = ((1, 0.0, 0.0), (2, 0.0, 0.0));
        assert_eq!(
            check(rows(&[a, a, b]), rows(&[a, b, b])).unwrap_err(),
            "where one gives (1, 0.0, 0.0), the other gives (2, 0.0, 0.0)"
        );
        assert_eq!(check(rows(&[a, a]), rows(&[a])).unwrap_err(), "they give 2 and 1 rows");
    }

    #[test]
    fn a_double_that_is_more_than_rounded_differs() {
        for other in [1.0001, f64::INFINITY, f64::NAN] {
            assert!(check(rows(&[(1, 1.0, 0.0)]), rows(&[(1, other, 0.0)])).is_err());
        }
        assert!(check(vec![vec![Value::Null]], vec![vec![Value::Double(0.0)]]).is_err());
    }
}
