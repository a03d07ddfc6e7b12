//! The options that say who logs in to a broker, and who vouches for it.

use sqlparser::tokenizer::Span;
use symbiote_model::broker::{Login, Password, Secret, Trust};

use crate::bind::table::options::{Options, SWITCH};
use crate::error::{QueryError, Result};

const USER: &[&str] = &["user", "username", "properties.sasl.username"];
const PASSWORD: &[&str] = &["password", "properties.sasl.password"];
pub const MECHANISM: &[&str] = &["sasl-mechanism", "properties.sasl.mechanism"];
const PROTOCOL: &str = "properties.security.protocol";

/// Kafka's security protocols, and whether each has a login and TLS.
const PROTOCOLS: [(&str, (bool, bool)); 4] = [
    ("PLAINTEXT", (false, false)),
    ("SSL", (false, true)),
    ("SASL_PLAINTEXT", (true, false)),
    ("SASL_SSL", (true, true)),
];

impl Options<'_> {
    pub(super) fn login(&self) -> Result<Option<Login>> {
        let (given, file) = (self.any(PASSWORD)?, self.get("password-file"));
        let password = match (given, file) {
            (Some(_), Some(file)) => {
                let error = QueryError::new(file.span, "the table has a 'password' already");
                return Err(error.help("remove one of them"));
            }
            (Some(given), None) => Some(Password::Given(Secret::new(&given.value))),
            (None, file) => file.map(|file| Password::File(file.value.clone().into())),
        };
        match self.text(USER)? {
            None if password.is_some() || self.any(MECHANISM)?.is_some() => {
                Err(self.lacks("'user'", "add the 'user' who logs in"))
            }
            user => Ok(user.map(|user| Login { user, password })),
        }
    }

    /// Who vouches for the broker, if the link is TLS. Another option may have `said` whether it
    /// is.
    pub(super) fn trust(&self, said: Option<(bool, Span)>) -> Result<Option<Trust>> {
        let file = self.any(&["ca-file", "properties.ssl.ca.location"])?;
        let switch = self.choice("tls", &SWITCH)?.zip(self.get("tls").map(|it| it.span));
        let claims = [said, switch, file.map(|file| (true, file.span))];
        let claim = |is_tls| claims.iter().flatten().find(|claim| claim.0 == is_tls);
        match (claim(true), claim(false)) {
            (Some(_), Some((_, span))) => {
                let message = "this turns TLS off, but another option asks for it";
                Err(QueryError::new(*span, message)
                    .help("change it, or remove 'tls' and 'ca-file'"))
            }
            (Some(_), None) => {
                Ok(Some(file.map_or(Trust::System, |file| Trust::File(file.value.clone().into()))))
            }
            (None, _) => Ok(None),
        }
    }

    pub(super) fn kafka_security(&self) -> Result<(Option<Login>, Option<Trust>)> {
        let login = self.login()?;
        if login.as_ref().is_some_and(|login| login.password.is_none()) {
            return Err(self.lacks("'password'", "add 'password' or 'password-file'"));
        }
        let protocol = self.choice(PROTOCOL, &PROTOCOLS)?.zip(self.get(PROTOCOL).map(|it| it.span));
        match (protocol, &login) {
            (Some(((true, _), _)), None) => Err(self.lacks("'user'", "add the 'user' who logs in")),
            (Some(((false, _), span)), Some(_)) => {
                let error = QueryError::new(span, "this protocol has no login");
                Err(error.help("write 'SASL_SSL' or 'SASL_PLAINTEXT', or remove the user"))
            }
            _ => Ok((login, self.trust(protocol.map(|((_, is_tls), span)| (is_tls, span)))?)),
        }
    }
}
