//! Pins: the user's word on where an operator runs.

use std::fmt;
use std::str::FromStr;

use symbiote_model::plan::Plan;
use symbiote_model::site_name;

use crate::kind::Kind;

const LONGEST_OPERATOR: usize = 16;

/// `OPERATOR=SITE`, where the operator is a number that `explain` shows, a kind, or `all`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pin {
    /// The number, the kind or `all`, in lower case.
    pub operator: String,
    /// The name of a node, or `server`, in lower case.
    pub site: String,
}

/// How many operators a pin speaks of. The narrower pin overrules the wider.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Scope {
    One,
    Kind,
    /// Every one that may move.
    All,
}

/// Why a plan cannot be cut as its pins ask.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CutError {
    /// What is wrong.
    pub message: String,
    /// What to do.
    pub help: String,
}

impl CutError {
    pub(crate) fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { message: message.into(), help: help.into() }
    }
}

impl fmt::Display for CutError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n  help: {}", self.message, self.help)
    }
}

impl std::error::Error for CutError {}

impl FromStr for Pin {
    type Err = CutError;

    fn from_str(text: &str) -> Result<Self, CutError> {
        let is_word = |word: &str| {
            (1..=LONGEST_OPERATOR).contains(&word.len())
                && word.bytes().all(|it| it.is_ascii_alphanumeric())
        };
        let pin = text.split_once('=').and_then(|(operator, site)| {
            let operator = Some(operator.trim()).filter(|it| is_word(it))?.to_ascii_lowercase();
            Some(Self { operator, site: site_name(site.trim())? })
        });
        pin.ok_or_else(|| {
            let shown: String = text.chars().take(100).flat_map(char::escape_debug).collect();
            let help = "write OPERATOR=SITE, as in `3=north` or `filter=server`";
            CutError::new(format!("`{shown}` is no pin"), help)
        })
    }
}

impl fmt::Display for Pin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.operator, self.site)
    }
}

impl Pin {
    pub(crate) fn scope(&self) -> Scope {
        match &*self.operator {
            "all" => Scope::All,
            word if word.bytes().all(|it| it.is_ascii_digit()) => Scope::One,
            _ => Scope::Kind,
        }
    }

    /// The nodes of the plan that it names. There is at least one.
    pub(crate) fn nodes(&self, plan: &Plan) -> Result<Vec<usize>, CutError> {
        if self.scope() == Scope::All {
            return Ok((0..plan.nodes.len()).collect());
        }
        let (all, number) = (0..plan.nodes.len(), self.operator.parse().ok());
        let kinds: Vec<_> = all.clone().map(|index| Kind::of(plan, index).name()).collect();
        let is_named = |&index: &usize| number == Some(index + 1) || kinds[index] == self.operator;
        let nodes: Vec<_> = all.filter(is_named).collect();
        if !nodes.is_empty() {
            return Ok(nodes);
        }
        let is_first = |&(index, kind): &(usize, &String)| !kinds[..index].contains(kind);
        let known: Vec<_> = kinds.iter().enumerate().filter(is_first).map(|it| &**it.1).collect();
        Err(CutError::new(
            format!("cannot pin `{self}`: the query has no operator `{}`", self.operator),
            format!(
                "give a number that `explain` shows, from 1 to {}, or one of all, {}",
                kinds.len(),
                known.join(", ")
            ),
        ))
    }
}
