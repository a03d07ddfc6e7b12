//! Values to and from text.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use symbiote_model::text::ParseError::{Malformed, OutOfRange};
use symbiote_model::text::{
    parse_decimal, parse_integer, parse_timestamp, parse_value, print_value,
};
use symbiote_model::{DataType, Value};

const TYPES: [DataType; 8] = [
    DataType::Boolean,
    DataType::TinyInt,
    DataType::BigInt,
    DataType::Decimal { precision: 9, scale: 2 },
    DataType::Decimal { precision: 38, scale: 38 },
    DataType::Double,
    DataType::Timestamp,
    DataType::Interval,
];

#[test]
fn what_is_printed_parses_back() {
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    for data_type in TYPES {
        for round in 0..500 {
            let value = match (data_type.range(), round) {
                (Some(range), 0) => Value::Exact(*range.start()),
                (Some(range), 1) => Value::Exact(*range.end()),
                (Some(range), _) => Value::Exact(rng.random_range(range) >> (round % 64)),
                (None, _) => Value::Float(f64::from_bits(rng.random()).max(f64::NEG_INFINITY)),
            };
            let mut text = String::new();
            print_value(&mut text, &value, data_type);
            assert_eq!(parse_value(&text, data_type), Ok(value), "{text}");
        }
    }
}

#[test]
fn any_text_is_refused_or_gives_a_value_of_the_type() {
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    let pieces =
        ["0", "7", "99999999999999999", "-", "+", ".", "e", ":", " ", "Z", "é", "2024-02-29T23:59"];
    for _ in 0..5000 {
        let count = rng.random_range(0..6);
        let text: String = (0..count).map(|_| pieces[rng.random_range(0..pieces.len())]).collect();
        for data_type in TYPES {
            if let Ok(Value::Exact(value)) = parse_value(&text, data_type) {
                assert!(data_type.range().unwrap().contains(&value), "{text}");
            }
        }
    }
}

#[test]
fn a_number_too_great_is_told_from_one_that_is_malformed() {
    assert_eq!(parse_integer(" -128 ", DataType::TinyInt), Ok(-128));
    assert_eq!(parse_integer("128", DataType::TinyInt), Err(OutOfRange));
    assert_eq!(parse_integer("8O", DataType::Int), Err(Malformed));
    assert_eq!(parse_decimal("99.995", 4, 2), Err(OutOfRange));
    assert_eq!(parse_value("1e999", DataType::Double), Err(OutOfRange));
}

#[test]
fn decimals_round_half_away_from_zero() {
    for (text, value) in
        [("1.005", 101), ("-1.005", -101), (".004", 0), ("25e-3", 3), ("2E2", 20000)]
    {
        assert_eq!(parse_decimal(text, 9, 2), Ok(value), "{text}");
    }
}

#[test]
fn timestamps_take_zones_and_refuse_days_that_do_not_exist() {
    for text in [
        "1970-01-02",
        "1970-01-02 00:00:00.000",
        "1970-01-02T01:30+01:30",
        "1970-01-01T19:00:00-05",
    ] {
        assert_eq!(parse_timestamp(text), Ok(86_400_000_000_000), "{text}");
    }
    assert_eq!(parse_timestamp("2023-02-29"), Err(Malformed));
    assert_eq!(parse_timestamp("2263-01-01"), Err(OutOfRange));
}
