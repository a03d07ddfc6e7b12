//! What runs where and why, and what each link carries and saves.

mod model;
mod text;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use symbiote_model::plan::{Node, Op, Plan};
use symbiote_model::{Location, SERVER};
use symbiote_offload::{describe, describe_bounds};

use crate::cut::Note;
use crate::kind::Kind;
use crate::{Cut, Fragment, Link};
use model::Model;

/// What is known of how fast rows come. The model assumes the rest.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rates {
    /// By the name of the table, in any case.
    pub tables: BTreeMap<String, SourceRate>,
}

/// What has been measured of one table.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SourceRate {
    /// The rows that it gives.
    pub rows_per_second: Option<f64>,
    /// What sending the source itself would take: for a camera, its video.
    pub bytes_per_second: Option<f64>,
}

/// A cut, for people and for programs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Explanation {
    /// The nodes by name, and then the server.
    pub sites: Vec<SiteExplanation>,
    /// The links, by id.
    pub links: Vec<LinkExplanation>,
    /// What the modelled figures rest on.
    pub assumptions: Vec<String>,
}

/// One site's part.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SiteExplanation {
    /// The name of a node, or `server`.
    pub site: String,
    /// Each comes after those that it reads.
    pub operators: Vec<OperatorExplanation>,
    /// The bounds in time that it keeps, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bounds: Option<String>,
    /// How the site's device runs them, if whoever knows that device has filled it in.
    pub placement: Option<String>,
}

/// One operator of a fragment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OperatorExplanation {
    /// What a pin calls it, whatever the other pins. The parts of one operator share it, and those
    /// that only serve a link have none.
    pub number: Option<usize>,
    /// As a pin names it, or `send` or `receive`.
    pub kind: String,
    /// What it does.
    pub text: String,
    /// Why it runs on this site. It is empty where that goes without saying.
    pub reason: String,
}

/// One link. Its rates are modelled.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LinkExplanation {
    /// Its number.
    pub id: usize,
    /// The site that sends.
    pub from: String,
    /// The site that receives.
    pub to: String,
    /// The name and the type of each column that crosses.
    pub columns: Vec<String>,
    /// The bytes of a row's values.
    pub bytes_per_row: u64,
    /// The rows that cross.
    pub rows_per_second: f64,
    /// Their bytes, and those of the watermarks.
    pub bytes_per_second: f64,
    /// What would cross if no work were done before the link, as in "the video of `north`".
    pub source: String,
    /// The bytes of that.
    pub source_bytes_per_second: f64,
    /// The difference. It is negative if the link carries more.
    pub saved_bytes_per_second: f64,
}

/// Explains each node of a plan that is not cut, in order.
pub fn explain_uncut(plan: &Plan) -> Vec<OperatorExplanation> {
    let explain = |(index, node)| OperatorExplanation {
        number: Some(index + 1),
        kind: Kind::of(plan, index).name(),
        text: describe(node),
        reason: "all the query's tables are here, and no pin sends work elsewhere".into(),
    };
    plan.nodes.iter().enumerate().map(explain).collect()
}

impl Cut {
    /// Explains it. It opens no table, and asks no site.
    pub fn explain(&self, rates: &Rates) -> Explanation {
        let (server, nodes): (Vec<_>, Vec<_>) =
            self.fragments.iter().partition(|it| it.site == SERVER);
        let sites = nodes.into_iter().chain(server).map(|it| self.explain_site(it)).collect();
        let mut model = Model::new(self, rates);
        let links = self.links.iter().map(|link| model.explain(link)).collect();
        Explanation { sites, links, assumptions: model.assumptions() }
    }

    /// Explains each node of a fragment's plan, in order.
    pub fn explain_operators(&self, fragment: &Fragment) -> Vec<OperatorExplanation> {
        let explain = |(node, note): (&Node, &Note)| OperatorExplanation {
            number: note.origin.map(|index| index + 1),
            kind: note.kind.name(),
            text: match (self.link_of(node), note.kind) {
                (Some(Link { id, to, .. }), Kind::Send) => format!("send to {to} on link {id}"),
                (Some(Link { id, from, .. }), _) => format!("receive from {from} on link {id}"),
                (None, _) => describe(node),
            },
            reason: note.reason.as_ref().map(ToString::to_string).unwrap_or_default(),
        };
        fragment.plan.nodes.iter().zip(&fragment.notes).map(explain).collect()
    }

    fn explain_site(&self, fragment: &Fragment) -> SiteExplanation {
        let operators = self.explain_operators(fragment).into_iter().zip(&fragment.notes);
        // A link's watermarks come with its rows.
        let operators =
            operators.filter(|(_, it)| it.origin.is_some() || it.kind != Kind::Watermark);
        let operators = operators.map(|(operator, _)| operator).collect();
        let bounds = describe_bounds(fragment.plan.timing);
        SiteExplanation { site: fragment.site.clone(), operators, bounds, placement: None }
    }

    /// The link of which a node is an end.
    fn link_of(&self, node: &Node) -> Option<&Link> {
        let (Op::Scan(table) | Op::Write(table)) = &node.op else { return None };
        let Location::Link(id) = table.location else { return None };
        self.links.get(id - 1)
    }
}
