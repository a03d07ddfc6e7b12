//! Kafka's partitions, divided among the processes of a cluster.

use crate::cluster::Cluster;
use crate::kafka_source::{counting, times};
use crate::{Folder, OFTEN, messages, numbers};

#[test]
fn each_partition_has_one_reader_through_kills_and_changes_of_size() {
    let (broker, mut sent) = (Cluster::new(3), 0);
    let folder = Folder::new(&format!(
        "CREATE TABLE t (n INT) WITH ({});
         CREATE TABLE copy (n INT) WITH ('path' = 'copy.csv');
         INSERT INTO copy SELECT n FROM t",
        broker.topic(", 'group' = 'g'")
    ));
    for (round, processes) in (1..).zip([2, 4, 1, 3]) {
        let mut run = folder.run(&format!("{OFTEN} --processes {processes}"));
        for partition in 0..3 {
            broker.send(partition, &messages(sent..sent + 100));
            sent += 100;
        }
        // Odd rounds are killed as soon as their rows are out, perhaps before a checkpoint.
        run.until("copy.csv", |text| numbers(text).len() >= sent as usize);
        if round % 2 == 0 {
            broker.await_commit(&[round * 100; 3]);
        }
        assert_eq!(numbers(&folder.read("copy.csv")), Vec::from_iter(0..sent));
    }
}

#[test]
fn a_process_with_no_partition_holds_no_window_open() {
    let broker = Cluster::new(2);
    let folder = counting(&broker.topic(""));
    let mut run = folder.run("--processes 3 --batch-rows 97");
    (0..2).for_each(|partition| broker.send(partition, &times((0..600).chain([7200]))));
    assert_eq!(run.numbers(10), [120; 10]);
    assert_eq!(folder.read("stderr"), "");
}

#[test]
fn a_partition_that_has_timed_out_follows_those_of_other_processes() {
    let broker = Cluster::new(2);
    let folder = counting(&broker.topic(", 'timeout' = '1 s'"));
    let mut run = folder.run("--processes 2");
    for (minute, rows) in (0..3).zip(1..) {
        broker.send(1, &times((minute * 60..).take(rows)));
        assert_eq!(run.numbers(rows), Vec::from_iter(1..=rows as u32));
    }
    assert_eq!(folder.read("stderr"), "");
}
