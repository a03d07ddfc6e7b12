//! The graph of a query that runs on one site, in software.

use crate::*;

fn kinds(graph: &Graph) -> Vec<&str> {
    graph.operators.iter().map(|it| &*it.kind).collect()
}

fn uncounted(mut graph: Graph) -> Graph {
    graph.operators.iter_mut().for_each(|it| it.counts = None);
    Graph { bottleneck: None, ..graph }
}

fn rows(graph: &Graph) -> Vec<[u64; 2]> {
    graph
        .operators
        .iter()
        .map(|it| it.counts.map(|it| [it.rows_in, it.rows_out]).unwrap())
        .collect()
}

#[test]
fn a_graph_is_as_explained_and_has_counts_for_as_long_as_its_service_is_open() {
    let folder = tempfile::tempdir().unwrap();
    let service = open(&folder);
    let sums = SUMS.replace("GROUP BY", "WHERE speed > 1 GROUP BY");
    let pins = [("filter".into(), "server".into())].into();
    let submission = Submission { pins, ..named("sums", &format!("{CARS} {sums}")) };
    let Explanation { graph: explained, plan, .. } = service.explain(&submission).unwrap();
    assert_eq!(kinds(&explained), ["scan", "watermark", "filter", "aggregate", "map", "result"]);
    let pins: Vec<_> = explained.operators.iter().map(|it| it.pin).collect();
    assert_eq!(pins, [None, None, Some(3), Some(4), Some(5), None]);
    for (before, operator) in explained.operators.iter().zip(&explained.operators[1..]) {
        assert!(plan.contains(&before.text) && operator.inputs == [&*before.id], "{operator:?}");
    }
    assert_eq!(explained.operators[2].reasons[1], "It is on the host: its device has no fabric.");

    service.submit(&submission).unwrap();
    push(&service, [(1, 1), (1, 2), (0, 9), (1, 3), (2, 4)]);
    until(&service, "sums", |it| it.rows_out == 1);
    service.stop("sums").unwrap();
    let stopped = service.query("sums").unwrap().graph;
    assert_eq!(rows(&stopped), [[5, 5], [5, 4], [4, 3], [3, 1], [1, 1], [1, 1]]);
    let counts = |graph: &Graph, operator: usize| graph.operators[operator].counts.unwrap();
    let busy: f64 = (0..6).map(|it| counts(&stopped, it).busy_seconds.unwrap()).sum();
    assert!(counts(&stopped, 5).busy_seconds > Some(0.0) && busy <= counts(&stopped, 0).seconds);
    assert_eq!(uncounted(stopped.clone()), explained);

    push(&service, [(2, 5), (2, 6)]);
    let later = service.query("sums").unwrap().graph;
    assert_eq!(counts(&later, 0), Counts { queued_rows: Some(2), ..counts(&stopped, 0) });
    service.close().unwrap();

    let service = open(&folder);
    let QueryDetails { graph, pins, .. } = service.query("sums").unwrap();
    assert_eq!((graph, pins), (explained, submission.pins));
    service.start("sums", &Restart::default()).unwrap();
    let graph = until(&service, "sums", |it| it.sources[0].rows == 7).graph;
    assert_eq!(rows(&graph)[..4], [[2, 2], [2, 2], [2, 2], [2, 0]]);
}

#[test]
fn pins_keep_their_numbers_when_a_scan_takes_over_its_sort() {
    let folder = tempfile::tempdir().unwrap();
    let service = open(&folder);
    let pin_of_aggregate = |options: &str| {
        let sql = CARS.replace("'stream'", &format!("'stream', {options}")) + SUMS;
        let graph = service.explain(&named("q", &sql)).unwrap().graph;
        let aggregate = graph.operators.iter().find(|it| it.kind == "aggregate").unwrap();
        (kinds(&graph).contains(&"slack"), aggregate.pin)
    };
    assert_eq!(pin_of_aggregate("'slack' = '4'"), (true, Some(4)));
    assert_eq!(pin_of_aggregate("'slack' = '4', 'timeout' = '1 s'"), (false, Some(4)));
}

#[test]
fn each_insert_has_its_own_write_and_there_is_no_result() {
    let folder = tempfile::tempdir().unwrap();
    let config = Config { allowed_folders: vec![folder.path().into()], ..config(&folder) };
    let service = Service::open(config).unwrap();
    let insert = |name: &str, least: u32| {
        let path = folder.path().join(format!("{name}.csv"));
        format!(
            "CREATE TABLE {name} (speed INT) WITH ('path' = '{}');
             INSERT INTO {name} SELECT speed FROM cars WHERE speed >= {least};",
            path.display()
        )
    };
    service.submit(&named("q", &format!("{CARS}{}{}", insert("a", 2), insert("b", 3)))).unwrap();
    push(&service, [(0, 1), (0, 2), (0, 3)]);
    let graph = until(&service, "q", |it| it.sources[0].rows == 3).graph;
    let writes = graph.operators.iter().filter(|it| it.kind == "write");
    assert_eq!(writes.map(|it| it.counts.unwrap().rows_in).collect::<Vec<_>>(), [2, 1]);
    assert!(!kinds(&graph).contains(&"result"));
}

#[test]
fn a_graph_has_no_credentials() {
    let folder = tempfile::tempdir().unwrap();
    let camera = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = camera.local_addr().unwrap().to_string();
    let config = Config { allowed_cameras: vec![address.clone()], ..config(&folder) };
    let sql = format!(
        "CREATE TABLE v WITH ('connector' = 'video', 'path' = 'rtsp://ali:sesame@{address}/sesame');
         SELECT id FROM v"
    );
    let graph = Service::open(config).unwrap().explain(&named("q", &sql)).unwrap().graph;
    let json = serde_json::to_string(&graph).unwrap();
    assert!(json.contains(&address) && !json.contains("sesame"), "{json}");
}
