//! Finds and runs Verilator.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const HELP: &str = "\
help: install it with `sudo apt-get install verilator g++` (Debian, Ubuntu), or name it in VERILATOR
help: or build without the simulator: `--no-default-features`";

/// The top module, and the ports and registers of each core. Each further level slows the build.
const TRACE_DEPTH: &str = "2";

pub struct Verilator {
    program: OsString,
    root: PathBuf,
}

/// The C++ of one model.
pub struct Translation {
    /// What runs in every cycle.
    pub fast: Vec<PathBuf>,
    /// What runs once, or only for a waveform.
    pub slow: Vec<PathBuf>,
}

impl Verilator {
    pub fn find() -> io::Result<Self> {
        let program = env::var_os("VERILATOR").unwrap_or_else(|| "verilator".into());
        let unusable = |why: String| {
            io::Error::other(format!("the simulated FPGA needs Verilator 5, but {why}\n{HELP}"))
        };
        let ask = |arguments: &[&str]| {
            run(Command::new(&program).args(arguments))
                .map_err(|why| unusable(format!("`{}` does not run: {why}", program.display())))
        };
        let version = ask(&["--version"])?;
        let major = version.split([' ', '.']).nth(1).and_then(|major| major.parse().ok());
        if major < Some(5) {
            return Err(unusable(format!("this is `{version}`")));
        }
        let root = ask(&["--getenv", "VERILATOR_ROOT"])?.into();
        Ok(Self { program, root })
    }

    pub fn includes(&self) -> [PathBuf; 2] {
        ["include", "include/vltstd"].map(|folder| self.root.join(folder))
    }

    /// The sources that all models share.
    pub fn runtime(&self) -> [PathBuf; 3] {
        ["verilated.cpp", "verilated_threads.cpp", "verilated_vcd_c.cpp"]
            .map(|file| self.root.join("include").join(file))
    }

    /// Writes the C++ class `class` beside `source`.
    pub fn translate(&self, source: &Path, top: &str, class: &str) -> io::Result<Translation> {
        let folder = source.parent().expect("the source is in a folder");
        let mut command = Command::new(&self.program);
        command.args(["--cc", "-O3", "--top-module", top, "--prefix", class]);
        command.args(["--trace", "--trace-depth", TRACE_DEPTH, "--trace-max-width", "1024"]);
        // Linting is a check of its own. A newer Verilator's new warnings must not stop an install.
        command.args(["--x-initial", "unique", "-Wno-fatal", "--output-split", "60000"]);
        run(command.arg("--Mdir").arg(folder).arg(source))?;

        let mut files = Vec::new();
        for entry in fs::read_dir(folder)? {
            files.push(entry?.path());
        }
        files.retain(|file| file.extension().is_some_and(|extension| extension == "cpp"));
        files.sort();
        let (slow, fast) = files.into_iter().partition(|file| {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            ["__Slow", "__Trace", "__Syms"].iter().any(|part| name.contains(part))
        });
        Ok(Translation { fast, slow })
    }
}

fn run(command: &mut Command) -> io::Result<String> {
    let output = command.output()?;
    if !output.status.success() {
        return Err(io::Error::other(String::from_utf8_lossy(&output.stderr)));
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
