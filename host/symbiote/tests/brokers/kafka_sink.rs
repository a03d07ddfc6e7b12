//! Writing Kafka.

use std::collections::{BTreeMap, BTreeSet};

use symbiote_brokers::rdkafka::Message;
use symbiote_brokers::rdkafka::message::OwnedMessage;
use symbiote_brokers::rdkafka::types::{RDKafkaApiKey, RDKafkaRespErr};

use crate::cluster::Cluster;
use crate::{Folder, OFTEN, messages};

fn payloads(messages: &[OwnedMessage]) -> impl Iterator<Item = &str> {
    messages.iter().map(|message| message.payload_view().unwrap().unwrap())
}

#[test]
fn more_rows_than_a_sink_holds_arrive_in_order_though_the_broker_falters() {
    let cluster = Cluster::new(1);
    let falters = [RDKafkaRespErr::RD_KAFKA_RESP_ERR_NOT_ENOUGH_REPLICAS; 2];
    cluster.mock.request_errors(RDKafkaApiKey::Produce, &falters);
    Folder::writing(&cluster.topic(""), 40_000, false).run("").ends_with(0);
    let read = cluster.read_until(|read| read.len() >= 40_000);
    assert!(payloads(&read).eq(messages(0..40_000)));
}

#[test]
fn rows_of_one_key_share_a_partition() {
    let cluster = Cluster::new(4);
    let folder = Folder::new(&format!(
        "CREATE TABLE f (n INT) WITH ('path' = 'in.jsonl');
         CREATE TABLE t (n INT, lane STRING) WITH ({});
         INSERT INTO t SELECT n, 'lane ' || CAST(n % 10 AS STRING) FROM f",
        cluster.topic(", 'key' = 'lane', 'format' = 'csv'")
    ));
    folder.write("in.jsonl", &messages(0..100).join("\n"));
    folder.run("").ends_with(0);
    let read = cluster.read_until(|read| read.len() >= 100);
    let mut partitions = BTreeMap::new();
    for (message, payload) in read.iter().zip(payloads(&read)) {
        let key: &str = message.key_view().unwrap().unwrap();
        assert_eq!(payload.split_once(',').unwrap().1, key);
        assert_eq!(*partitions.entry(key).or_insert(message.partition()), message.partition());
    }
    assert!(partitions.len() == 10 && BTreeSet::from_iter(partitions.values()).len() > 1);
}

#[test]
fn every_row_arrives_across_a_kill_during_an_outage() {
    let cluster = Cluster::new(2);
    let folder = Folder::new(&format!(
        "CREATE TABLE f (n INT) WITH ('path' = 'in.jsonl', 'follow' = 'true');
         CREATE TABLE t (n INT) WITH ({});
         INSERT INTO t SELECT n FROM f; SELECT n FROM f",
        cluster.topic("")
    ));
    folder.write("in.jsonl", "");
    folder.append(0..1000);
    let mut run = folder.run(OFTEN);
    cluster.read_until(|read| read.len() >= 1000);
    cluster.stop();
    // The sink takes these and cannot deliver them, so no checkpoint may pass them.
    folder.append(1000..1100);
    run.numbers(1001);
    std::thread::sleep(std::time::Duration::from_millis(200));
    drop(run);
    let run = folder.run(OFTEN);
    cluster.start();
    let all = messages(0..1100);
    let all = BTreeSet::from_iter(all.iter().map(String::as_str));
    cluster.read_until(|read| BTreeSet::from_iter(payloads(read)) == all);
    run.stop();
}

#[test]
fn a_dead_broker_fails_the_query_after_the_delivery_timeout() {
    let cluster = Cluster::new(1);
    cluster.stop();
    let folder = Folder::writing(&cluster.topic(", 'delivery-timeout' = '300 ms'"), 10, true);
    folder.run("").fails("has not acknowledged a message in 300 ms");
}

#[test]
fn a_refused_topic_fails_the_query() {
    let cluster = Cluster::new(1);
    let refusal = [RDKafkaRespErr::RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED];
    cluster.mock.request_errors(RDKafkaApiKey::Produce, &refusal);
    Folder::writing(&cluster.topic(""), 10, false).run("").fails("refuses the topic");
}
