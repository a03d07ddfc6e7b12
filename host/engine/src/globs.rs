//! What a glob changes in a plan. The planner cannot know of one, for it looks at no file.

use symbiote_connect::Glob;
use symbiote_model::plan::{Op, Plan};
use symbiote_model::{Location, Reading, Table};

use crate::scan::slack::Slack;

/// The plan to place and run, or why there is none for the files that are there now.
///
/// A glob's `'slack'` is for each file, so its scan sees to that and the plan's own sort goes. So
/// it does for a source whose inlet has the slack.
pub fn fit_to_globs(plan: &Plan) -> Result<Plan, String> {
    let mut needless_sorts = Vec::new();
    // For each node, the glob that gives its rows in no one order.
    let mut globs: Vec<Option<(&Table, Glob)>> = Vec::new();
    for (index, node) in plan.nodes.iter().enumerate() {
        let input = node.inputs.first().map(|input| input.node);
        let glob = match &node.op {
            Op::Scan(table) if table.reading.is_sorted => None,
            Op::Scan(table) => Glob::of(&table.location).map(|glob| (&**table, glob)),
            _ => input.and_then(|input| globs[input].clone()),
        };
        if let Some((table, _)) = glob.as_ref().filter(|(table, _)| table.reading.follows) {
            return Err(format!(
                "cannot follow `{}`, whose path is a glob or a folder\n  \
                 help: name one file, or remove 'follow'",
                table.name
            ));
        }
        globs.push(glob.clone());
        if let (Op::BoundedSort(_), Some(input)) = (&node.op, input)
            && matches!(&plan.nodes[input].op, Op::Scan(table) if slack_of_inlet(table).is_some())
        {
            needless_sorts.push(index);
            continue;
        }
        if let (Op::BoundedSort(_), Some(input), Some((table, glob))) = (&node.op, input, glob) {
            if table.reading.slack > 0 && matches!(plan.nodes[input].op, Op::Scan(_)) {
                needless_sorts.push(index);
                continue;
            }
            if let Ok(files @ 2..) = glob.files().map(|files| files.len()) {
                return Err(format!(
                    "the input of BSORT has no one order: `{}` is {files} files\n  \
                     help: set 'sort' = 'true' on the table, or name one file; to mend each \
                     file's order, use 'slack' instead of BSORT",
                    table.name
                ));
            }
        }
    }
    Ok(bypassing(plan, |index| needless_sorts.contains(&index)))
}

/// A plan without some nodes, whose readers read their inputs instead.
pub fn bypassing(plan: &Plan, is_needless: impl Fn(usize) -> bool) -> Plan {
    // For each node, its place in the fitted plan.
    let (mut fitted, mut places) = (Plan { nodes: Vec::new(), timing: plan.timing }, Vec::new());
    for (index, node) in plan.nodes.iter().enumerate() {
        if is_needless(index) {
            places.push(places[node.inputs[0].node]);
            continue;
        }
        let mut node = node.clone();
        node.inputs.iter_mut().for_each(|input| input.node = places[input.node]);
        places.push(fitted.nodes.len());
        fitted.nodes.push(node);
    }
    fitted
}

/// The `'slack'` of one partition, if the plan's sort would not do: that would mix a topic's
/// partitions, and would hold its rows through a timeout.
pub fn slack_of_inlet(table: &Table) -> Option<Slack> {
    let Reading { slack, timeout, .. } = table.reading;
    let is_special = matches!(table.location, Location::Topic(_)) || timeout.is_some();
    if slack == 0 || !is_special || Glob::of(&table.location).is_some() {
        return None;
    }
    Some(Slack::new(&table.scan_schema(), table.time_column()?, slack))
}
