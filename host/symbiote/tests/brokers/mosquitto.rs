//! A Mosquitto of the test's own, on a free port of loopback.

use std::io::Write;
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};

use crate::{Folder, SOCKETS, comes, signal, spawn};

const MISSING: &str = "install mosquitto, mosquitto-clients and openssl";

pub struct Mosquitto {
    pub folder: Folder,
    port: String,
    child: Option<Child>,
}

impl Mosquitto {
    /// One that has yet to start, with these lines in its configuration. It keeps its sessions when
    /// it is stopped.
    pub fn new(settings: &str) -> Self {
        let _lock = SOCKETS.lock().unwrap();
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let folder = Folder::new("");
        let common = "user root\npersistence true\nlog_dest file log\nlog_type information\nlog_type subscribe";
        folder.write("conf", &format!("{common}\nlistener {port} 127.0.0.1\n{settings}\n"));
        Self { folder, port: port.to_string(), child: None }
    }

    pub fn open() -> Self {
        let mut broker = Self::new("allow_anonymous true");
        broker.start();
        broker
    }

    /// The options of a table, with `more` after them.
    pub fn topic(&self, name: &str, more: &str) -> String {
        format!(
            "'connector' = 'mqtt', 'broker' = '127.0.0.1:{}', 'topic' = '{name}'{more}",
            self.port
        )
    }

    fn command(&self, line: &str) -> Command {
        let (mut words, path) = (line.split_whitespace(), std::env::var("PATH").unwrap());
        let mut command = Command::new(words.next().unwrap());
        command.args(words).env("PATH", path + ":/usr/sbin").current_dir(self.folder.path(""));
        command
    }

    /// Runs a tool in its folder.
    pub fn prepare(&self, line: &str) {
        let tool = spawn(self.command(line).stderr(Stdio::piped())).expect(MISSING);
        let output = tool.wait_with_output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }

    pub fn start(&mut self) {
        self.folder.write("log", "");
        let child = self
            .child
            .insert(spawn(self.command("mosquitto -c conf").stderr(Stdio::null())).expect(MISSING));
        comes(|| {
            self.folder.read("log").contains(" running") || child.try_wait().unwrap().is_some()
        });
        assert!(self.folder.read("log").contains(" running"), "{}", self.folder.read("log"));
    }

    pub fn stop(&mut self) {
        let mut child = self.child.take().unwrap();
        signal(&child, "TERM");
        child.wait().unwrap();
    }

    /// Waits until there have been so many subscriptions to a topic since it started.
    #[track_caller]
    pub fn await_subscriptions(&self, topic: &str, count: usize) {
        assert!(comes(|| self.folder.read("log").matches(&format!(" {topic}\n")).count() >= count));
    }

    pub fn send(&self, topic: &str, messages: &[impl AsRef<str>]) {
        let line = format!("mosquitto_pub -h 127.0.0.1 -p {} -q 1 -l -t {topic}", self.port);
        let mut child = spawn(self.command(&line).stdin(Stdio::piped())).expect(MISSING);
        let lines: String = messages.iter().map(|it| format!("{}\n", it.as_ref())).collect();
        child.stdin.take().unwrap().write_all(lines.as_bytes()).unwrap();
        assert!(child.wait().unwrap().success());
    }
}

impl Drop for Mosquitto {
    fn drop(&mut self) {
        if let Some(child) = &mut self.child {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}
