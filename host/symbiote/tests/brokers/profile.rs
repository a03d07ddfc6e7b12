//! A service's profile of a query that reads a topic.

use std::sync::Arc;

use symbiote_service::ProfileRequest;

use crate::cluster::Cluster;

#[test]
fn a_topic_is_sampled_from_its_oldest_rows_and_no_offset_is_committed() {
    let (cluster, folder) = (Cluster::new(2), tempfile::tempdir().unwrap());
    // Each partition is in order but for its slack, and they are an hour apart.
    for (partition, hour) in [(0, 9), (1, 8)] {
        cluster.send(partition, &[1, 0, 2].map(|it| format!("2024-03-01 0{hour}:00:0{it}")));
    }
    let topic = cluster.topic(", 'startup' = 'latest', 'group' = 'g', 'slack' = '1'");
    let sql = format!(
        "CREATE TABLE t (at TIMESTAMP, WATERMARK FOR at AS at) WITH ({topic}, 'format' = 'csv');
         SELECT COUNT(*) FROM TUMBLE(TABLE t, DESCRIPTOR(at), INTERVAL '1' SECOND)
         GROUP BY window_start, window_end"
    );
    let builder = symbiote::Service::builder(folder.path());
    let service = builder.allow_broker(cluster.mock.bootstrap_servers()).open().unwrap();
    let request = ProfileRequest { sql: Some(sql), ..ProfileRequest::default() };
    let found = service.into_core().profile(&request, &|_, _| panic!("no node"), &Arc::default());
    let found = found.unwrap();
    assert_eq!((found.samples[0].rows, found.samples[0].is_whole), (6, true));
    assert_eq!(found.profile["rows_out"], 6, "{:?}", found.warnings);
    assert!(!cluster.has_commits());
}
