//! The user's word on where an operator runs.

use std::fmt;
use std::str::FromStr;

use symbiote_fragment as inner;

/// Puts operators on a node, or on the server, for
/// [`Query::explain_sites`](crate::Query::explain_sites).
///
/// It parses from `OPERATOR=SITE`, where the operator is a number that `explain` shows, a kind,
/// or `all`.
///
/// ```
/// let pin: symbiote::Pin = "Filter = North".parse()?;
/// assert_eq!(pin.site, "north");
/// assert_eq!(pin.to_string(), "filter=north");
/// # Ok::<(), symbiote::PinError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pin {
    operator: String,
    /// The name of a node, or `server`, in lower case.
    pub site: String,
}

/// Why a text is no [`Pin`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PinError {
    /// What is wrong.
    pub message: String,
    /// What to do.
    pub help: String,
}

impl Pin {
    pub(crate) fn inner(&self) -> inner::Pin {
        let Self { operator, site } = self.clone();
        inner::Pin { operator, site }
    }
}

impl FromStr for Pin {
    type Err = PinError;

    fn from_str(text: &str) -> Result<Self, PinError> {
        match text.parse() {
            Ok(inner::Pin { operator, site }) => Ok(Self { operator, site }),
            Err(inner::CutError { message, help }) => Err(PinError { message, help }),
        }
    }
}

impl fmt::Display for Pin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner().fmt(f)
    }
}

impl fmt::Display for PinError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n  help: {}", self.message, self.help)
    }
}

impl std::error::Error for PinError {}
