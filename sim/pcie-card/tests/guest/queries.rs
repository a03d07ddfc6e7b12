//! A sound card gives the CPU's answers, and the driver keeps its promises about how.

use serde_json::Value;
use symbiote_pcie_card::{Fault, Traffic};

use crate::machine::{ADDRESS, Ended, Machine};

/// From host/device/src/vfio: the upper halves of the two pools' addresses, and two registers.
const LENT: u32 = 2;
const SPARE: u32 = 3;
const CHUNK_LIMIT: u32 = 0x10;
const READER_QUEUE: u32 = 0x80c;
const CHUNK_BYTES: u64 = 512;
/// `Identify` is the one command that is always copied.
pub const IDENTIFY_BYTES: u64 = 16;

/// The command that runs a query on the card. `more` may start with `,poll`.
pub fn command(query: &str, more: &str) -> String {
    format!("symbiote run {query}.sql --offload all --device vfio:{ADDRESS}{more}")
}

pub fn sorted(rows: &str) -> Vec<&str> {
    let mut rows: Vec<_> = rows.lines().collect();
    rows.sort_unstable();
    rows
}

/// Checks a command's rows against the CPU's for `query`, and gives what crossed the bus.
pub fn assert_exact(machine: &mut Machine, query: &str, command: &str) -> Traffic {
    machine.take_traffic();
    let (rows, expected) = (machine.output(command), machine.on_cpu(&format!("{query}.sql")));
    assert!(expected.lines().count() > 10);
    assert!(sorted(&rows) == sorted(&expected), "`{command}` differs from the CPU");
    machine.take_traffic()
}

/// Runs each kind of query in its core, from pinned memory, and counts the interrupts.
fn run_each_kind(machine: &mut Machine, more: &str) -> [u64; 3] {
    ["filter", "aggregate", "join"].map(|kind| {
        let command = command(kind, &format!("{more} --stats /tmp/stats"));
        let traffic = assert_exact(machine, kind, &command);
        let statistics: Value = serde_json::from_str(&machine.output("cat /tmp/stats")).unwrap();
        let device = &statistics["device"];
        let mut cores = device["operators"].as_array().unwrap().iter();
        let core = cores.find(|core| core["kind"] == kind).expect("it is offloaded");
        assert!(core["rows_out"].as_u64() > Some(0) && core["rows_spilled"] == 0, "{core}");
        assert_eq!(traffic.bytes_read[&LENT], device["bytes_in"]);
        assert_eq!(traffic.bytes_read[&SPARE], IDENTIFY_BYTES, "commands were copied");
        traffic.interrupts
    })
}

pub fn the_card_is_listed_with_its_capacities_or_its_problem(machine: &mut Machine) {
    let cards = |listing: &str| -> Vec<String> {
        let lines = listing.lines().filter(|line| line.starts_with("vfio:"));
        lines.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
    };
    let listing = machine.output("symbiote devices");
    assert_eq!(cards(&listing), [format!("vfio:{ADDRESS} ready 16 8192 2048 16")]);

    machine.bind(ADDRESS, None);
    let Ended { output, errors, .. } = machine.run("symbiote devices");
    assert_eq!(cards(&output), [format!("vfio:{ADDRESS} unusable")]);
    assert!(errors.contains("driverctl set-override"), "{errors}");
}

pub fn queries_agree_with_interrupts(machine: &mut Machine) {
    machine.card.with(|bus| bus.negotiate(512, 128));
    assert_ne!(run_each_kind(machine, ""), [0; 3]);
}

pub fn queries_agree_with_polling(machine: &mut Machine) {
    machine.card.with(|bus| bus.negotiate(128, 512));
    assert_eq!(run_each_kind(machine, ",poll --batch-rows 97"), [0; 3]);
}

pub fn a_user_needs_only_the_group_and_the_usual_memlock(machine: &mut Machine) {
    machine.output("chown user /dev/vfio/[0-9]*");
    let command = format!("ulimit -l 8192; su user -c '{}'", command("join", ""));
    assert_exact(machine, "join", &command);
}

pub fn several_batches_go_before_the_first_is_answered(machine: &mut Machine) {
    machine.inject(Fault::Deaf, IDENTIFY_BYTES);
    machine.run(&command("filter", " --batch-rows 100")).assert_failed(&["no reply"]);
    // `Identify`, the program, and five batches.
    assert_eq!(machine.take_traffic().register_writes[&READER_QUEUE].len(), 7);
}

pub fn commands_are_copied_once_pinned_memory_runs_out(machine: &mut Machine) {
    let traffic = assert_exact(machine, "crowd", &command("crowd", " --batch-rows 32"));
    assert!(traffic.bytes_read[&SPARE] > IDENTIFY_BYTES);
}

/// Starts a query whose results wait in /tmp/pipe, and returns once the card has no room for more.
pub fn stall_a_burst(machine: &mut Machine) {
    let burst = command("burst", "");
    machine.output(&format!("rm -f /tmp/pipe; mkfifo /tmp/pipe; {burst} 1<>/tmp/pipe &"));
    machine.wait_until("the ring was full", |traffic| {
        let limit = traffic.register_writes.get(&CHUNK_LIMIT).and_then(|limits| limits.last());
        // The first chunk was the reply to `Identify`.
        limit.is_some_and(|&limit| traffic.bytes_written == (1 + u64::from(limit)) * CHUNK_BYTES)
    });
}

pub fn the_card_waits_for_a_slow_reader(machine: &mut Machine) {
    stall_a_burst(machine);
    let rows = machine.output("cat /tmp/pipe");
    assert!(sorted(&rows) == sorted(&machine.on_cpu("burst.sql")), "the rows differ");
}
