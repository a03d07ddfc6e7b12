//! A cluster of two hosts, which are network namespaces with a cable between them.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::process::Command;

use super::{partitioned, sorted};
use crate::{CARS, Ended, FASTEST, Folder, SYMBIOTE};

/// Makes the namespace in which it runs the host `near`, and a second one the host `far`.
const TWO_HOSTS: &str = r#"set -e; PATH=$PATH:/usr/sbin:/sbin
    symbiote=$0
    mkfifo made
    unshare --net sh -c 'echo >made; exec sleep 600' &
    host=$!
    read _ <made
    far() { nsenter --target $host --net "$@"; }
    ip link add cable type veth peer name cable netns $host
    ip address add 192.0.2.1/24 dev cable
    ip link set cable up
    far ip address add 192.0.2.2/24 dev cable
    far ip link set cable up
    until ip link show cable | grep -q 'state UP'; do sleep 0.05; done
    printf '192.0.2.1:7430\n192.0.2.2:7430\n' >hosts
"#;

/// Runs a script on `near`. Whatever it has started ends when it does.
fn on_two_hosts(folder: &Folder, script: &str) -> Ended {
    let is_root = fs::metadata("/proc/self").unwrap().uid() == 0;
    let mut command = Command::new("unshare");
    command.args((!is_root).then_some("--map-root-user"));
    command.args(["--net", "--pid", "--fork", "--mount-proc", "sh", "-c"]);
    Ended::of(command.arg([TWO_HOSTS, script].concat()).arg(SYMBIOTE).current_dir(&folder.0))
}

#[test]
fn two_hosts_give_the_answer_of_one_process() {
    let select = "SELECT a.at, b.at AS again FROM t a LEFT JOIN t b
                  ON a.k = b.k AND b.at BETWEEN a.at + INTERVAL '1' SECOND AND a.at + INTERVAL '1' MINUTE";
    let folder = partitioned(4000, select);
    let script = "far $symbiote run q.sql --hosts hosts --process 1 &
        $symbiote run q.sql --hosts hosts --process 0 --stats stats.json
        wait $!
        grep cable /proc/net/dev | awk '{ print $2 }' >received";
    let shared = on_two_hosts(&folder, script).output();
    assert_eq!(sorted(&shared), sorted(&folder.symbiote("run q.sql").output()));

    let sent = super::of_each(&folder, "bytes_sent")[1];
    let received: u64 = folder.read("received").trim().parse().unwrap();
    assert!(sent > 50_000 && (sent..sent * 2).contains(&received), "{sent} {received}");
}

#[test]
fn a_cut_cable_stops_both_hosts() {
    let folder = Folder::reading_stdin(FASTEST);
    folder.write("cars.csv", CARS);
    let script = "far $symbiote run q.sql --hosts hosts --process 1 2>far &
        follower=$!
        mkfifo rows results
        $symbiote run q.sql --hosts hosts --process 0 <rows >results 2>near &
        exec 3>rows 4<results
        cat cars.csv >&3
        read _ <&4
        far ip address flush dev cable
        wait $! || echo $?
        wait $follower || echo $?";
    assert_eq!(on_two_hosts(&folder, script).output(), "1\n1\n");
    let (near, page) = (folder.read("near"), include_str!("../../../../../docs/cluster.md"));
    // The cause is the kernel's, and may also be that the host is unreachable.
    let (what, help) = (near.split_once("stopped: ").map(|it| it.0), near.lines().last().unwrap());
    assert!(what.is_some_and(|what| page.contains(what)) && page.contains(help), "{near}");
    assert!(folder.read("far").starts_with("error: process 0 (192.0.2.1:7430) is lost"));
}

#[test]
fn a_file_that_one_host_lacks_is_told_with_that_host() {
    let folder = partitioned(100, "SELECT k FROM t");
    let script = "mkdir empty; cd empty
        far $symbiote run ../q.sql --hosts ../hosts --process 1 2>/dev/null &
        cd ..; $symbiote run q.sql --hosts hosts --process 0";
    let ended = on_two_hosts(&folder, script);
    ended.assert_failed(1, "cannot read t1.csv");
    assert!(ended.stderr.ends_with("note: in process 1 (192.0.2.2:7430)\n"), "{}", ended.stderr);
}
