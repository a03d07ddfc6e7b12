//! `LIKE`, against its definition.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use symbiote_model::function::{Function, Like};
use symbiote_model::{DataType, Expr, ExprKind, Value};

fn like(text: &str, pattern: &str) -> bool {
    let operands =
        [text, pattern].map(|it| Expr::literal(Value::Text(it.into()), DataType::Varchar));
    let function = Function::Like(Like { escape: Some('!'), ignores_case: false });
    let call =
        Expr { kind: ExprKind::Call(function, operands.into()), data_type: DataType::Boolean };
    call.constant().unwrap() == Value::Exact(1)
}

fn fits(text: &[char], pattern: &[char]) -> bool {
    match pattern {
        [] => text.is_empty(),
        ['%', rest @ ..] => (0..=text.len()).any(|skipped| fits(&text[skipped..], rest)),
        ['_', rest @ ..] => !text.is_empty() && fits(&text[1..], rest),
        ['!', own, rest @ ..] | [own, rest @ ..] => {
            text.first() == Some(own) && fits(&text[1..], rest)
        }
    }
}

#[test]
fn it_agrees_with_trying_every_way() {
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    let mut word = |letters: &[char]| -> Vec<char> {
        (0..rng.random_range(0..7)).map(|_| *letters.choose(rng).unwrap()).collect()
    };
    for _ in 0..20_000 {
        let (text, pattern) = (word(&['a', 'a', 'é', '%']), word(&['a', 'é', '%', '%', '_', '!']));
        let expected = fits(&text, &pattern);
        let [text, pattern] = [text, pattern].map(String::from_iter);
        assert_eq!(like(&text, &pattern), expected, "{text} LIKE {pattern}");
    }
}

#[test]
fn many_wildcards_do_not_make_it_search_for_ever() {
    assert!(!like(&"a".repeat(10_000), &format!("{}%b%", "%a".repeat(100))));
}
