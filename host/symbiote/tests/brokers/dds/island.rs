//! A network of a test's own, and Cyclone DDS in it.
//!
//! DDS binds every interface and multicasts, so none of it may run on the machine's network.

use std::env;
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use crate::{Folder, Running, spawn};

/// It names the network that the test has left.
const MAINLAND: &str = "SYMBIOTE_TEST_MAINLAND";
const MISSING: &str = "`scripts/setup dds` installs Cyclone DDS and iproute2";

/// A link whose other end leads nowhere, and then the test.
const SETTLE: &str = "set -e; PATH=$PATH:/usr/sbin:/sbin
    ip link set lo up
    ip link add name dds0 type veth peer name dds1
    ip address add 192.0.2.1/24 dev dds0
    ip link set dds1 up
    ip link set dds0 up
    ip route add default dev dds0
    exec \"$@\"";

/// Proof that the process is in a network namespace that was made for it.
pub struct Island(());

/// Runs the test of this name again in a new network namespace, where it runs `test`.
pub fn on_island(name: &str, test: impl FnOnce(Island)) {
    let network = fs::read_link("/proc/self/ns/net").unwrap();
    if let Some(mainland) = env::var_os(MAINLAND) {
        assert_ne!(network, Path::new(&mainland));
        return test(Island(()));
    }
    let is_root = std::os::unix::fs::MetadataExt::uid(&fs::metadata("/proc/self").unwrap()) == 0;
    let mut command = Command::new("unshare");
    command.args([if is_root { "-n" } else { "-rn" }, "sh", "-c", SETTLE, "sh"]);
    command.arg(env::current_exe().unwrap()).args(["--exact", &format!("dds::{name}")]);
    let folder = Folder::new("");
    let log = File::create(folder.path("log")).unwrap();
    command.env(MAINLAND, network).stderr(log.try_clone().unwrap()).stdout(log);
    let status = spawn(&mut command).expect("DDS is tested under `unshare`").wait().unwrap();
    let log = folder.read("log");
    assert!(status.success() && log.contains(" 1 passed"), "in a network namespace: {log}");
}

/// The program `peer.c`.
pub struct Cyclone(Folder);

impl Island {
    pub fn cyclone(&self) -> Cyclone {
        let folder = Folder::new("");
        folder.write("cars.idl", include_str!("cars.idl"));
        folder.write("peer.c", include_str!("peer.c"));
        let mut build = Command::new("sh");
        build.args(["-c", "idlc cars.idl && cc peer.c cars.c -lddsc -o peer"]);
        let built = build.current_dir(folder.path("")).output().unwrap();
        assert!(built.status.success(), "{MISSING}: {built:?}");
        Cyclone(folder)
    }
}

impl Cyclone {
    pub fn start(&self, arguments: &str) -> Running<'_> {
        let mut command = Command::new(self.0.path("peer"));
        self.0.launch(command.args(arguments.split(' ')).env_remove("CYCLONEDDS_URI"))
    }

    /// It is ready on return, as a sink waits for its first reader only so long.
    pub fn reader(&self, arguments: &str) -> Running<'_> {
        let mut reader = self.start(&format!("read {arguments}"));
        reader.until("stderr", |text| text.contains("ready"));
        reader
    }
}
