//! Values from text. What parses must fit its type, and print as text that parses the same.
#![no_main]

use symbiote_model::DataType::{self, *};
use symbiote_model::Value;
use symbiote_model::text::{parse_value, print_value};

const TYPES: [DataType; 10] = [
    Boolean,
    TinyInt,
    BigInt,
    Decimal { precision: 1, scale: 1 },
    Decimal { precision: 18, scale: 2 },
    Decimal { precision: 38, scale: 0 },
    Decimal { precision: 38, scale: 37 },
    Double,
    Timestamp,
    Interval,
];

fn printed(value: &Value, data_type: DataType) -> String {
    let mut text = String::new();
    print_value(&mut text, value, data_type);
    text
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    for data_type in TYPES {
        let Ok(value) = parse_value(text, data_type) else { continue };
        if let Value::Exact(stored) = value {
            assert!(data_type.range().unwrap().contains(&stored));
        }
        let text = printed(&value, data_type);
        assert_eq!(printed(&parse_value(&text, data_type).unwrap(), data_type), text);
    }
});
