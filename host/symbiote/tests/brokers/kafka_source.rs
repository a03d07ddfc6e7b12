//! Reading Kafka.

use std::time::Duration;

use symbiote_brokers::rdkafka::types::RDKafkaRespErr;
use symbiote_model::Stored;

use crate::cluster::Cluster;
use crate::embedded::{Unexpected, source};
use crate::{Folder, OFTEN, SELDOM, comes, messages, numbers};

/// Counts the rows of each minute.
pub fn counting(topic: &str) -> Folder {
    Folder::new(&format!(
        "CREATE TABLE t (at TIMESTAMP, WATERMARK FOR at AS at) WITH ({topic}, 'format' = 'csv');
         SELECT COUNT(*) AS n FROM TUMBLE(TABLE t, DESCRIPTOR(at), INTERVAL '1' MINUTE)
         GROUP BY window_start, window_end"
    ))
}

pub fn times(seconds: impl IntoIterator<Item = u32>) -> Vec<String> {
    let time = |s| format!("2024-03-01 {:02}:{:02}:{:02}", s / 3600, s / 60 % 60, s % 60);
    seconds.into_iter().map(time).collect()
}

#[test]
fn every_partition_is_read_in_every_compression() {
    let cluster = Cluster::new(5);
    for (partition, codec) in (0..).zip(["none", "gzip", "snappy", "lz4", "zstd"]) {
        cluster.send_compressed(
            codec,
            partition as i32,
            &messages(partition * 500..(partition + 1) * 500),
        );
    }
    let folder = Folder::reading(&cluster.topic(""));
    assert_eq!(folder.run("").numbers(2500), Vec::from_iter(0..2500));
}

#[test]
fn a_malformed_message_is_skipped_or_stops_every_run_at_its_offset() {
    let cluster = Cluster::new(2);
    cluster.send(1, &["{\"n\":1}", "", "{\"n\":\"two\"}", "{\"n\":3}\n{\"n\":4}"]);
    let folder = Folder::reading(&cluster.topic(""));
    let mut run = folder.run("--rejects rejects.jsonl");
    assert_eq!(run.numbers(3), [1, 3, 4]);
    run.until("rejects.jsonl", |text| text.contains("/t[1]") && text.contains("two"));

    let folder = Folder::reading(&cluster.topic(", 'on-error' = 'fail'"));
    for _ in 0..2 {
        folder.run(OFTEN).fails("/t[1]:2: column `n` is INT");
    }
}

#[test]
fn no_row_is_late_because_partitions_interleave() {
    let cluster = Cluster::new(3);
    let folder = counting(&cluster.topic(""));
    let mut run = folder.run("--batch-rows 97");
    // Each partition has all of its hour before the next has anything.
    for partition in 0..3 {
        cluster.send(partition, &times((0..3600).chain([7200])));
    }
    assert_eq!(run.numbers(60), [180; 60]);
    assert_eq!(folder.read("stderr"), "");
}

#[test]
fn a_silent_partition_holds_the_watermark_until_its_timeout() {
    let cluster = Cluster::new(2);
    cluster.send(0, &times([1, 2, 61]));
    let patient = counting(&cluster.topic(", 'group' = 'g'"));
    let mut waiting = patient.run(OFTEN);
    cluster.await_commit(&[3, 0]);

    let hasty = counting(&cluster.topic(", 'timeout' = '200 ms'"));
    assert!(hasty.run("").numbers(1).contains(&2));
    assert_eq!(numbers(&patient.read("stdout")), [0; 0]);
    cluster.send(1, &times([3, 62]));
    assert_eq!(waiting.numbers(1), [3]);
}

#[test]
fn a_burst_that_ends_a_silence_of_every_partition_has_no_late_row() {
    let cluster = Cluster::new(3);
    cluster.send(0, &times([1]));
    let folder = counting(&cluster.topic(", 'timeout' = '2 s'"));
    let mut run = folder.run("--batch-rows 97");
    assert_eq!(run.numbers(1), [1]);
    run.hold(|| (0..3).for_each(|partition| cluster.send(partition, &times(60..660))));
    assert_eq!(run.numbers(11), [vec![1], vec![180; 10]].concat());
    assert_eq!(folder.read("stderr"), "");
}

#[test]
fn an_address_with_no_broker_is_told_with_its_cause() {
    let cluster = Cluster::new(1);
    cluster.stop();
    Folder::reading(&cluster.topic("")).run("").warns("Connection refused", 1);
}

#[test]
fn a_broker_that_hangs_is_told_as_an_outage() {
    let cluster = Cluster::new(1);
    cluster.send(0, &messages(0..1));
    let folder = Folder::reading(&cluster.topic(""));
    let mut run = folder.run("");
    run.numbers(1);
    cluster.mock.broker_round_trip_time(1, Duration::from_secs(600)).unwrap();
    run.warns("will keep trying", 1);
}

#[test]
fn an_outage_is_told_once_and_loses_nothing() {
    let cluster = Cluster::new(2);
    cluster.send(0, &messages(0..10));
    cluster.stop();
    let folder = Folder::reading(&cluster.topic(""));
    let mut run = folder.run(OFTEN);
    for outage in 1..=2 {
        run.warns("will keep trying", outage);
        cluster.start();
        run.warns("the broker is back", outage);
        let sent = outage as u32 * 10;
        cluster.send(1, &messages(sent..sent + 10));
        assert_eq!(run.numbers(sent as usize + 10), Vec::from_iter(0..sent + 10));
        cluster.stop();
    }
    run.warns("will keep trying", 3);
    run.stop();
}

