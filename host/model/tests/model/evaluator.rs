//! The evaluator, and what `bounds`, `can_fail` and `constant` say about expressions.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use symbiote_model::DataType::{BigInt, Boolean, Double, Int, Timestamp, TinyInt, Varchar};
use symbiote_model::evaluator::{Evaluator, Predicate, first_failure};
use symbiote_model::{
    Arithmetic, Column, Comparison, DataType, Expr, ExprKind, RowBatch, Schema, Value, text,
};

use crate::naive::{COLUMNS, Failed, evaluate, random_condition, random_number, random_value};

const ROWS: u32 = 40;

fn random_rows(rng: &mut impl Rng) -> (Vec<[Value; 3]>, RowBatch) {
    let mut batch =
        RowBatch::new(&Schema::new(COLUMNS.map(|data_type| Column::new("c", data_type))));
    let rows: Vec<_> =
        (0..ROWS).map(|_| COLUMNS.map(|data_type| random_value(rng, data_type))).collect();
    for values in &rows {
        let mut row = batch.push();
        for (column, value) in values.iter().enumerate() {
            row.set_value(column, value);
        }
    }
    (rows, batch)
}

#[test]
fn values_and_failures_agree_with_a_naive_evaluator_and_with_the_bounds() {
    for seed in 0..600 {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let expr = if rng.random() { random_number(rng, 3) } else { random_condition(rng, 2) };
        let (rows, batch) = random_rows(rng);
        let expected = |pick: u32| evaluate(&expr, &rows[pick as usize]);
        let (good, bad): (Vec<_>, Vec<_>) = (0..ROWS).partition(|&pick| expected(pick).is_ok());
        let mut evaluator = Evaluator::new(&expr, batch.schema());
        for &pick in &bad {
            evaluator.run(&batch, &[pick]);
            assert!(first_failure([&evaluator]).is_some() && expr.can_fail(), "seed {seed}");
        }
        evaluator.run(&batch, &good);
        assert!(first_failure([&evaluator]).is_none(), "seed {seed}");
        let mut result = RowBatch::new(&Schema::new([Column::new("c", expr.data_type)]));
        result.resize(good.len());
        evaluator.write(&mut result, 0, 0);
        for (row, pick) in result.rows().zip(good) {
            let value = expected(pick).unwrap();
            assert_eq!(row.value(0), value.map_or(Value::Null, Value::Exact), "seed {seed}");
            assert!(expr.bounds().zip(value).is_none_or(|(bounds, value)| bounds.contains(&value)));
        }
    }
}

#[test]
fn a_row_that_any_conjunct_rejects_raises_nothing() {
    for seed in 0..400 {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let conjuncts = [(); 3].map(|()| random_condition(rng, 1));
        let (rows, batch) = random_rows(rng);
        let verdicts =
            |pick: u32| conjuncts.each_ref().map(|expr| evaluate(expr, &rows[pick as usize]));
        let unrejected =
            |&pick: &u32| verdicts(pick).iter().all(|v| matches!(v, Ok(Some(1)) | Err(_)));
        let kept: Vec<_> = (0..ROWS).filter(unrejected).collect();
        let fails = kept.iter().any(|&pick| verdicts(pick).contains(&Err(Failed)));

        let mut picks = (0..ROWS).collect();
        let result = Predicate::new(&conjuncts, batch.schema()).retain(&batch, &mut picks);
        assert_eq!(result.ok().map(|()| picks), (!fails).then_some(kept), "seed {seed}");
    }
}

fn decimal(precision: u8, scale: u8) -> DataType {
    DataType::Decimal { precision, scale }
}

fn literal(value: &str, data_type: DataType) -> Box<Expr> {
    Expr::literal(text::parse_value(value, data_type).unwrap(), data_type).into()
}

