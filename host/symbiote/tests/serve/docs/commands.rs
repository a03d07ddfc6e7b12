//! Finds each `symbiote` and `make` on a page, run or not, and checks the words that follow it.

use std::collections::BTreeMap;
use std::fs;

use super::Faults;
use super::page::{Page, in_checkout};
use crate::served::Folder;

pub struct Known {
    /// The help of each subcommand.
    helps: BTreeMap<String, String>,
    makefile: String,
}

impl Known {
    pub fn ask() -> Self {
        let folder = Folder::new();
        let help = |name: &str| folder.run(&format!("symbiote help {name}")).output();
        let overview = help("");
        let listed = overview.lines().skip_while(|line| *line != "Commands:").skip(1);
        let names = listed.map_while(|line| line.split_whitespace().next());
        let helps = names.map(|name| (name.to_owned(), help(name))).collect();
        Self { helps, makefile: fs::read_to_string(in_checkout("Makefile")).unwrap() }
    }

    pub fn check(&self, page: &Page) -> Faults {
        let mut scripts: Vec<_> = page.spans().map(|span| span.replace('\n', " ")).collect();
        for piece in &page.pieces {
            match (&*piece.language, &*piece.tag) {
                ("sh", _) => scripts.push(piece.text.replace("\\\n", " ")),
                ("console", _) => scripts.extend(piece.exchanges().into_iter().map(|it| it.0)),
                ("text", "usage") => {
                    scripts.push(piece.text.replace("\n ", " ").replace(['[', ']', '|'], " "));
                }
                _ => {}
            }
        }
        let lines = scripts.iter().flat_map(|script| script.lines());
        let code = lines.filter_map(|line| line.split('#').next());
        let commands = code.flat_map(|line| line.split(['|', ';', '&', '(', ')']));
        let unknown = commands.filter_map(|command| Some((command, self.unknown_word(command)?)));
        unknown.map(|(command, word)| format!("{}: `{command}`: no `{word}`", page.path)).collect()
    }

    fn unknown_word<'a>(&self, command: &'a str) -> Option<&'a str> {
        // Assignments may come first.
        let mut words = command.split_whitespace().skip_while(|word| word.contains('='));
        match words.next()?.rsplit('/').next()? {
            "make" => words.take_while(|word| !word.contains('=')).find(|target| {
                !self.makefile.lines().any(|line| line.starts_with(&format!("{target}:")))
            }),
            "symbiote" => {
                let name = words.next().filter(|word| word.starts_with(char::is_lowercase))?;
                let Some(help) = self.helps.get(name) else { return Some(name) };
                let mut flags = words.filter_map(|word| word.split('=').next());
                flags.find(|flag| {
                    flag.starts_with("--") && !help.split_whitespace().any(|word| word == *flag)
                })
            }
            _ => None,
        }
    }
}
