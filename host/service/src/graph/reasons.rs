//! Why each operator is where it is, in sentences.

use symbiote_fragment::OperatorExplanation;
use symbiote_offload::{Part, Role};
use symbiote_video::Vision;

use super::{Operator, Place};
use crate::Offload;
use crate::camera::NodeCamera;
use crate::node::is_camera;
use crate::script::Script;

const VISION_ON_CORE: &str =
    "The fabric's vision core finds the regions in its frames, as vision gets the device first.";

/// How a site's device stands.
#[derive(Clone)]
pub enum Fabric {
    Known {
        offload: Offload,
        has_vision_core: bool,
    },
    /// The query has left it, for this cause.
    Failed(String),
    /// Its site has not told.
    Unknown,
}

impl Fabric {
    /// Why it has an operator.
    pub fn takes(&self) -> String {
        match self {
            Self::Known { offload: Offload::Cost, .. } => {
                "It is on the fabric: it fits, and the cost model has not kept it in software."
            }
            _ => "It is on the fabric: it fits, and all that fits is offloaded.",
        }
        .into()
    }

    /// Where a stage that is no superbox runs, and why. `refusal` is the placer's own word.
    pub fn leaves(&self, kind: &str, refusal: Option<&str>) -> (Place, String) {
        let why = match (kind, self) {
            ("scan" | "receive", _) => "only the host reads tables and links",
            ("write" | "send", _) => "only the host writes to tables and links",
            ("watermark" | "shift", _) => "the host keeps event time",
            (_, Self::Failed(cause)) => &format!("the query has left its device ({cause})"),
            (_, Self::Unknown) => {
                let why = "It is shown on the host, as its site has not told how it is placed.";
                return (Place::Host, why.into());
            }
            ("vision", Self::Known { has_vision_core: true, .. }) => {
                return (Place::Fabric, VISION_ON_CORE.into());
            }
            ("vision", _) => "its device has no vision core",
            _ => refusal.unwrap_or("its device has no fabric"),
        };
        (Place::Host, format!("It is on the host: {why}."))
    }
}

/// Why an operator of the plan is on its site. The cut leaves out what goes without saying.
pub fn of_site(OperatorExplanation { number, kind, reason, .. }: &OperatorExplanation) -> String {
    let why = match (&**kind, number) {
        _ if !reason.is_empty() => reason,
        ("send", _) => "its rows are here, and the operator that reads them is not",
        ("receive", _) => "the operator that reads its rows is here",
        ("watermark", None) => "it takes the watermarks of a link that ends here",
        (_, None) => "it finishes the columns of the operator before it",
        (_, Some(_)) => "it is a part of reading its table, which is here",
    };
    format!("It is on this site: {why}.")
}

pub fn of_superbox_end(role: Role) -> Vec<String> {
    let why = match role {
        Role::Merge => "It is on the host, which has the rows from which it builds the results.",
        _ => "It is on the host, which keeps the rows and ships only the columns that cores need.",
    };
    vec!["It is on this site: the cores of its superbox are here.".into(), why.into()]
}

pub fn of_result() -> Vec<String> {
    let site = "It is on this site: results are kept where the query was submitted.";
    vec![site.into(), "It is on the host, which writes them to disk for subscribers.".into()]
}

/// What else there is to say of a piece of a superbox.
pub fn notes(part: &Part) -> Vec<String> {
    let mut notes = part.notes.clone();
    notes.extend(part.room.iter().map(|room| format!("room for {room}")));
    if matches!(part.role, Role::Core { counts_both_legs: true, .. }) {
        notes.push("both inputs pass through one core, whose counts are of both together".into());
    }
    if matches!(part.role, Role::Core { follows_join: true, .. }) {
        notes.push("pairs that fail what the join's lanes cannot test are dropped here".into());
    }
    notes
}

/// A node's camera is watched once for all queries, so no query's own device says by what.
pub fn heed_camera(operators: &mut [Operator], script: &Script, camera: Option<&NodeCamera>) {
    let videos = script.inputs().filter(|table| table.location.video().is_some());
    let visions = operators.iter_mut().filter(|it| it.kind == "vision").zip(videos);
    for (operator, _) in visions.filter(|(_, table)| is_camera(table)) {
        let detector = camera.map(|camera| camera.status().detector).unwrap_or_default();
        let (place, why) = match &*detector {
            "" => continue,
            name if name == Vision::TWIN.name => {
                (Place::Host, "It is on the host: the node's camera has no vision core that works.")
            }
            _ => (Place::Fabric, VISION_ON_CORE),
        };
        operator.place = place;
        operator.reasons.truncate(1);
        operator.reasons.push(why.into());
    }
}