/// The value of a constant expression as text, or the first line of its error.
fn outcome(kind: ExprKind, data_type: DataType) -> String {
    let (expr, schema) = (Expr { kind, data_type }, Schema::new([]));
    let mut printed = String::new();
    if let Some(value) = expr.constant() {
        text::print_value(&mut printed, &value, data_type);
        return printed;
    }
    assert!(expr.can_fail());
    let mut evaluator = Evaluator::new(&expr, &schema);
    evaluator.run(&RowBatch::new(&schema), &[0]);
    let message = first_failure([&evaluator]).unwrap().to_string();
    message.lines().next().unwrap().to_owned()
}

#[test]
fn casts_round_to_decimals_truncate_to_integers_and_say_why_they_fail() {
    for (value, from, to, expected) in [
        ("-2.75", decimal(3, 2), Int, "-2"),
        ("-2.75", decimal(30, 2), decimal(2, 1), "-2.8"),
        ("7", Int, decimal(4, 2), "7.00"),
        ("7", Int, decimal(38, 20), "7.00000000000000000000"),
        ("7", Int, Boolean, "true"),
        ("0.1", decimal(2, 1), Double, "0.1"),
        ("1.005", Double, decimal(3, 2), "1.01"),
        ("-1.9", Double, Int, "-1"),
        (" 12 ", Varchar, Int, "12"),
        ("2024-05-13 15:00", Timestamp, Varchar, "2024-05-13T15:00:00Z"),
        ("300", Int, TinyInt, "overflow in `CAST(300 AS TINYINT)`: 300 does not fit TINYINT"),
        ("NaN", Double, Int, "overflow in `CAST(NaN AS INT)`: NaN does not fit INT"),
        ("8O", Varchar, Int, "bad cast in `CAST('8O' AS INT)`: '8O' is not a valid INT"),
    ] {
        assert_eq!(outcome(ExprKind::Cast(literal(value, from)), to), expected);
    }
}

#[test]
fn decimal_products_hold_38_digits() {
    let square = |value: &str| {
        let factor = literal(value, decimal(21, 1));
        outcome(ExprKind::Arithmetic(Arithmetic::Multiply, factor.clone(), factor), decimal(38, 2))
    };
    assert_eq!(square("-100000000000000000"), format!("1{}.00", "0".repeat(34)));
    assert!(square("1000000000000000000").starts_with("overflow"));
    assert!(square("90000000000000000000").starts_with("overflow"));
}

#[test]
fn doubles_and_text_compare_and_divide_as_in_sql() {
    let compare =
        |op, a, b, of| outcome(ExprKind::Compare(op, literal(a, of), literal(b, of)), Boolean);
    assert_eq!(compare(Comparison::Equal, "-0.0", "0.0", Double), "true");
    assert_eq!(compare(Comparison::Greater, "NaN", "Infinity", Double), "true");
    assert_eq!(compare(Comparison::Less, "z", "é", Varchar), "true");
    let divide = |a, b, of| {
        outcome(ExprKind::Arithmetic(Arithmetic::Divide, literal(a, of), literal(b, of)), of)
    };
    assert_eq!(divide("-7", "2", BigInt), "-3");
    assert_eq!(divide("1", "0", Double), "division by zero in `1.0 / 0.0`: 1.0 / 0.0");
}

#[test]
fn a_product_of_narrow_columns_cannot_fail_and_prints_with_the_parentheses_it_needs() {
    let schema = Schema::new(["a", "b"].map(|name| Column::new(name, TinyInt)));
    let [a, b] = [0, 1].map(|index| Box::new(Expr::column(index, TinyInt)));
    let compute = |op, a, b| Expr { kind: ExprKind::Arithmetic(op, a, b), data_type: BigInt };
    let expr = compute(Arithmetic::Multiply, compute(Arithmetic::Add, a.clone(), b).into(), a);
    assert_eq!(expr.display(&schema).to_string(), "(a + b) * a");
    assert_eq!(expr.bounds(), Some(254 * -128..=256 * 128));
    assert!(!expr.can_fail() && expr.constant().is_none());
}
