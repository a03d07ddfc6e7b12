//! Names as a script must write them.

use sqlparser::keywords::ALL_KEYWORDS;

/// A name, in backticks if it is a keyword or anything but letters, digits and `_`.
pub fn written_name(name: &str) -> String {
    let is_word = name.starts_with(|it: char| it.is_alphabetic() || it == '_')
        && name.chars().all(|it| it.is_alphanumeric() || it == '_');
    let is_keyword = ALL_KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(name));
    if is_word && !is_keyword { name.into() } else { format!("`{}`", name.replace('`', "``")) }
}
