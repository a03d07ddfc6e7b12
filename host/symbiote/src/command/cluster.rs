//! The flags of `symbiote run` that make it one process of a cluster.

use std::collections::HashSet;
use std::env;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use clap::ValueEnum;
use symbiote::{Cluster, Device, Query};
use symbiote_connect::is_same_file;

use crate::arguments::{Members, Run};
use crate::failure::Failure;

/// The cluster that the flags ask for, if any.
pub fn cluster(arguments: &Run, query: &Query) -> Result<Option<Cluster>, Failure> {
    let Members { processes, hosts, process, .. } = &arguments.members;
    let cluster = match (processes, hosts.as_ref().zip(*process)) {
        (_, Some((hosts, process))) => {
            check_hosts_are_kept(hosts, arguments, query)?;
            Cluster::join(hosts, process)?
        }
        (&Some(processes), None) => {
            let (flags, sql) = (flags(arguments), query.sql().to_owned());
            let devices = arguments.device.clone();
            Cluster::local(processes, move |hosts, process| {
                start(hosts, process, device_of(&devices, process), (&flags, &sql))
            })?
        }
        (None, None) => return Ok(None),
    };
    match processes.filter(|&processes| processes != cluster.processes()) {
        Some(processes) => Err(Failure::Usage(format!(
            "`--processes` is {processes}, but the file of hosts lists {}\n  \
             help: leave out `--processes`",
            cluster.processes()
        ))),
        None => Ok(Some(cluster)),
    }
}

fn check_hosts_are_kept(hosts: &Path, arguments: &Run, query: &Query) -> Result<(), Failure> {
    let Run { stats, rejects, trace, .. } = arguments;
    let flagged = [stats, rejects, trace].into_iter().filter_map(Option::as_deref);
    match flagged.chain(query.sinks()).find(|output| is_same_file(output, hosts)) {
        Some(output) => Err(Failure::Usage(format!(
            "an output would overwrite {}, which lists the hosts\n  help: name another file",
            output.display()
        ))),
        None => Ok(()),
    }
}

/// This process's device, of those that `--device` lists.
pub fn device<'a>(arguments: &'a Run, cluster: &Cluster) -> Result<&'a str, Failure> {
    let (devices, processes) = (&arguments.device, cluster.processes());
    check_count(devices, processes)?;
    match shared_board(devices, processes).filter(|_| arguments.members.hosts.is_none()) {
        Some(board) => Err(misnamed(&format!("two processes cannot share the board {board}"))),
        None => Ok(device_of(devices, arguments.members.process.unwrap_or(0))),
    }
}

/// The plan of a cluster, as its leader has it.
pub fn explain(query: &Query, devices: &str, processes: usize) -> Result<String, Failure> {
    check_count(devices, processes)?;
    let device = Device::open(device_of(devices, 0))?.shared_by(1);
    Ok(query.explain_cluster(&device, processes)?)
}

fn check_count(devices: &str, processes: usize) -> Result<(), Failure> {
    let (named, ending) = (devices.split(',').count(), if processes == 1 { "" } else { "es" });
    if [1, processes].contains(&named) {
        return Ok(());
    }
    Err(misnamed(&format!("`--device` names {named} devices for {processes} process{ending}")))
}

fn misnamed(what: &str) -> Failure {
    let help = "name a device for each process, with commas between, as in `--device sim,cpu`";
    Failure::Usage(format!("{what}\n  help: {help}"))
}

/// The list names one for each process, or one for all.
fn device_of(devices: &str, process: usize) -> &str {
    devices.split(',').nth(process).unwrap_or(devices)
}

/// A board that several processes would open. Each may have a CPU or a simulator of its own.
fn shared_board(devices: &str, processes: usize) -> Option<&str> {
    let mut opened = HashSet::new();
    let names = (0..processes).map(|process| device_of(devices, process));
    names
        .filter(|name| name.contains(':') && !name.starts_with("sim"))
        .find(|it| !opened.insert(*it))
}

/// Those that every process of a local cluster is given.
fn flags(arguments: &Run) -> Vec<String> {
    let offload = arguments.offload.and_then(|it| it.to_possible_value());
    let offload = offload.map(|it| format!("--offload={}", it.get_name()));
    let settings = [
        format!("--threads={}", arguments.threads),
        format!("--batch-rows={}", arguments.batch_rows),
        format!("--max-state={}", arguments.max_state.0),
    ];
    settings.into_iter().chain(offload).collect()
}

/// The script goes through a pipe: its file may be one too, and arguments are for all to see.
fn start(
    hosts: &Path,
    process: usize,
    device: &str,
    (flags, sql): (&[String], &str),
) -> io::Result<Child> {
    let mut command = Command::new(env::current_exe()?);
    command.args(["run", "/dev/stdin", "--device", device, "--hosts"]).arg(hosts);
    command.args([format!("--process={process}"), format!("--child-of={}", std::process::id())]);
    command.args(flags);
    // Ctrl-C reaches the leader alone, which stops the others in good order.
    let mut child = command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).spawn()?;
    // One that does not take it has ended, which the leader finds.
    let _ = child.stdin.take().map(|mut pipe| pipe.write_all(sql.as_bytes()));
    Ok(child)
}
