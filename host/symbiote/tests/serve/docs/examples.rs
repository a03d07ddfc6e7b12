//! Accounts for each fenced block of a page: it becomes steps of a session, or is checked here.

use std::fs;

use super::page::{COMMENT, Page, Piece, in_checkout};
use super::session::{Session, Shown};

/// These take minutes, or change the machine.
const NEVER_RUN: [&str; 3] = ["make", "cargo", "sudo"];

pub fn session_of(page: &Page) -> Result<Session, String> {
    let mut session = Session::default();
    let mut rest = &*page.pieces;
    while let [first, after @ ..] = rest {
        let taken = account(page, first, after, &mut session);
        rest = &after[taken.map_err(|what| page.fault(first.line, &what))?..];
    }
    Ok(session)
}

/// Gives the number of the pieces after it that this one accounts for too.
fn account(
    page: &Page,
    piece: &Piece,
    after: &[Piece],
    session: &mut Session,
) -> Result<usize, String> {
    let Piece { line, language, tag, text } = piece;
    let mut run_and_compare = |command: &str| {
        let shown = after.first().and_then(as_output);
        let taken = usize::from(shown.is_some());
        session.add(*line, command, shown);
        Ok(taken)
    };
    match (&**language, &**tag) {
        (COMMENT, _) => match piece.comment("$ ") {
            Some(command) => return run_and_compare(command),
            None => return check_elsewhere(page, piece, after),
        },
        ("sql", "") if text.contains("-- Needs ") => {
            session.add(*line, &format!("symbiote explain --execute={}", quoted(text)), None);
        }
        ("sql", "") => return run_and_compare(&format!("symbiote run --execute={}", quoted(text))),
        ("sh", "") => session.add(*line, &runnable(text)?, None),
        ("console", "") if text.starts_with("$ ") => {
            for (command, shown) in piece.exchanges() {
                session.add(*line, &command, Some(Shown::Text(shown)));
            }
        }
        ("text", "diagram" | "usage") => {}
        (_, name) if name.contains('.') => {
            let mut command = format!("mkdir -p \"$(dirname {name})\"\n");
            command += &format!("printf %s {} >{name}", quoted(text));
            if language == "sql" {
                command += &format!("\nsymbiote explain {name}");
            } else if !is_read(page, name) {
                return Err(format!("nothing reads {name}"));
            }
            session.add(*line, &command, None);
        }
        _ => return Err("nothing accounts for this block: see docs/testing.md".into()),
    }
    Ok(0)
}

fn as_output(piece: &Piece) -> Option<Shown> {
    let text = piece.text.clone();
    match (&*piece.language, &*piece.tag) {
        ("text" | "csv", "") => Some(Shown::Text(text)),
        ("json", "") => Some(Shown::Json(text)),
        ("json", "fields") => Some(Shown::Fields(text)),
        _ => None,
    }
}

/// Whether a command or a script names the file, or the folder that a glob would find it in.
fn is_read(page: &Page, name: &str) -> bool {
    let start = name.split('/').next().unwrap();
    page.pieces.iter().any(|piece| piece.text.contains(start))
}

/// A comment that names the file which answers for the next block, or for all that follow.
fn check_elsewhere(page: &Page, comment: &Piece, after: &[Piece]) -> Result<usize, String> {
    let read =
        |path: &str| fs::read_to_string(in_checkout(path)).map_err(|why| format!("{path}: {why}"));
    let reads_page = |path: &str| match read(path)?.contains(&page.path) {
        true => Ok(()),
        false => Err(format!("{path} does not read this page")),
    };
    let Some(block) = after.first() else { return Ok(0) };
    if let Some(path) = comment.comment("all checked by ") {
        reads_page(path).map(|()| after.len())
    } else if let Some(path) = comment.comment("checked by ") {
        reads_page(path).map(|()| 1)
    } else if let Some(path) = comment.comment("excerpt of ") {
        let source = read(path)?;
        let mut lines = source.lines().map(str::trim);
        let mut shown = block.text.lines().map(str::trim).filter(|it| !it.is_empty());
        match shown.find(|shown| !shown.ends_with('…') && !lines.any(|line| line == *shown)) {
            Some(missing) => Err(format!("{path} does not go on with `{missing}`")),
            None => Ok(1),
        }
    } else {
        Ok(0)
    }
}

/// The lines of an `sh` block that give no reason not to be run.
fn runnable(text: &str) -> Result<String, String> {
    let text = text.replace("\\\n", "");
    let lines = text.lines().take_while(|line| !line.starts_with("# Needs "));
    let mut script = String::new();
    for line in lines.filter(|line| !line.contains(" # needs ")) {
        let code = line.split('#').next().unwrap();
        if code.split_whitespace().any(|word| NEVER_RUN.contains(&word)) {
            return Err(format!("`{line}`: say why it is not run, in a comment `# needs …`"));
        }
        script.extend([line, "\n"]);
        if code.starts_with("symbiote serve") && code.trim_end().ends_with('&') {
            script += "await_server\n";
        }
    }
    Ok(script)
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
