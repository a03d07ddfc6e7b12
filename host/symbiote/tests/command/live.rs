//! Pipes at either end.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use crate::{CARS, FASTEST, FASTEST_CSV, Folder};

/// Only a hung command takes this long.
pub const HUNG: Duration = Duration::from_secs(120);

fn start(folder: &Folder, arguments: &str) -> Child {
    folder.command(arguments).stdin(Stdio::piped()).spawn().unwrap()
}

/// Gives a stream's next line on each call, and fails rather than waits for ever.
pub fn lines(stream: impl Read + Send + 'static) -> impl Fn() -> String {
    let (sender, receiver) = mpsc::channel();
    let mut lines = BufReader::new(stream).lines().map_while(Result::ok);
    thread::spawn(move || lines.try_for_each(|line| sender.send(line)));
    move || receiver.recv_timeout(HUNG).unwrap()
}

pub fn assert_windows_close_while_input_is_open(device: &str) {
    let folder = Folder::reading_stdin(FASTEST);
    let mut child = start(&folder, &format!("run q.sql --device {device}"));
    let mut stdin = child.stdin.take().unwrap();
    let next = lines(child.stdout.take().unwrap());
    let expected: Vec<_> = FASTEST_CSV.lines().collect();
    stdin.write_all(CARS.as_bytes()).unwrap();
    assert_eq!([next(), next()], expected[..2]);
    drop(stdin);
    assert_eq!(next(), expected[2]);
    assert!(child.wait().unwrap().success());
}

#[test]
fn windows_close_while_input_is_open() {
    assert_windows_close_while_input_is_open("cpu");
}

#[test]
fn a_timeout_closes_the_windows_of_a_silent_pipe_with_the_rows_in_its_slack() {
    let options = "'connector' = 'stdin', 'timeout' = '50 ms', 'slack' = '9'";
    let folder = Folder::reading(options, FASTEST);
    let mut child = start(&folder, "run q.sql");
    let mut stdin = child.stdin.take().unwrap();
    let (next, warning) =
        (lines(child.stdout.take().unwrap()), lines(child.stderr.take().unwrap()));
    stdin.write_all(CARS.as_bytes()).unwrap();
    assert_eq!([next(), next(), next()], FASTEST_CSV.lines().collect::<Vec<_>>()[..]);
    stdin.write_all(b"2024-03-01 08:01:59,99\n2024-03-01 08:02:00,33\n").unwrap();
    assert_eq!(next(), "2024-03-01T08:02:00Z,33");
    assert!(warning().starts_with("warning: <stdin>:5: dropped a late row"));
    drop(stdin);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_live_source_warns_at_once_and_goes_on() {
    let folder = Folder::reading_stdin(FASTEST);
    let mut child = start(&folder, "run q.sql");
    let mut stdin = child.stdin.take().unwrap();
    let next = lines(child.stderr.take().unwrap());
    writeln!(stdin, "{CARS}noon,1").unwrap();
    assert!(next().starts_with("warning: <stdin>:5: skipped a malformed row"));
    assert!(next().starts_with("  help: "));
    writeln!(stdin, "2024-03-01 08:00:00,99").unwrap();
    assert!(next().starts_with("warning: <stdin>:6: dropped a late row"));
    drop(stdin);
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    assert_eq!(output.stdout, FASTEST_CSV.as_bytes());
}

#[test]
fn a_closed_output_ends_the_command_quietly() {
    let folder = Folder::new(FASTEST);
    for arguments in ["run q.sql", "explain q.sql"] {
        let (_, closed) = io::pipe().unwrap();
        let output = folder.command(arguments).stdout(closed).output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
    }
}

#[test]
fn one_writer_may_fill_two_pipes_in_any_order() {
    let folder = Folder::reading_stdin(
        "CREATE TABLE more (seen TIMESTAMP, speed INT, WATERMARK FOR seen AS seen)
         WITH ('path' = 'more.fifo');
         CREATE VIEW every_car AS SELECT * FROM cars UNION ALL SELECT * FROM more;
         SELECT COUNT(*) AS n FROM TUMBLE(TABLE every_car, DESCRIPTOR(seen), INTERVAL '1' DAY)
         GROUP BY window_start, window_end;",
    );
    let fifo = folder.0.path().join("more.fifo");
    assert!(Command::new("mkfifo").arg(&fifo).status().unwrap().success());
    let mut child = start(&folder, "run q.sql");
    let mut stdin = child.stdin.take().unwrap();
    let next = lines(child.stdout.take().unwrap());
    thread::spawn(move || {
        // Far more than a pipe holds, while the other source is behind and silent.
        let rows = "2024-03-01 09:00:00,50\n".repeat(20_000);
        stdin.write_all(format!("seen,speed\n{rows}").as_bytes())?;
        std::fs::write(fifo, CARS)
    });
    assert_eq!([next(), next()], ["n", "20003"]);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_limit_ends_a_query_whose_input_goes_on() {
    let folder = Folder::reading_stdin("SELECT speed FROM cars LIMIT 2");
    let mut child = start(&folder, "run q.sql");
    let mut stdin = child.stdin.take().unwrap();
    stdin.write_all(CARS.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(0), &b"speed\n52\n71\n"[..]));
}
