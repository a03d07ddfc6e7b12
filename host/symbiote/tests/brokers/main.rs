//! Runs the `symbiote` command against a real Mosquitto, librdkafka's mock cluster and Cyclone DDS.

mod cluster;
#[cfg(feature = "dds")]
mod dds;
mod embedded;
#[cfg(feature = "cluster")]
mod kafka_shared;
mod kafka_sink;
mod kafka_source;
mod mosquitto;
mod mqtt;
#[cfg(all(feature = "service", feature = "sim"))]
mod profile;

use std::fs::{self, File};
use std::io::{self, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::thread::sleep;
use std::time::{Duration, Instant};

use tempfile::TempDir;

const DEADLINE: Duration = Duration::from_secs(60);

/// Checkpoints all the time, or only at the start and at a clean stop.
const OFTEN: &str = "--state state --checkpoint-every 20ms";
const SELDOM: &str = "--state state --checkpoint-every 1h";

/// Waits for a condition, and says whether it came.
fn comes(mut is_met: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !is_met() {
        if start.elapsed() > DEADLINE {
            return false;
        }
        sleep(Duration::from_millis(20));
    }
    true
}

fn messages(numbers: Range<u32>) -> Vec<String> {
    numbers.map(|n| format!("{{\"n\":{n}}}")).collect()
}

/// The lines of a text that are numbers, in order of size.
fn numbers(text: &str) -> Vec<u32> {
    let mut numbers: Vec<_> = text.lines().filter_map(|line| line.parse().ok()).collect();
    numbers.sort_unstable();
    numbers
}

/// A child has a copy of every socket until its program is loaded, so a port is closed and bound
/// again only under this lock.
static SOCKETS: Mutex<()> = Mutex::new(());

fn spawn(command: &mut Command) -> io::Result<Child> {
    let _lock = SOCKETS.lock().unwrap();
    let mut child = command.spawn()?;
    let arguments = format!("/proc/{}/cmdline", child.id());
    while fs::read(&arguments).is_ok_and(|it| it.is_empty()) && child.try_wait()?.is_none() {
        sleep(Duration::from_millis(1));
    }
    Ok(child)
}

fn signal(child: &Child, name: &str) {
    let kill =
        spawn(Command::new("sh").args(["-c", "kill -s $0 $1", name, &child.id().to_string()]));
    assert!(kill.unwrap().wait().unwrap().success());
}

/// A working directory that holds `q.sql`.
struct Folder(TempDir);

impl Folder {
    fn new(script: &str) -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("q.sql", script);
        folder
    }

    /// Its query gives the numbers in a topic.
    fn reading(topic: &str) -> Self {
        Self::new(&format!("CREATE TABLE t (n INT) WITH ({topic}); SELECT n FROM t"))
    }

    /// Its query copies the numbers below `count` from a file to a topic.
    fn writing(topic: &str, count: u32, follows: bool) -> Self {
        let folder = Self::new(&format!(
            "CREATE TABLE f (n INT) WITH ('path' = 'in.jsonl', 'follow' = '{follows}');
             CREATE TABLE t (n INT) WITH ({topic});
             INSERT INTO t SELECT n FROM f"
        ));
        folder.write("in.jsonl", "");
        folder.append(0..count);
        folder
    }

    fn append(&self, numbers: Range<u32>) {
        let lines: String = messages(numbers).into_iter().map(|line| line + "\n").collect();
        let mut file = File::options().append(true).open(self.path("in.jsonl")).unwrap();
        file.write_all(lines.as_bytes()).unwrap();
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    fn start(&self, verb: &str, flags: &str) -> Running<'_> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_symbiote"));
        self.launch(command.args([verb, "q.sql"]).args(flags.split_whitespace()))
    }

    fn launch(&self, command: &mut Command) -> Running<'_> {
        command.current_dir(&self.0);
        let [out, err] = ["stdout", "stderr"].map(|name| File::create(self.path(name)).unwrap());
        let child = spawn(command.stdin(Stdio::null()).stdout(out).stderr(err)).unwrap();
        Running { folder: self, child }
    }

    fn run(&self, flags: &str) -> Running<'_> {
        self.start("run", &format!("--stats stats.json {flags}"))
    }
}

/// The command. Dropping it sends SIGKILL.
struct Running<'a> {
    folder: &'a Folder,
    child: Child,
}

impl Running<'_> {
    /// Waits until a file is as wanted, and gives its text.
    #[track_caller]
    fn until(&mut self, name: &str, is_met: impl Fn(&str) -> bool) -> String {
        comes(|| is_met(&self.folder.read(name)) || self.child.try_wait().unwrap().is_some());
        let text = self.folder.read(name);
        assert!(is_met(&text), "{name} is {text:.500}\n{}", self.folder.read("stderr"));
        text
    }

    /// Waits for so many numbers, and gives all that there are.
    #[track_caller]
    fn numbers(&mut self, count: usize) -> Vec<u32> {
        numbers(&self.until("stdout", |text| text.ends_with('\n') && numbers(text).len() >= count))
    }

    #[track_caller]
    fn warns(&mut self, part: &str, times: usize) {
        let warnings = self.until("stderr", |text| text.matches(part).count() >= times);
        assert_eq!(warnings.matches(part).count(), times, "{warnings}");
    }

    /// Waits for its end, and gives its errors. It has no status if it dies of a signal.
    #[track_caller]
    fn ends_with(mut self, status: impl Into<Option<i32>>) -> String {
        let has_ended = comes(|| self.child.try_wait().unwrap().is_some());
        let stderr = self.folder.read("stderr");
        assert!(has_ended && self.child.wait().unwrap().code() == status.into(), "{stderr}");
        stderr
    }

    /// Holds it still for a while, so that it finds all at once whatever is done meanwhile.
    fn hold(&self, meanwhile: impl FnOnce()) {
        signal(&self.child, "STOP");
        meanwhile();
        signal(&self.child, "CONT");
    }

    /// Sends SIGTERM. A run that does not end in time is cut short, and leaves no statistics.
    #[track_caller]
    fn stop(self) {
        let statistics = self.folder.path("stats.json");
        signal(&self.child, "TERM");
        assert!(!self.ends_with(None).contains("error: "));
        fs::remove_file(statistics).unwrap();
    }

    #[track_caller]
    fn fails(self, part: &str) {
        let error = self.ends_with(1);
        assert!(error.contains(part) && error.contains("\n  help: "), "{error}");
        assert!(!error.contains("xyzzy"), "a password is in {error}");
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
