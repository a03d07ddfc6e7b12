//! The examples in the manual.

use crate::answer;

#[test]
fn each_example_has_a_plan() {
    let blocks = include_str!("../../../../docs/sql.md").split("```sql\n");
    let examples: Vec<_> = blocks.skip(1).map(|block| block.split_once("```").unwrap().0).collect();
    let (declarations, first) = examples[0].split_at(examples[0].rfind("SELECT").unwrap());
    for query in examples[1..].iter().chain([&first]) {
        let answer = answer(&format!("{declarations}{query}"));
        assert!(!answer.starts_with("error"), "{answer}");
    }
}
