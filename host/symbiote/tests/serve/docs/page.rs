//! A page of Markdown, cut into its prose, its fenced blocks and its comments.

use std::fs;
use std::path::{Path, PathBuf};

pub struct Page {
    /// From the root of the checkout.
    pub path: String,
    pub prose: String,
    pub pieces: Vec<Piece>,
}

/// A fenced block, or a comment.
pub struct Piece {
    pub line: usize,
    /// A block's first word, or [`COMMENT`].
    pub language: String,
    /// What follows that word.
    pub tag: String,
    pub text: String,
}

pub const COMMENT: &str = "<!--";

pub fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// The names of what a folder of the checkout holds, in order.
pub fn names_in(folder: &str) -> Vec<String> {
    let entries = fs::read_dir(in_checkout(folder)).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

impl Page {
    /// The README comes first.
    pub fn all() -> Vec<Self> {
        let docs = names_in("docs").into_iter().filter(|name| name.ends_with(".md"));
        let paths = ["README.md".to_owned()].into_iter().chain(docs.map(|it| format!("docs/{it}")));
        paths.map(|path| Self::read(&path)).collect()
    }

    pub fn read(path: &str) -> Self {
        Self::parse(path, &fs::read_to_string(in_checkout(path)).unwrap())
    }

    pub fn parse(path: &str, text: &str) -> Self {
        let (mut prose, mut pieces) = (String::new(), Vec::new());
        let mut lines = (1..).zip(text.lines());
        while let Some((line, opening)) = lines.next() {
            let start = opening.trim_start();
            let indent = &opening[..opening.len() - start.len()];
            let mut next = || {
                let (_, text) = lines.next().unwrap_or_else(|| panic!("{path}:{line}: no end"));
                text.strip_prefix(indent).unwrap_or(text)
            };
            if let Some(fence) = ["```", "~~~"].into_iter().find(|it| start.starts_with(it)) {
                let words = &start[fence.len()..];
                let (language, tag) = words.split_once(' ').unwrap_or((words, ""));
                let inside = std::iter::repeat_with(next).take_while(|text| *text != fence);
                let text = inside.flat_map(|text| [text, "\n"]).collect();
                pieces.push(Piece { line, language: language.into(), tag: tag.into(), text });
            } else if let Some(first) = start.strip_prefix(COMMENT) {
                let mut text = first.to_owned();
                while !text.ends_with("-->") {
                    text.extend(["\n", next()]);
                }
                let text = text.trim_end_matches("-->").trim().to_owned();
                pieces.push(Piece { line, language: COMMENT.into(), tag: String::new(), text });
            } else {
                prose.extend([opening, "\n"]);
            }
        }
        Self { path: path.into(), prose, pieces }
    }

    pub fn file_name(&self) -> &str {
        self.path.rsplit('/').next().unwrap()
    }

    /// What the prose has between backticks.
    pub fn spans(&self) -> impl Iterator<Item = &str> {
        self.prose.split("\n\n").flat_map(|paragraph| paragraph.split('`').skip(1).step_by(2))
    }

    pub fn fault(&self, line: usize, what: &str) -> String {
        format!("{}:{line}: {what}", self.path)
    }
}

impl Piece {
    /// What follows `start`, if this is a comment that starts so.
    pub fn comment(&self, start: &str) -> Option<&str> {
        self.text.strip_prefix(start).filter(|_| self.language == COMMENT)
    }

    /// Each command of a `console` block, with the output that is shown for it.
    pub fn exchanges(&self) -> Vec<(String, String)> {
        let text = format!("\n{}", self.text.replace("\\\n", ""));
        let exchanges =
            text.split("\n$ ").skip(1).map(|it| it.split_once('\n').unwrap_or((it, "")));
        exchanges.map(|(command, shown)| (command.into(), shown.into())).collect()
    }
}
