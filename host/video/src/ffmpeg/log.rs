//! Reads ffmpeg's standard error, which has a line for each packet and for each fault.

use std::io::{BufRead, BufReader, Read};
use std::sync::atomic::{AtomicU64, Ordering};

use symbiote_model::video::Source;

/// A longer line is passed over, as half a password could not be found in it.
const LINE_BYTES: u64 = 4096;

/// What ffmpeg says, beside what that means.
const MEANINGS: [(&str, &str); 5] = [
    ("not on whitelist", "it is not a video in a format that Symbiote reads"),
    ("matches no streams", "it has no video track"),
    ("moov atom not found", "it is not a whole video: the index that an MP4 ends with is missing"),
    ("401 Unauthorized", "the camera refuses the user or the password"),
    ("Invalid data found when processing input", "it is not a video, or is damaged"),
];

/// The faults that ffmpeg has told of. They hold no credential.
#[derive(Default)]
pub struct Complaints {
    pub first: Option<String>,
    last: Option<String>,
    meaning: Option<&'static str>,
}

impl Complaints {
    /// Why ffmpeg gave up, given that it has.
    pub fn cause(&self) -> Option<String> {
        let said = || self.last.as_ref().map(|last| format!("ffmpeg says \"{last}\""));
        self.meaning.map(String::from).or_else(said)
    }

    fn note(&mut self, line: &str, source: &Source) {
        let known = MEANINGS.iter().find(|(words, _)| line.contains(words));
        self.meaning = self.meaning.or(known.map(|(_, meaning)| *meaning));
        self.last = Some(tidied(line, source));
        self.first = self.first.take().or_else(|| self.last.clone());
    }
}

/// Reads to the end, and adds the size of each packet to `bytes`.
pub fn read(log: impl Read, source: &Source, bytes: &AtomicU64) -> Complaints {
    let (mut log, mut complaints) = (BufReader::new(log), Complaints::default());
    let mut line = Vec::new();
    while log.by_ref().take(LINE_BYTES).read_until(b'\n', &mut line).is_ok_and(|read| read > 0) {
        let text = String::from_utf8_lossy(&line);
        if !text.ends_with('\n') {
            let _ = log.skip_until(b'\n');
        } else if let Some(size) = packet_size(&text) {
            bytes.fetch_add(size, Ordering::Relaxed);
        } else if !text.starts_with(['#', ' ', '\n']) {
            complaints.note(&text, source);
        }
        line.clear();
    }
    complaints
}

/// A packet's line has its track, two times, its duration, its size and its checksum.
fn packet_size(line: &str) -> Option<u64> {
    line.strip_prefix("0,")?.split(',').nth(3)?.trim().parse().ok()
}

/// A line without the speaker's address, any URL, any password, or control characters.
fn tidied(mut line: &str, source: &Source) -> String {
    while let Some((_, rest)) = line.strip_prefix('[').and_then(|rest| rest.split_once("] ")) {
        line = rest;
    }
    let is_url = |word: &&str| word.contains("://") || word.starts_with("file:");
    let words: Vec<_> = line.split_whitespace().filter(|word| !is_url(word)).collect();
    let mut line = words.join(" ").replace(char::is_control, "");
    if let Source::Rtsp(rtsp) = source
        && let Some((before, path)) = rtsp.url.expose().split_once(&rtsp.address)
    {
        let password = before.strip_suffix('@').and_then(|login| login.splitn(3, ':').nth(2));
        for secret in [password.unwrap_or_default(), path.trim_start_matches('/')] {
            line = if secret.is_empty() { line } else { line.replace(secret, "***") };
        }
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packets_are_counted_and_no_complaint_holds_a_credential() {
        let url = "rtsp://ann:hunter2@camera:554/token=abc";
        let log = format!(
            "#tb 0: 1/90000\n0, 0, 0, 40, 700, 0x1\n0, 1, 1, 40, 42, 0x2, F=0x0\n\
             [rtsp @ 0x55] failed: 400 hunter2 is wrong for token=abc\n{url}: Server returned 400\n"
        );
        let bytes = AtomicU64::new(0);
        let complaints = read(log.as_bytes(), &Source::parse(url).unwrap(), &bytes);

        assert_eq!(bytes.into_inner(), 742);
        assert_eq!(complaints.cause().unwrap(), "ffmpeg says \"Server returned 400\"");
        assert_eq!(complaints.first.unwrap(), "failed: 400 *** is wrong for ***");
    }
}
