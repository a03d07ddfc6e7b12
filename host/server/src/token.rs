//! The secret that a client shows to be let in.

use std::fmt;

use subtle::ConstantTimeEq;

use crate::Error;

/// The fewest characters in a token.
const LEAST_LENGTH: usize = 16;

/// A bearer token. It never prints.
#[derive(Clone)]
pub struct Token(String);

impl Token {
    /// Takes text without the white space around it, such as a file's last line break.
    pub fn new(text: &str) -> Result<Self, Error> {
        let (text, help) = (text.trim(), "make one with `openssl rand -hex 32`");
        if !text.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::usage("the token must be one word of printable ASCII", help));
        }
        if text.len() < LEAST_LENGTH {
            let what = format!("the token is shorter than {LEAST_LENGTH} characters");
            return Err(Error::usage(what, help));
        }
        Ok(Self(text.to_owned()))
    }

    /// The value of an `Authorization` header that shows this token.
    pub fn authorization(&self) -> String {
        format!("Bearer {}", self.0)
    }

    /// The time that this takes does not tell how much of a guess is right.
    pub(crate) fn is_shown_by(&self, authorization: &str) -> bool {
        authorization.split_once(' ').is_some_and(|(scheme, shown)| {
            let matches = shown.trim().as_bytes().ct_eq(self.0.as_bytes());
            scheme.eq_ignore_ascii_case("bearer") && matches.into()
        })
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Token(hidden)")
    }
}
