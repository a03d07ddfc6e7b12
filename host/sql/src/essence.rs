//! What of a script decides its state and its answer, so that a checkpoint can tell its own query.

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::Token;
use symbiote_model::Bound;
use symbiote_model::video::Source;

use crate::bind::{Settings, same_name};
use crate::emit::emit;
use crate::error::Result;
use crate::syntax::{Script, TableOption};
use crate::{Scans, optimized};

/// The options that say how to reach a table and how patient to be with it. A user must be able to
/// mend these and resume.
const CIRCUMSTANCES: [&str; 15] = [
    "broker",
    "brokers",
    "ca-file",
    "client-id",
    "delivery-timeout",
    "group",
    "on-error",
    "password",
    "password-file",
    "sasl-mechanism",
    "session-expiry",
    "tls",
    "url",
    "user",
    "username",
];

/// Options whose value may change, though having one at all changes what is stored.
const LIMITS: [&str; 2] = ["max-jump", "timeout"];

/// The words of a script, with no comment, layout, letter case or circumstance.
///
/// Checkpoints hold a checksum of it, so for any one script it must never change.
pub fn of(script: &Script) -> String {
    let is_bound = |it: &TableOption| Bound::ALL.iter().any(|b| same_name(b.name(), &it.key.value));
    let bounds: Vec<_> = script.settings().filter(|(it, _)| is_bound(it)).map(|it| it.1).collect();
    let tokens = script.tokens.all().iter();
    let tokens = tokens.filter(|it| !bounds.iter().any(|bound| bound.union(&it.span) == *bound));
    let mut words = words(tokens.map(|it| &it.token));
    if freshness_widens_rows(script).unwrap_or(false) {
        words.push(Bound::Freshness.name().into());
    }
    words.join(" ")
}

/// Whether a scan keeps an event time only for the freshness, which changes the rows that are stored.
fn freshness_widens_rows(script: &Script) -> Result<bool> {
    let settings = Settings::of(script)?;
    if settings.timing.freshness.is_none() {
        return Ok(false);
    }
    let statements = optimized(script, &[])?;
    let nodes = |settings| emit(&statements, settings, Scans::Narrow).map(|plan| plan.nodes);
    Ok(nodes(&settings)? != nodes(&settings.without_freshness())?)
}

fn words<'a>(tokens: impl Iterator<Item = &'a Token>) -> Vec<String> {
    let (mut tokens, mut words) = (tokens.peekable(), Vec::new());
    while let Some(token) = tokens.next() {
        words.push(word(token));
        let is_with = matches!(token, Token::Word(word) if word.keyword == Keyword::WITH);
        if is_with && tokens.next_if_eq(&&Token::LParen).is_some() {
            let list: Vec<_> = tokens.by_ref().take_while(|it| **it != Token::RParen).collect();
            let first = words.len();
            words.extend(list.split(|it| **it == Token::Comma).filter_map(option));
            words[first..].sort();
        }
    }
    words.retain(|word| word != ";");
    words
}

fn word(token: &Token) -> String {
    match token {
        Token::Word(word) => word.value.to_lowercase(),
        other => other.to_string(),
    }
}

fn option(tokens: &[&Token]) -> Option<String> {
    let text: String = tokens.iter().map(|token| word(token)).collect();
    let (key, value) = text.split_once('=')?;
    match &*key.trim_matches('\'').to_lowercase() {
        key if CIRCUMSTANCES.contains(&key) || key.starts_with("properties.") => None,
        key if LIMITS.contains(&key) => Some(key.into()),
        key => match Source::parse(value.trim_matches('\'')) {
            // The rest of a camera's URL may hold its password.
            Ok(camera @ Source::Rtsp(_)) if key == "path" => Some(camera.origin()),
            _ => Some(format!("{key}={value}")),
        },
    }
}

#[cfg(test)]
mod tests {
    use crate::essence;

    const SCRIPT: &str =
        "CREATE TABLE t (v INT) WITH ('topic' = 'T', 'password' = 'x', 'timeout' = '1 s');
        SELECT v FROM t -- all
        WHERE v>1";

    #[test]
    fn it_stays_as_version_1_of_the_checkpoint_has_it() {
        let words = "create table t ( v int ) with timeout topic='T' select v from t where v > 1";
        assert_eq!(essence(SCRIPT).unwrap(), words);
    }

    #[test]
    fn only_what_changes_the_answer_changes_it() {
        let is_same =
            |(old, new)| essence(&SCRIPT.replace(old, new)).unwrap() == essence(SCRIPT).unwrap();
        let harmless =
            [("v>1", "V > 1;"), ("1 s", "9 s"), ("'password' = 'x'", "'on-error' = 'skip'")];
        assert!(harmless.into_iter().all(is_same));
        assert!(![("all\n", ""), ("'T'", "'t'"), ("v>1", "v>2")].into_iter().any(is_same));
    }
}
