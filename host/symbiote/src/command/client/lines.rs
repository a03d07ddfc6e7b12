//! Finds where rows end, without reading their values.

use super::arguments::Format;

/// What may stand before a quote that opens a field: a separator, or the first of a doubled quote.
const BEFORE_A_QUOTE: &[u8] = b"\n\",;\t| :^~\x01\x1f";

/// The offset after each whole row. In CSV, a line break between quotes ends none.
pub fn row_ends(bytes: &[u8], format: Format) -> impl Iterator<Item = usize> {
    let (mut is_quoted, mut previous) = (false, b'\n');
    bytes.iter().enumerate().filter_map(move |(at, &byte)| {
        if byte == b'"' && format == Format::Csv {
            is_quoted = !is_quoted && BEFORE_A_QUOTE.contains(&previous);
        }
        previous = byte;
        (byte == b'\n' && !is_quoted).then_some(at + 1)
    })
}

pub fn count(bytes: &[u8]) -> u64 {
    bytes.iter().filter(|&&byte| byte == b'\n').count() as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_quoted_field_of_csv_holds_a_line_break() {
        let ends = |text: &str, format| row_ends(text.as_bytes(), format).collect::<Vec<_>>();
        assert_eq!(ends("a,\"b\"\"\nc\"\nd", Format::Csv), [10]);
        assert_eq!(ends("6\" nail\nb\n", Format::Csv), [8, 10]);
        assert_eq!(ends("{\"a\": \"\n{}\n", Format::Jsonl), [8, 11]);
    }
}
