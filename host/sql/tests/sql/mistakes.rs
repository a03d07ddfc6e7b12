//! The golden queries, mistyped. Each must give a sound plan, or an error with a suggestion.

use std::panic::catch_unwind;

use crate::{answer, golden, with_tables};

/// Makes a mistake at each word of each query in turn.
fn at_each_word(mistake: fn(&mut Vec<&str>, usize)) {
    let queries = golden::queries().into_iter().flat_map(|(_, all)| all);
    for query in queries {
        let lines = query.lines().filter(|line| !line.starts_with("--"));
        let words: Vec<_> = lines.flat_map(str::split_whitespace).collect();
        for index in 0..words.len() {
            let mut words = words.clone();
            mistake(&mut words, index);
            let query = words.join(" ");
            let answered = catch_unwind(|| answer(&with_tables(&query)));
            assert!(answered.is_ok(), "{query}");
        }
    }
}

#[test]
fn a_query_cut_short_is_answered() {
    at_each_word(|words, index| words.truncate(index));
}

#[test]
fn a_query_that_lacks_a_word_is_answered() {
    at_each_word(|words, index| {
        words.remove(index);
    });
}

#[test]
fn an_empty_script_is_refused() {
    for script in ["", "\n", ";", "-- nothing", "\u{feff}"] {
        assert!(answer(script).contains("the script has no SELECT"));
    }
}

#[test]
fn a_script_saved_on_windows_is_answered_alike() {
    let script = with_tables("SELECT id,\n  sped\nFROM cars;\n");
    let windows = format!("\u{feff}{}", script.replace('\n', "\r\n"));
    assert_eq!(answer(&windows), answer(&script));
}
