//! Reads video as a user does, with the real ffmpeg, from clips that each test draws.

mod clip;
mod faults;
mod files;
mod rtsp;
#[cfg(feature = "sim")]
mod simulated;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

/// The directions of the cars in `road.y4m`, in order.
const DIRECTIONS: &str = "direction\nright\nleft\nright\nleft\n";

/// A working directory that holds `road.y4m`, in which four cars pass.
struct Folder(TempDir);

#[derive(Debug)]
struct Ended {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

/// Declares a video table. `more` is empty, or options after a comma.
fn table(name: &str, path: &str, more: &str) -> String {
    format!("CREATE TABLE {name} WITH ('connector' = 'video', 'path' = '{path}'{more});\n")
}

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("road.y4m", clip::road(4));
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The statistics of the table `v`, after a run with `--stats stats.json`.
    fn video_statistics(&self) -> serde_json::Value {
        let all: serde_json::Value = serde_json::from_slice(&self.read("stats.json")).unwrap();
        all["sources"]["v"]["video"].clone()
    }

    fn ffmpeg(&self, arguments: &str) {
        let mut command = Command::new("ffmpeg");
        command.current_dir(&self.0).args(["-v", "error", "-y"]).args(arguments.split(' '));
        assert!(command.status().expect("`scripts/setup video` installs ffmpeg").success());
    }

    /// `symbiote VERB q.sql FLAGS`, on a script.
    fn command(&self, verb_and_flags: &str, script: &str) -> Command {
        self.write("q.sql", script);
        let mut command = Command::new(env!("CARGO_BIN_EXE_symbiote"));
        command.current_dir(&self.0).args(verb_and_flags.split(' ')).arg("q.sql");
        command
    }

    fn symbiote(&self, verb_and_flags: &str, script: &str) -> Ended {
        Ended::of(&mut self.command(verb_and_flags, script))
    }

    /// Selects from the video at a path, and writes `stats.json`.
    fn select(&self, columns: &str, path: &str) -> Ended {
        let script = table("v", path, "") + &format!("SELECT {columns} FROM v");
        self.symbiote("run --stats stats.json", &script)
    }
}

impl Ended {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Self { status: output.status.code(), stdout, stderr }
    }

    /// The output of a run that succeeded with nothing to say.
    #[track_caller]
    fn output(self) -> String {
        assert_eq!((self.status, &*self.stderr), (Some(0), ""));
        self.stdout
    }

    #[track_caller]
    fn assert_failed(&self, part: &str) {
        let is_explained = self.stderr.starts_with("error: ") && self.stderr.contains(part);
        assert!(matches!(self.status, Some(1..)) && is_explained, "{self:?}");
    }
}
