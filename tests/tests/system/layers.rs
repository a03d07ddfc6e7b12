//! Imports between crates run one way, by the table of crates in docs/architecture.md.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

/// The folders in the table's first column, from the top.
fn listed() -> Vec<&'static str> {
    let page = include_str!("../../../docs/architecture.md");
    let section = page.split("\n## ").find(|it| it.starts_with("Crates")).expect("it lists crates");
    let cells = section.lines().filter_map(|line| line.strip_prefix('|')?.split('|').next());
    cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect()
}

/// Why a host crate may not import another crate of the workspace.
fn objection(from: &str, to: &str, is_for_tests: bool) -> Option<&'static str> {
    let listed = listed();
    let row = |folder| listed.iter().position(|&it| it == folder);
    match to.split('/').next() {
        Some("host") => (row(to) >= row(from)).then_some("which is not above it in the table"),
        Some("hdl") => (!to.ends_with("abi")).then_some("but the host knows only an ABI of `hdl/`"),
        Some("sim") if from == "host/symbiote" || is_for_tests => None,
        _ => Some("which is no part of the host"),
    }
}

#[test]
fn a_host_crate_imports_only_those_above_it() {
    let arguments = ["metadata", "--no-deps", "--offline", "--format-version=1"];
    let output = Command::new(env!("CARGO")).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let workspace: Value = serde_json::from_slice(&output.stdout).unwrap();
    let folder = |path: &Value| {
        let path = Path::new(path.as_str()?).strip_prefix(workspace["workspace_root"].as_str()?);
        Some(path.ok()?.to_str()?.trim_end_matches("/Cargo.toml").to_owned())
    };

    let (mut hosts, mut faults) = (Vec::new(), Vec::new());
    for package in workspace["packages"].as_array().unwrap() {
        let from = folder(&package["manifest_path"]).unwrap();
        if !from.starts_with("host/") {
            continue;
        }
        for import in package["dependencies"].as_array().unwrap() {
            let Some(to) = folder(&import["path"]) else { continue };
            let why = objection(&from, &to, import["kind"] == "dev");
            faults.extend(why.map(|why| format!("{from} imports {to}, {why}")));
        }
        hosts.push(from);
    }
    let mut rows: Vec<_> = listed().into_iter().filter(|it| it.starts_with("host/")).collect();
    rows.sort_unstable();
    hosts.sort_unstable();
    assert_eq!(hosts, rows, "the table has a row for each host crate");
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn an_import_against_the_table_is_caught() {
    for (from, to) in
        [("host/model", "host/sql"), ("host/symbiote", "hdl/cores"), ("host/engine", "sim/device")]
    {
        assert!(objection(from, to, false).is_some(), "{from} imports {to}");
    }
}
