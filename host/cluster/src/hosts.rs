//! The processes of a cluster, as a file lists them: an address on each line.

use std::fs::File;
use std::io::{self, Read};
use std::net::ToSocketAddrs;
use std::path::Path;

use socket2::SockAddr;

/// Each process has two threads and a socket for each other one.
pub const MOST_PROCESSES: usize = 256;

const MOST_BYTES: u64 = 1 << 20;
const UNIX: &str = "unix:";
const GENERATED: &str = "# Generated for a local cluster\n";

/// The address of each process: `HOST:PORT`, or `unix:PATH`.
#[derive(Clone, Debug)]
pub struct Hosts {
    addresses: Vec<String>,
    /// Whether a leader has made the list for its children. Their addresses then tell a user nothing.
    pub(crate) is_generated: bool,
}

impl Hosts {
    /// Reads a file, or says where and why it is wrong.
    pub fn read(path: &Path) -> Result<Self, String> {
        let mut text = String::new();
        let read =
            File::open(path).and_then(|it| it.take(MOST_BYTES + 1).read_to_string(&mut text));
        match read {
            Err(why) => Err(format!("cannot read {}: {why}", path.display())),
            Ok(bytes) if bytes as u64 > MOST_BYTES => {
                Err(format!("{} is longer than the limit of 1 MiB for hosts", path.display()))
            }
            Ok(_) => Self::parse(&text, &path.display().to_string()),
        }
    }

    /// So many processes on this machine, with their sockets in a folder.
    pub fn within(folder: &Path, processes: usize) -> Self {
        let address = |process| format!("{UNIX}{}/{process}", folder.display());
        Self { addresses: (0..processes).map(address).collect(), is_generated: true }
    }

    fn parse(text: &str, origin: &str) -> Result<Self, String> {
        let mut addresses = Vec::new();
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').split(['\n'])) {
            let address = without_comment(line).trim().to_owned();
            let fault = match addresses.iter().position(|known| *known == address) {
                _ if address.is_empty() => continue,
                Some(process) => format!("`{address}` is already that of process {process}"),
                None if !is_address(&address) => format!("`{address}` is not an address"),
                None if addresses.len() == MOST_PROCESSES => {
                    format!("it is past the limit of {MOST_PROCESSES} processes")
                }
                None => {
                    addresses.push(address);
                    continue;
                }
            };
            return Err(format!("{origin}:{number}: {fault}\n  {HELP}"));
        }
        match addresses.is_empty() {
            true => Err(format!("{origin} names no host\n  {HELP}")),
            false => Ok(Self { addresses, is_generated: text.starts_with(GENERATED) }),
        }
    }

    /// How many processes there are.
    pub fn count(&self) -> usize {
        self.addresses.len()
    }

    /// The text of a file that lists them.
    pub fn text(&self) -> String {
        format!("{}{}", if self.is_generated { GENERATED } else { "" }, self.addresses.join("\n"))
    }

    /// What messages call a process.
    pub(crate) fn name(&self, process: usize) -> String {
        match self.is_generated {
            true => format!("process {process}"),
            false => format!("process {process} ({})", self.addresses[process]),
        }
    }

    pub(crate) fn resolve(&self, process: usize) -> io::Result<Vec<SockAddr>> {
        let address = &self.addresses[process];
        match address.strip_prefix(UNIX) {
            Some(path) => Ok(vec![SockAddr::unix(path)?]),
            None => Ok(address.to_socket_addrs()?.map(SockAddr::from).collect()),
        }
    }
}

const HELP: &str = "help: give each process a line with its own HOST:PORT, such as 10.0.0.1:7430";

/// A comment starts at a `#` that starts a word.
fn without_comment(line: &str) -> &str {
    let starts_word = |&at: &usize| line[..at].chars().next_back().is_none_or(char::is_whitespace);
    line.match_indices('#').map(|(at, _)| at).find(starts_word).map_or(line, |at| &line[..at])
}

fn is_address(text: &str) -> bool {
    let is_host = |host: &str| {
        let is_bracketed = host.starts_with('[') && host.ends_with(']');
        let is_plain = |it: char| it.is_alphanumeric() || "._-".contains(it);
        is_bracketed || !host.is_empty() && host.chars().all(is_plain)
    };
    let has_port =
        |(host, port): (&str, &str)| is_host(host) && port.parse().is_ok_and(|it: u16| it > 0);
    text.len() > UNIX.len() && text.starts_with(UNIX) || text.rsplit_once(':').is_some_and(has_port)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_blank_lines_and_windows_habits_are_passed_over() {
        let text =
            "\u{feff}# the leader\r\na.example:7430 # first\r\n\r\n  [::1]:7431\r\nunix:/a#b";
        let hosts = Hosts::parse(text, "hosts").unwrap();
        assert_eq!(hosts.addresses, ["a.example:7430", "[::1]:7431", "unix:/a#b"]);
    }

    #[test]
    fn a_bad_line_is_named() {
        let many: String = (1..=300).map(|port| format!("a:{port}\n")).collect();
        for (text, fault) in [
            ("a:1\nb", "hosts:2: `b` is not an address"),
            ("a:0", "hosts:1: `a:0` is not an address"),
            ("a:1 b:2", "hosts:1: `a:1 b:2` is not an address"),
            ("a:1\n\na:1", "hosts:3: `a:1` is already that of process 0"),
            ("# none", "hosts names no host"),
            (&many, "hosts:257: it is past the limit of 256 processes"),
        ] {
            assert_eq!(Hosts::parse(text, "hosts").unwrap_err().lines().next(), Some(fault));
        }
    }
}
