//! Reading and writing MQTT.

use crate::mosquitto::Mosquitto;
use crate::{Folder, OFTEN, SELDOM, comes, messages, numbers};

#[test]
fn rows_go_round_through_a_wildcard_in_each_format_and_qos() {
    let broker = Mosquitto::open();
    for (index, options) in [", 'format' = 'csv'", ", 'qos' = '0'"].into_iter().enumerate() {
        let reader = Folder::reading(&broker.topic("cars/+", options));
        let mut run = reader.run("");
        broker.await_subscriptions("cars/+", index + 1);
        Folder::writing(&broker.topic("cars/a", options), 500, false).run("").ends_with(0);
        assert_eq!(run.numbers(500), Vec::from_iter(0..500));
    }
}

#[test]
fn a_malformed_message_is_skipped_or_stops_every_run() {
    let broker = Mosquitto::open();
    let [lax, strict] =
        ["", ", 'on-error' = 'fail'"].map(|it| Folder::reading(&broker.topic("t", it)));
    let (mut skipping, failing) = (lax.run(""), strict.run(OFTEN));
    broker.await_subscriptions("t", 2);
    let long = format!("{{\"n\":3,\"padding\":\"{}\"}}", "x".repeat(100_000));
    broker.send("t", &["{\"n\":\"one\"}", "{\"n\":2}", &long]);
    assert_eq!(skipping.numbers(2), [2, 3]);
    failing.fails("/t:1: column `n` is INT");
    strict.run(OFTEN).fails("/t:1: column `n` is INT");
}

#[test]
fn a_message_comes_again_until_a_checkpoint_holds_it() {
    let broker = Mosquitto::open();
    let folder = Folder::reading(&broker.topic("t", ""));
    let mut run = folder.run(SELDOM);
    broker.await_subscriptions("t", 1);
    // These are more than Mosquitto would have in flight and queued, were it not asked for more.
    broker.send("t", &messages(0..2000));
    assert_eq!(run.numbers(2000), Vec::from_iter(0..2000));
    drop(run);

    let mut run = folder.run(SELDOM);
    assert_eq!(run.numbers(2000), Vec::from_iter(0..2000));
    run.stop();

    broker.send("t", &messages(2000..2002));
    assert_eq!(folder.run(SELDOM).numbers(2), [2000, 2001]);
}

#[test]
fn a_window_that_fills_brings_on_a_checkpoint() {
    let mut broker = Mosquitto::new("allow_anonymous true\nmax_queued_messages 0");
    broker.start();
    let folder = Folder::reading(&broker.topic("t", ""));
    let mut run = folder.run(SELDOM);
    broker.await_subscriptions("t", 1);
    Folder::writing(&broker.topic("t", ""), 40_000, false).run("").ends_with(0);
    assert!(run.numbers(40_000).into_iter().eq(0..40_000));
}

#[test]
fn messages_of_an_earlier_subscription_of_the_session_are_dropped_and_acknowledged() {
    let broker = Mosquitto::open();
    let reading = |topic| Folder::reading(&broker.topic(topic, ", 'client-id' = 'same'"));
    let (old, new) = (reading("old"), reading("new/+"));
    let run = old.run(SELDOM);
    broker.await_subscriptions("old", 1);
    run.stop();
    broker.send("old", &messages(0..2));

    let mut run = new.run(SELDOM);
    broker.await_subscriptions("new/+", 1);
    for (topic, n) in [("new/a", 2), ("old", 3), ("new/b", 4)] {
        broker.send(topic, &messages(n..n + 1));
    }
    assert_eq!(run.numbers(2), [2, 4]);
    run.warns("an earlier subscription", 1);
    run.stop();

    broker.send("old", &messages(5..6));
    assert_eq!(old.run(SELDOM).numbers(1), [5]);
}

#[test]
fn two_clients_with_one_id_are_told_of_it() {
    let broker = Mosquitto::open();
    let folders = [(); 2].map(|()| Folder::reading(&broker.topic("t", ", 'client-id' = 'same'")));
    let _runs = folders.each_ref().map(|folder| folder.run(""));
    // A broker may say why it drops a client, which then fails with the same help.
    assert!(comes(|| folders.iter().any(|it| it.read("stderr").contains("its own 'client-id'"))));
}

