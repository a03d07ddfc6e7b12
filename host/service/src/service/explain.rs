//! Tells what a script would do, here and on each of its nodes.

use std::collections::BTreeMap;
use std::mem::take;

use symbiote_fragment::Cut;

use super::{Catalog, Core, Service};
use crate::graph::{Setting, Site, heed_camera};
use crate::node::{self, Answer, Order, node_of};
use crate::query::describe;
use crate::script::Script;
use crate::{
    ColumnStatus, Error, ErrorKind, Explanation, Graph, Operator, Result, Submission, name,
};

impl Service {
    /// What a script would do. It changes nothing.
    pub fn explain(&self, submission: &Submission) -> Result<Explanation> {
        let (core, catalog) = (&self.0, self.0.open_catalog()?);
        let (script, mut explanation) = core.explain_here(submission, None, &catalog)?;
        let Some(cut) = script.cut() else { return Ok(explanation) };
        let (mut fragments, links) = describe(cut, &BTreeMap::new(), core.network());
        let (mut answers, mut sites) = (core.inquire(submission, &script, cut)?, Vec::new());
        for fragment in &mut fragments {
            let placed = match &fragment.node {
                Some(node) => answers.remove(node).unwrap_or_else(|| {
                    let plan = "the node does not answer, so its device's share is not known\n";
                    (plan.into(), Vec::new())
                }),
                None => {
                    fragment.device.clone_from(&explanation.device);
                    (take(&mut explanation.plan), take(&mut explanation.graph.operators))
                }
            };
            fragment.plan = placed.0;
            sites.push(Site::of_fragment(cut, fragment, placed.1));
        }
        let plan = node::planned(cut, &fragments, &core.network().registry);
        Ok(Explanation { plan, graph: Graph::of(sites, &[]), fragments, links, ..explanation })
    }

    /// Where this node would run each operator of a fragment.
    pub(super) fn explain_fragment(&self, order: &Order) -> Answer {
        let explained = self.0.explain_here(&order.submission(), Some(order), &self.0.catalog());
        let (plan, operators) = match explained {
            Ok((_, Explanation { plan, graph, .. })) => (Ok(plan), graph.operators),
            Err(error) => (Err(error.message), Vec::new()),
        };
        Answer { query_id: order.query_id.clone(), plan, operators }
    }
}

impl Core {
    fn explain_here(
        &self,
        submission: &Submission,
        order: Option<&Order>,
        catalog: &Catalog,
    ) -> Result<(Script, Explanation)> {
        let script = self.review(submission, order, catalog)?.query_to("explain")?;
        let (name, device) = self.devices.choose(submission.device.as_deref(), catalog)?;
        let offload = submission.offload.unwrap_or(device.usual_offload());
        let plan = script.cleared(&self.policy)?.map(|plan| device.explain(&plan, offload));
        let (placement, plan) = plan.unzip();
        let setting = Setting::new(&script, (name, &**device), offload);
        let mut operators = placement.map(|it| setting.lay_out(&it).operators).unwrap_or_default();
        heed_camera(&mut operators, &script, self.premises.camera.as_deref());
        let explanation = Explanation {
            device: name.clone(),
            columns: ColumnStatus::all(script.schema()),
            plan: plan.unwrap_or_default(),
            graph: Graph { operators, bottleneck: None },
            fragments: Vec::new(),
            links: Vec::new(),
        };
        Ok((script, explanation))
    }

    /// Asks each node that is heard for its placement. It fails if one would refuse its fragment.
    fn inquire(
        &self,
        submission: &Submission,
        script: &Script,
        cut: &Cut,
    ) -> Result<BTreeMap<String, (String, Vec<Operator>)>> {
        let id = name::random()?;
        let order = |node: &str| Order {
            query_id: id.clone(),
            sql: script.shipped_to(node),
            pins: submission.pins.clone(),
            fingerprint: cut.fingerprint(),
            offload: submission.offload,
            ..Order::default()
        };
        let nodes = cut.fragments.iter().filter_map(|fragment| node_of(&fragment.site));
        let live = nodes.filter(|node| self.network().peer(node).is_some_and(|it| !it.is_silent));
        let orders = live.map(|node| (node.to_owned(), order(node))).collect();
        let answers = self.inquiries.ask(&id, orders, self.node_patience());
        let plan = |(node, answer): (String, Answer)| match answer.plan {
            Ok(plan) => Ok((node, (plan, answer.operators))),
            Err(why) => Err(Error::new(ErrorKind::BadQuery, format!("on node `{node}`: {why}"))),
        };
        answers.into_iter().map(plan).collect()
    }
}