#[test]
fn a_file_gets_each_message_once_across_kills() {
    let cluster = Cluster::new(3);
    let folder = Folder::new(&format!(
        "CREATE TABLE t (n INT) WITH ({});
         CREATE TABLE f (n INT) WITH ('path' = 'out.csv');
         INSERT INTO f SELECT n FROM t",
        cluster.topic("")
    ));
    // The runs that take no checkpoint write rows which the next must take back.
    for (round, flags) in (0..).zip([OFTEN, SELDOM, OFTEN, OFTEN, SELDOM]) {
        cluster.send(round as i32 % 3, &messages(round * 4000..(round + 1) * 4000));
        let last = format!("\n{}\n", round * 4000 + 100);
        folder
            .run(&format!("{flags} --batch-rows 50"))
            .until("out.csv", |text| text.contains(&last));
    }
    cluster.send(0, &messages(20_000..20_001));
    let mut run = folder.run(OFTEN);
    run.until("out.csv", |text| text.contains("\n20000\n") && numbers(text).len() > 20_000);
    run.stop();
    assert!(numbers(&folder.read("out.csv")).into_iter().eq(0..=20_000));
}

#[test]
fn a_query_that_starts_at_the_end_misses_nothing_while_it_is_down() {
    let cluster = Cluster::new(2);
    cluster.send(0, &messages(0..5));
    let folder = Folder::reading(&cluster.topic(", 'startup' = 'latest', 'group' = 'g'"));
    let run = folder.run(SELDOM);
    cluster.await_commit(&[5, 0]);
    drop(run);
    // The one before the newest holds the start too.
    assert!(folder.path("state/checkpoint-2").exists());
    folder.write("state/checkpoint-2", "torn");
    cluster.send(0, &messages(5..7));
    cluster.send(1, &messages(7..9));
    assert_eq!(folder.run(OFTEN).numbers(4), [5, 6, 7, 8]);
}

#[test]
fn an_offset_that_retention_has_removed_is_an_error() {
    let cluster = Cluster::new(1);
    cluster.send(0, &messages(0..3));
    let folder = Folder::reading(&cluster.topic(""));
    let mut run = folder.run(SELDOM);
    run.numbers(3);
    run.stop();
    // The mock keeps 5 MiB of a partition.
    cluster.send(0, &vec![" ".repeat(900_000); 8]);
    folder.run(SELDOM).fails("/t[0]: offset 3 is gone");
}

#[test]
fn a_topic_that_is_refused_or_missing_is_an_error() {
    for (error, message) in [
        (RDKafkaRespErr::RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED, "refuses the topic"),
        (RDKafkaRespErr::RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART, "no such topic"),
    ] {
        let cluster = Cluster::new(1);
        cluster.mock.topic_error("t", error).unwrap();
        Folder::reading(&cluster.topic("")).run("").fails(message);
    }
}

/// The mock refuses every login, as it has no SASL.
#[test]
fn a_refused_login_is_an_error_and_the_password_is_never_shown() {
    let cluster = Cluster::new(1);
    let topic = cluster.topic(", 'user' = 'ann', 'password' = 'xyzzy'");
    Folder::writing(&topic, 1, false).run("").fails("refuses the login");
    let folder = Folder::reading(&topic);
    folder.run("").fails("refuses the login");
    folder.start("explain", "").ends_with(0);
    let plan = folder.read("stdout");
    assert!(plan.contains("kafka://127.0.0.1:") && !plan.contains("xyzzy"), "{plan}");
}

#[test]
#[cfg(not(feature = "kafka-tls"))]
fn tls_names_the_feature_that_it_needs() {
    let cluster = Cluster::new(1);
    Folder::reading(&cluster.topic(", 'tls' = 'true'")).run("").fails("--features kafka-tls");
}

#[test]
fn a_bookmark_of_version_1_resumes_and_a_partition_added_since_is_read_whole() {
    let cluster = Cluster::new(2);
    cluster.send(0, &messages(0..5));
    cluster.send(1, &messages(5..7));
    let topic = cluster.topic(", 'startup' = 'latest'");
    // One partition, at offset 3.
    let mut source = source(&topic, Some(&Stored(vec![1, 6])));

    assert!(comes(|| source.read(10, &mut Unexpected).unwrap().is_some()));
    assert_eq!((source.partitions().len(), source.backlog(), source.is_behind(1)), (2, 4, true));
    let mut rows = Vec::new();
    assert!(comes(|| {
        while let Some((partition, batch)) = source.read(10, &mut Unexpected).unwrap() {
            rows.extend(batch.rows().map(|row| (partition, row.int(1), row.int(0))));
        }
        !source.is_behind(0) && !source.is_behind(1)
    }));
    rows.sort_unstable();
    assert_eq!(rows, [(0, 3, 3), (0, 4, 4), (1, 0, 5), (1, 1, 6)]);
    assert_eq!((source.bookmark(), source.backlog()), (Stored(vec![2, 10, 4]), 0));
}
