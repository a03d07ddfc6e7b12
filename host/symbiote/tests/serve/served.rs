//! A server in a folder of its own, and the ways to talk to it.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;
use ureq::http::{HeaderMap, Request};

use crate::{DEADLINE, eventually};

pub const SYMBIOTE: &str = env!("CARGO_BIN_EXE_symbiote");

pub struct Folder(TempDir);

pub struct Served {
    pub folder: Folder,
    pub address: String,
    flags: String,
    process: Child,
}

#[derive(Debug)]
pub struct Ended {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
    pub is_whole: bool,
}

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// A shell that finds `symbiote`, and has no setting from outside the test.
    pub fn shell(&self, line: &str) -> Command {
        let built = PathBuf::from(SYMBIOTE).with_file_name("");
        let path = format!("{}:{}", built.display(), std::env::var("PATH").unwrap());
        let mut shell = Command::new("sh");
        shell.env_clear().env("PATH", path).current_dir(&self.0).args(["-c", line]);
        shell.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        shell
    }

    pub fn run(&self, line: &str) -> Ended {
        Ended::of(self.shell(line).spawn().unwrap())
    }

    pub fn serve(self, flags: &str) -> Served {
        self.start(format!("serve --listen 127.0.0.1:0 {flags}"))
    }

    /// A node has the routes of a server.
    pub fn node(self, flags: &str) -> Served {
        self.start(format!("node --listen 127.0.0.1:0 {flags}"))
    }

    fn start(self, flags: String) -> Served {
        let (process, address) = self.launch(&flags);
        Served { folder: self, address, flags, process }
    }

    fn launch(&self, flags: &str) -> (Child, String) {
        let mut command = self.shell(&format!("exec symbiote {flags}"));
        let mut process = command.stderr(File::create(self.path("log")).unwrap()).spawn().unwrap();
        let mut address = None;
        eventually("the server listens", || {
            let log = self.read("log");
            assert!(process.try_wait().unwrap().is_none(), "{}", self.read("log"));
            let mut entries = log.lines().filter_map(|line| line.parse::<Value>().ok());
            let listening = entries.find(|entry| entry["message"] == "listening");
            address = listening.map(|entry| entry["address"].as_str().unwrap().to_owned());
            address.is_some()
        });
        (process, address.unwrap())
    }
}

impl Served {
    pub fn new(flags: &str) -> Self {
        Folder::new().serve(flags)
    }

    /// Sends a signal, and returns the exit status.
    pub fn signal(&mut self, name: &str) -> Option<i32> {
        self.folder.run(&format!("kill -{name} {}", self.process.id())).output();
        eventually("the server exits", || self.process.try_wait().unwrap().is_some());
        self.process.wait().unwrap().code()
    }

    pub fn start_again(&mut self, more_flags: &str) {
        (self.process, self.address) = self.folder.launch(&format!("{} {more_flags}", self.flags));
    }

    pub fn start_again_on_the_same_port(&mut self) {
        self.flags = self.flags.replace("127.0.0.1:0", &self.address);
        self.start_again("");
    }

    pub fn spawn(&self, line: &str) -> Child {
        let mut shell = self.folder.shell(line);
        shell.env("SYMBIOTE_SERVER", &self.address).stdin(Stdio::piped()).spawn().unwrap()
    }

    /// Runs a line of shell, in which `symbiote` talks to this server.
    pub fn run(&self, line: &str) -> Ended {
        Ended::of(self.spawn(line))
    }

    /// `call` is a method and a path.
    pub fn http(&self, call: &str, headers: &[(&str, &str)], body: &str) -> Reply {
        let (method, path) = call.split_once(' ').unwrap();
        let request =
            Request::builder().method(method).uri(format!("http://{}{path}", self.address));
        let request = headers.iter().fold(request, |it, (name, value)| it.header(*name, *value));
        let config = ureq::Agent::config_builder().proxy(None).http_status_as_error(false);
        let agent = config.timeout_global(Some(DEADLINE)).build().new_agent();
        let (head, body) = agent.run(request.body(body).unwrap()).unwrap().into_parts();
        let mut bytes = Vec::new();
        let is_whole = body.into_reader().read_to_end(&mut bytes).is_ok();
        let text = String::from_utf8(bytes).unwrap();
        Reply { status: head.status.as_u16(), headers: head.headers, text, is_whole }
    }

    pub fn get(&self, path: &str) -> Reply {
        self.http(&format!("GET {path}"), &[], "")
    }

    pub fn post(&self, path: &str, body: &str) -> Reply {
        self.http(&format!("POST {path}"), &[], body)
    }

    #[track_caller]
    pub fn submit(&self, name: &str, sql: &str) {
        self.post(&format!("/v1/queries?name={name}"), sql).json();
    }

    #[track_caller]
    pub fn push(&self, stream: &str, rows: &str) -> Value {
        self.post(&format!("/v1/streams/{stream}/rows"), rows).json()
    }

    pub fn query(&self, name: &str) -> Value {
        self.get(&format!("/v1/queries/{name}")).json()
    }

    /// A connection on which these bytes have been sent.
    pub fn connect(&self, sent: &str) -> BufReader<TcpStream> {
        let mut socket = TcpStream::connect(&self.address).unwrap();
        socket.set_read_timeout(Some(DEADLINE)).unwrap();
        socket.write_all(sent.as_bytes()).unwrap();
        BufReader::new(socket)
    }

    /// A subscriber that has been let in, and reads no further.
    pub fn stalled_subscriber(&self, query: &str) -> BufReader<TcpStream> {
        let request =
            format!("GET /v1/queries/{query}/results HTTP/1.1\r\nHost: localhost\r\n\r\n");
        let mut socket = self.connect(&request);
        assert_eq!(line(&mut socket), "HTTP/1.1 200 OK");
        socket
    }

    pub fn metric(&self, series: &str) -> Option<f64> {
        let page = self.get("/metrics").rows();
        page.lines().find_map(|line| line.strip_prefix(&format!("{series} "))?.parse().ok())
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

pub fn line(reader: &mut impl BufRead) -> String {
    let mut line = String::new();
    reader.read_line(&mut line).unwrap();
    line.trim_end().to_owned()
}

impl Ended {
    pub fn of(process: Child) -> Self {
        let output = process.wait_with_output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Self { status: output.status.code(), stdout, stderr }
    }

    /// The output of a command that succeeded with nothing to say.
    #[track_caller]
    pub fn output(self) -> String {
        assert_eq!((self.status, &*self.stderr), (Some(0), ""));
        self.stdout
    }

    #[track_caller]
    pub fn assert_failed(&self, status: i32, part: &str) {
        let is_explained = self.stderr.starts_with("error: ") && self.stderr.contains(part);
        assert!(self.status == Some(status) && is_explained, "{self:?}");
    }
}

impl Reply {
    /// The text of a reply that succeeded, and ended properly.
    #[track_caller]
    pub fn rows(self) -> String {
        assert!(self.status < 300 && self.is_whole, "{self:?}");
        self.text
    }

    #[track_caller]
    pub fn json(self) -> Value {
        self.rows().parse().unwrap()
    }

    #[track_caller]
    pub fn assert_refused(&self, status: u16, kind: &str, part: &str) {
        let error = &self.text.parse::<Value>().unwrap_or_default()["error"];
        let is_explained = error["message"].as_str().is_some_and(|it| it.contains(part));
        assert!(self.status == status && error["kind"] == kind && is_explained, "{self:?}");
        assert_eq!(self.headers["content-type"], "application/json");
        assert_eq!(self.headers["x-content-type-options"], "nosniff");
    }
}
