//! Types a page's commands into one shell, in a scratch folder.
//!
//! The shell has namespaces of its own. Its network is only loopback, so an example keeps the ports
//! that it shows and reaches nothing but what its page has started. Its processes all end with it.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};

use serde_json::Value;

use super::page::{Page, in_checkout, names_in};
use crate::served::Folder;
use crate::{DEADLINE, clip};

/// `await_server` stands in for the moment that a person takes to type the next command.
const PRELUDE: &str = r#"set -e -o pipefail
PATH=$PATH:/usr/sbin:/sbin
ip link set lo up
outputs=$PWD
cd scratch
await_server() { until ss -Hltnp | grep "pid=$!," >/dev/null; do kill -0 $!; sleep 0.05; done; }
"#;

const CLIPS: [&str; 3] = ["clip.mp4", "north.mp4", "south.mp4"];

#[derive(Default)]
pub struct Session(Vec<Step>);

struct Step {
    line: usize,
    command: String,
    shown: Option<Shown>,
}

/// What a page shows as a command's output.
pub enum Shown {
    /// In which `…` stands for anything.
    Text(String),
    /// The same values, however they are laid out.
    Json(String),
    /// JSON with the same fields, whatever their values.
    Fields(String),
}

impl Session {
    pub fn add(&mut self, line: usize, command: &str, shown: Option<Shown>) {
        if !command.trim().is_empty() {
            self.0.push(Step { line, command: command.into(), shown });
        }
    }

    pub fn run(&self, page: &Page) -> Result<(), String> {
        if self.0.is_empty() {
            return Ok(());
        }
        let folder = scratch_folder();
        folder.write("session", &self.script());
        let is_root = fs::metadata("/proc/self").unwrap().uid() == 0;
        let user = if is_root { "" } else { "--map-root-user" };
        let ended = folder.run(&format!(
            "timeout -s KILL {} unshare {user} --net --pid --mount-proc --kill-child bash session",
            5 * DEADLINE.as_secs()
        ));
        assert!(folder.path("0").exists(), "the manual is run under `unshare`: {ended:?}");
        for (index, Step { line, command, shown }) in self.0.iter().enumerate() {
            let output = folder.read(&index.to_string());
            if !folder.path(&(index + 1).to_string()).exists() {
                return Err(page.fault(*line, &format!("this failed:\n{command}\n{output}")));
            }
            if shown.as_ref().is_some_and(|shown| !shown.is(&output)) {
                return Err(page.fault(*line, &format!("{command}\nit gives:\n{output}")));
            }
        }
        Ok(())
    }

    /// Each step's output goes to a file with its number. So the next file shows that it succeeded.
    fn script(&self) -> String {
        let mut script = PRELUDE.to_owned();
        for (index, Step { command, shown, .. }) in self.0.iter().enumerate() {
            let fails = matches!(shown, Some(Shown::Text(text)) if text.contains("error: "));
            let pardon = if fails { "|| true" } else { "" };
            script += &format!("{{ {command}\n}} >\"$outputs/{index}\" 2>&1 {pardon}\n");
        }
        script + &format!("touch \"$outputs/{}\"\n", self.0.len())
    }
}

fn scratch_folder() -> Folder {
    let folder = Folder::new();
    let scratch = folder.path("scratch");
    fs::create_dir(&scratch).unwrap();
    symlink(in_checkout("examples"), scratch.join("examples")).unwrap();
    for name in names_in("examples/cars") {
        fs::copy(in_checkout("examples/cars").join(&name), scratch.join(name)).unwrap();
    }
    let clip = clip::road(2);
    CLIPS.iter().for_each(|name| fs::write(scratch.join(name), &clip).unwrap());
    folder
}

impl Shown {
    fn is(&self, output: &str) -> bool {
        let values = |text: &str| -> Option<Vec<Value>> {
            serde_json::Deserializer::from_str(text).into_iter().map(Result::ok).collect()
        };
        let all_fields = |text| values(text).map(|values| fields(&Value::Array(values)));
        match self {
            Self::Text(shown) => fits(shown.trim_end(), output.trim_end()),
            Self::Json(shown) => values(shown).is_some_and(|it| Some(it) == values(output)),
            Self::Fields(shown) => {
                all_fields(shown).is_some_and(|it| Some(it) == all_fields(output))
            }
        }
    }
}

fn fits(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('…') else { return pattern == text };
    text.strip_prefix(start).is_some_and(|text| {
        (0..=text.len()).filter_map(|skipped| text.get(skipped..)).any(|text| fits(rest, text))
    })
}

/// The path of each field, at any depth.
pub fn fields(value: &Value) -> BTreeSet<String> {
    match value {
        Value::Array(items) => items.iter().flat_map(fields).collect(),
        Value::Object(entries) => {
            let paths = entries.iter().flat_map(|(key, value)| {
                fields(value).into_iter().map(move |path| format!("{key}.{path}"))
            });
            paths.chain(entries.keys().cloned()).collect()
        }
        _ => BTreeSet::new(),
    }
}
