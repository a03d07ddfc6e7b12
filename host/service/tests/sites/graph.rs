//! The graph of a query that is cut over nodes.

use super::*;

const BOTH: [&str; 2] = ["north", "south"];

fn find<'a>(graph: &'a Graph, node: Option<&str>, kind: &str) -> &'a Operator {
    let mut all = graph.operators.iter();
    all.find(|it| it.node.as_deref() == node && it.kind == kind).expect(kind)
}

fn ids(graph: &Graph) -> Vec<(&String, &Vec<String>)> {
    graph.operators.iter().map(|it| (&it.id, &it.inputs)).collect()
}

#[test]
fn a_pin_from_the_graph_moves_its_operator_and_every_site_has_live_counts() {
    let cluster = Cluster::new(&BOTH);
    let server = cluster.server();
    let sql = stream("north")
        + &stream("south")
        + "SELECT * FROM north WHERE speed > 50 UNION ALL SELECT * FROM south WHERE speed > 90";
    let free = server.explain(&named(&sql)).unwrap().graph;
    let filter = find(&free, Some("north"), "filter");
    assert_eq!(filter.reasons[0], "It is on this site: its rows are here.");

    let pins = [(filter.pin.unwrap().to_string(), "server".into())].into();
    let pinned = Submission { pins, ..named(&sql) };
    let explained = server.explain(&pinned).unwrap().graph;
    let moved = find(&explained, None, "filter");
    assert_eq!((moved.pin, &moved.text), (filter.pin, &filter.text));
    assert_eq!(moved.reasons[0], "It is on this site: it is pinned here.");
    for node in BOTH {
        let send = find(&explained, Some(node), "send");
        let receive = explained.operators.iter().find(|it| it.inputs == [&*send.id]).unwrap();
        assert_eq!((&*receive.kind, receive.link, &receive.node), ("receive", send.link, &None));
    }
    assert_eq!(explained.operators.last().unwrap().kind, "result");

    server.submit(&pinned).unwrap();
    BOTH.iter().for_each(|node| push(&cluster.site(node), node, 0..101));
    let ends =
        [(Some("north"), "send"), (Some("south"), "filter"), (None, "filter"), (None, "result")];
    let rows = |it: &QueryDetails| {
        ends.map(|(node, kind)| {
            find(&it.graph, node, kind).counts.map(|it| [it.rows_in, it.rows_out])
        })
    };
    let expected = [[101, 101], [101, 10], [101, 50], [60, 60]].map(Some);
    let details = eventually(|| server.query("q").unwrap(), |it| rows(it) == expected);
    assert_eq!((ids(&details.graph), &details.pins), (ids(&explained), &pinned.pins));
    assert_eq!(find(&details.graph, Some("north"), "send").counts.unwrap().queued_rows, Some(0));

    // The operators travel once, and the server keeps them.
    let report = || serde_json::to_string(&cluster.site("north").report().unwrap()).unwrap();
    eventually(report, |report| report.contains("tallies") && !report.contains("reasons"));
    assert_eq!(server.query("q").unwrap().graph.operators.len(), explained.operators.len());
}

#[test]
fn a_node_that_is_not_heard_has_its_operators_and_says_that_their_place_is_not_known() {
    let cluster = Cluster::with(&["north"], |it| it.silence = Duration::from_millis(300));
    let server = cluster.server();
    cluster.cut("north");
    eventually(|| server.node("north").unwrap().state, |it| *it == NodeState::Silent);
    let submission = named(&(stream("north") + "SELECT * FROM north WHERE speed > 50"));
    let explained = server.explain(&submission).unwrap().graph;
    server.submit(&submission).unwrap();
    for graph in [explained, server.query("q").unwrap().graph] {
        let filter = find(&graph, Some("north"), "filter");
        assert!(
            filter.counts.is_none() && filter.reasons[1].contains("has not told"),
            "{filter:?}"
        );
    }
}

#[test]
fn a_result_that_comes_straight_from_a_link_has_its_time() {
    let cluster = Cluster::new(&["north"]);
    cluster.server().submit(&named(&(stream("north") + "SELECT * FROM north"))).unwrap();
    push(&cluster.site("north"), "north", 0..100);
    let graph = until(&cluster.server(), |it| it.rows_out == 100).graph;
    let result = find(&graph, None, "result");
    assert!(result.inputs == ["receive-1"] && result.counts.unwrap().busy_seconds > Some(0.0));
}
