//! The first line as each kind of pattern, and the rest as the text that it meets.
#![no_main]

use symbiote_model::DataType::{self, Boolean, Timestamp, Varchar};
use symbiote_model::function::{
    Function, JsonPath, Like, Notation, Regex, Replacement, TimeReader, TimeWriter,
};
use symbiote_model::{Expr, ExprKind, Value};

thread_local!(static GROUPS: Regex = Regex::new("(a)|(é*)").unwrap());

fn call(function: Function, operands: &[&Expr], data_type: DataType) -> Option<Value> {
    let operands = operands.iter().map(|&operand| operand.clone()).collect();
    Expr { kind: ExprKind::Call(function, operands), data_type }.constant()
}

libfuzzer_sys::fuzz_target!(|input: &str| {
    let Some((source, text)) = input.split_once('\n') else { return };
    let [pattern, text] = [source, text].map(|it| Expr::literal(Value::Text(it.into()), Varchar));
    let [exact, loose] = [false, true].map(|ignores_case| {
        let like = Function::Like(Like { escape: Some('!'), ignores_case });
        call(like, &[&text, &pattern], Boolean) == Some(Value::Exact(1))
    });
    assert!(loose || !exact, "LIKE matches, but ILIKE does not");
    for notation in [Notation::Letters, Notation::Percent] {
        if let Ok(reader) = TimeReader::new(notation, source) {
            call(Function::TryReadTime(reader), &[&text], Timestamp).unwrap();
        }
        if let Ok(writer) = TimeWriter::new(notation, source) {
            let earliest = Expr::literal(Value::Exact(i64::MIN.into()), Timestamp);
            call(Function::WriteTime(writer), &[&earliest], Varchar).unwrap();
        }
    }
    if let Some(path) = JsonPath::new(source) {
        call(Function::JsonValue(path), &[&text], Varchar).unwrap();
    }
    let replace =
        Function::RegexpReplace(GROUPS.with(Regex::clone), Replacement::new(source, true));
    call(replace, &[&text], Varchar);
});