#[test]
fn both_ends_outlast_a_broker_that_starts_late_and_restarts() {
    let mut broker = Mosquitto::new("allow_anonymous true");
    let reader = Folder::reading(&broker.topic("t", ""));
    let writer = Folder::writing(&broker.topic("t", ""), 0, true);
    let (mut reading, writing) = (reader.run(""), writer.run(""));
    reading.warns("will keep trying", 1);
    broker.start();
    reading.warns("the broker is back", 1);
    writer.append(0..100);
    reading.numbers(100);

    broker.stop();
    reading.warns("will keep trying", 2);
    writer.append(100..200);
    broker.start();
    reading.warns("the broker is back", 2);
    let mut read = numbers(&reading.until("stdout", |text| text.contains("\n199\n")));
    read.dedup();
    assert_eq!(read, Vec::from_iter(0..200));
    assert!(!reader.read("stderr").contains("lost the session"));
    writing.stop();
}

#[test]
fn a_lost_session_is_told_and_a_stop_does_not_wait_for_a_dead_broker() {
    let mut broker = Mosquitto::open();
    let folder = Folder::reading(&broker.topic("t", ""));
    let mut run = folder.run(OFTEN);
    broker.await_subscriptions("t", 1);
    broker.send("t", &messages(0..1));
    run.numbers(1);
    broker.stop();
    std::fs::remove_file(broker.folder.path("mosquitto.db")).unwrap();
    broker.start();
    run.warns("lost the session", 1);
    broker.await_subscriptions("t", 1);
    broker.send("t", &messages(1..2));
    assert_eq!(run.numbers(2), [0, 1]);
    broker.stop();
    run.stop();
}

#[test]
fn a_dead_broker_fails_a_sink_after_the_delivery_timeout() {
    let mut broker = Mosquitto::open();
    broker.stop();
    let topic = broker.topic("t", ", 'delivery-timeout' = '300 ms'");
    Folder::writing(&topic, 40_000, false)
        .run("")
        .fails("has not acknowledged a message in 300 ms");
}

#[test]
fn a_wrong_password_or_a_forbidden_topic_is_an_error() {
    let mut broker = Mosquitto::new("password_file users\nacl_file rights");
    broker.prepare("mosquitto_passwd -c -b users ann xyzzy");
    broker.folder.write("rights", "user ann\ntopic readwrite t\n");
    broker.start();
    let topic = |name, password| broker.topic(name, &format!(", 'user' = 'ann', {password}"));
    let (right, wrong) = ("'password' = 'xyzzy'", "'password' = 'xyzzy2'");
    Folder::reading(&topic("t", wrong)).run("").fails("refuses the login");
    Folder::writing(&topic("t", wrong), 1, false).run("").fails("refuses the login");
    Folder::writing(&topic("u", right), 1, false).run("").fails("refuses the topic");

    let folder = Folder::writing(&topic("t", "'password-file' = 'secret'"), 1, false);
    folder.run("").fails("secret: No such file");
    folder.write("secret", "xyzzy\n");
    folder.run("").ends_with(0);
}

#[test]
fn tls_trusts_only_the_given_authority() {
    let mut broker = Mosquitto::new("allow_anonymous true\ncertfile own.pem\nkeyfile own.key");
    for name in ["own", "other"] {
        broker.prepare(&format!(
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name} \
             -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE \
             -keyout {name}.key -out {name}.pem"
        ));
    }
    broker.start();
    let trusting = |name| {
        let file = format!(", 'ca-file' = '{}'", broker.folder.path(name).display());
        Folder::writing(&broker.topic("t", &file), 10, false)
    };
    trusting("own.pem").run("").ends_with(0);
    trusting("other.pem").run("").fails("TLS fails: invalid peer certificate");
    trusting("own.key").run("").fails("no certificate to trust");
}
