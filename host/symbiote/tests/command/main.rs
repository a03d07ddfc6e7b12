//! Runs the `symbiote` command as a user does, each test in a folder of its own.

#[cfg(feature = "cluster")]
mod cluster;
mod crashes;
mod describe;
mod devices;
mod generator;
mod globs;
mod live;
#[cfg(feature = "sim")]
mod profile;
mod run;
#[cfg(feature = "sim")]
mod simulated;
mod sinks;
mod state;
mod usage;

use std::fs;
use std::process::{Command, Stdio};

use tempfile::TempDir;

const SYMBIOTE: &str = env!("CARGO_BIN_EXE_symbiote");

const CARS: &str = "seen,speed\n\
    2024-03-01 08:00:10,52\n\
    2024-03-01 08:00:40,71\n\
    2024-03-01 08:01:05,48\n";

const FASTEST: &str = "SELECT window_start, MAX(speed) AS fastest
    FROM TUMBLE(TABLE cars, DESCRIPTOR(seen), INTERVAL '1' MINUTE)
    GROUP BY window_start, window_end;";

const FASTEST_CSV: &str =
    "window_start,fastest\n2024-03-01T08:00:00Z,71\n2024-03-01T08:01:00Z,48\n";

/// A working directory that holds `cars.csv` and `q.sql`.
struct Folder(TempDir);

#[derive(Debug)]
struct Ended {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn new(select: &str) -> Self {
        Self::reading("'connector' = 'file', 'path' = 'cars.csv'", select)
    }

    fn reading_stdin(select: &str) -> Self {
        Self::reading("'connector' = 'stdin', 'on-error' = 'skip'", select)
    }

    fn reading(options: &str, select: &str) -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("cars.csv", CARS);
        let table = "CREATE TABLE cars (seen TIMESTAMP, speed INT, WATERMARK FOR seen AS seen)";
        folder.write("q.sql", &format!("{table} WITH ({options}, 'format' = 'csv');\n{select}"));
        folder
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn json(&self, name: &str) -> serde_json::Value {
        self.read(name).parse().unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(SYMBIOTE);
        command.current_dir(&self.0).args(arguments.split_whitespace());
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn symbiote(&self, arguments: &str) -> Ended {
        Ended::of(&mut self.command(arguments))
    }

    /// Runs a line in which `symbiote` is the command under test.
    fn in_shell(&self, line: &str) -> Ended {
        let line = line.replace("symbiote", "\"$0\"");
        Ended::of(Command::new("sh").current_dir(&self.0).args(["-c", &line, SYMBIOTE]))
    }
}

impl Ended {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            status: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// The output of a run that succeeded with nothing to say.
    #[track_caller]
    fn output(self) -> String {
        assert_eq!((self.status, &*self.stderr), (Some(0), ""));
        self.stdout
    }

    #[track_caller]
    fn assert_failed(&self, status: i32, part: &str) {
        let is_explained = self.stderr.starts_with("error: ") && self.stderr.contains(part);
        assert!(self.status == Some(status) && is_explained, "{self:?}");
    }
}
