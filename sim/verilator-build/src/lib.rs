//! Compiles Verilog with Verilator, from a build script.
//!
//! A script compiles each [`Model`] with its shim, and then the runtime that they share.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const HELP: &str = "\
help: install it with `sudo apt-get install verilator g++` (Debian, Ubuntu), or name it in VERILATOR
help: or build without the simulator: `--no-default-features`";

/// Clippy runs build scripts anew, but links nothing, so it is spared the minutes that C++ takes.
const IS_LINKED: bool = !cfg!(clippy);

/// Runs the body of a build script with Verilator and `OUT_DIR`, and tells cargo if it fails.
pub fn script(body: impl FnOnce(&Verilator, &Path) -> io::Result<()>) {
    println!("cargo::rerun-if-env-changed=VERILATOR");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    if let Err(why) = Verilator::find().and_then(|verilator| body(&verilator, &out)) {
        why.to_string().lines().for_each(|line| println!("cargo::error={line}"));
    }
}

/// Runs a program, and gives what it prints. If it fails, the error is what it says.
pub fn run(command: &mut Command) -> io::Result<String> {
    let output = command.output()?;
    if !output.status.success() {
        return Err(io::Error::other(String::from_utf8_lossy(&output.stderr)));
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// An installation of Verilator 5.
#[derive(Clone)]
pub struct Verilator {
    program: OsString,
    root: PathBuf,
    level: u32,
}

/// A design to compile.
pub struct Model<'a> {
    /// The name of its C++ class, of that class's header, and of the library.
    pub class: &'a str,
    /// Its top module.
    pub top: &'a str,
    /// Its Verilog files.
    pub sources: &'a [PathBuf],
    /// Further arguments for Verilator.
    pub arguments: &'a [&'a str],
}

impl Verilator {
    fn find() -> io::Result<Self> {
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
        Ok(Self { program, root, level: 1 })
    }

    /// The same, with `-O2` for its models. That repays its time only for a small one.
    pub fn optimising(&self) -> Self {
        Self { level: 2, ..self.clone() }
    }

    /// Compiles and links a model, with the files and definitions that `shim` adds.
    /// The C++ goes to a folder of its own under `out`.
    pub fn compile(
        &self,
        model: &Model,
        out: &Path,
        shim: impl FnOnce(&mut cc::Build) -> &mut cc::Build,
    ) -> io::Result<()> {
        if !IS_LINKED {
            return Ok(());
        }
        let folder = out.join(model.class);
        let (slow, fast): (Vec<_>, Vec<_>) =
            self.translate(model, &folder)?.into_iter().partition(|file| runs_seldom(file));

        // Code that runs once is not worth optimising, and one unit parses the headers once.
        let include = |file: &PathBuf| format!("#include \"{}\"\n", file.display());
        fs::write(folder.join("slow.cpp"), slow.iter().map(include).collect::<String>())?;
        let slow = self.objects(&folder, &["slow.cpp".into()], 0)?;

        shim(&mut self.compiler(1))
            .include(&folder)
            .out_dir(&folder)
            .objects(self.objects(&folder, &fast, self.level)?)
            .objects(slow)
            .try_compile(model.class)
            .map_err(io::Error::other)
    }

    /// Compiles files from within their folder, so that ccache knows them again in another profile.
    fn objects(&self, folder: &Path, files: &[PathBuf], level: u32) -> io::Result<Vec<PathBuf>> {
        let package = env::current_dir()?;
        env::set_current_dir(folder)?;
        let objects = self.compiler(level).out_dir(folder).files(files).try_compile_intermediates();
        env::set_current_dir(package)?;
        objects.map_err(io::Error::other)
    }

    /// Compiles and links what all models share, with `more` files of the caller's. It comes last.
    pub fn compile_runtime(&self, more: &[&str]) -> io::Result<()> {
        if !IS_LINKED {
            return Ok(());
        }
        let files = ["verilated.cpp", "verilated_threads.cpp", "verilated_vcd_c.cpp"]
            .map(|file| self.root.join("include").join(file));
        self.compiler(1).files(files).files(more).try_compile("verilated").map_err(io::Error::other)
    }

    /// Fills `folder` with the model's C++, and names the files to compile.
    fn translate(&self, model: &Model, folder: &Path) -> io::Result<Vec<PathBuf>> {
        if folder.exists() {
            fs::remove_dir_all(folder)?;
        }
        let mut command = Command::new(&self.program);
        command.args(["--cc", "-O3", "--top-module", model.top, "--prefix", model.class]);
        // Linting is a check of its own. A newer Verilator's new warnings must not stop an install.
        command.args(["--x-initial", "unique", "-Wno-fatal", "--output-split", "60000"]);
        run(command.args(model.arguments).arg("--Mdir").arg(folder).args(model.sources))?;

        let mut files = Vec::new();
        for entry in fs::read_dir(folder)? {
            files.push(PathBuf::from(entry?.file_name()));
        }
        files.retain(|file| file.extension().is_some_and(|extension| extension == "cpp"));
        files.sort();
        Ok(files)
    }

    /// The level is the same in every profile, since an unoptimised model is too slow to test with.
    fn compiler(&self, level: u32) -> cc::Build {
        let mut build = cc::Build::new();
        build.cpp(true).std("c++17").opt_level(level).debug(false).warnings(false);
        build.includes(["include", "include/vltstd"].map(|folder| self.root.join(folder)));
        build.define("VM_TRACE", "1");
        build
    }
}

/// Whether the code in a file runs once, or only for a waveform.
fn runs_seldom(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    ["__Slow", "__Trace", "__Syms"].iter().any(|part| name.contains(part))
}
