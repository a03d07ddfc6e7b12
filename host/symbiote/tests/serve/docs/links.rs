//! Checks that what a page links to, and the source files that it names, are there.

use super::Faults;
use super::page::{Page, in_checkout, names_in};

/// What a build leaves in the checkout.
const BUILT: [&str; 4] = [".git", "build", "node_modules", "target"];
/// A name with such an end is a source file's, even if it gives only the last of its folders.
const SOURCES: [&str; 5] = [".rs", ".py", ".tcl", ".xdc", ".v"];

/// The path of every file and folder, with a `/` before it.
pub struct Checkout(Vec<String>);

impl Checkout {
    pub fn list() -> Self {
        let (mut paths, mut folders) = (Vec::new(), vec![String::new()]);
        while let Some(folder) = folders.pop() {
            for name in names_in(&format!(".{folder}")) {
                let path = format!("{folder}/{name}");
                let is_folder = in_checkout(&path[1..]).is_dir();
                if is_folder && BUILT.contains(&&*name) {
                    continue;
                }
                folders.extend(is_folder.then(|| path.clone()));
                paths.push(path);
            }
        }
        Self(paths)
    }

    pub fn check(&self, page: &Page) -> Faults {
        let targets = page.prose.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        let broken = targets.filter(|target| !target.contains("://") && !leads_on(page, target));
        let shell = page.pieces.iter().filter(|piece| piece.language == "sh");
        let words = shell.flat_map(|piece| piece.text.split_whitespace());
        let missing = page.spans().chain(words).filter(|name| self.lacks(name));
        broken.chain(missing).map(|name| format!("{}: there is no {name}", page.path)).collect()
    }

    /// Whether this looks like a path in the checkout, and is none.
    fn lacks(&self, name: &str) -> bool {
        let is_path = name.chars().all(|it| it.is_alphanumeric() || "/._-".contains(it));
        let (first, _) = name.split_once('/').unwrap_or_default();
        let end = format!("/{}", name.trim_end_matches('/'));
        if !is_path || BUILT.contains(&first) {
            false
        } else if self.0.contains(&format!("/{first}")) {
            !self.0.contains(&end)
        } else {
            SOURCES.iter().any(|it| name.ends_with(it))
                && !self.0.iter().any(|path| path.ends_with(&end))
        }
    }
}

fn leads_on(page: &Page, target: &str) -> bool {
    let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
    if file.is_empty() {
        return has_anchor(page, anchor);
    }
    let path = format!("{}{file}", page.path.trim_end_matches(page.file_name()));
    in_checkout(&path).exists() && (anchor.is_empty() || has_anchor(&Page::read(&path), anchor))
}

/// Anchors are made from headings as on GitHub.
fn has_anchor(page: &Page, anchor: &str) -> bool {
    page.prose.lines().filter(|line| line.starts_with('#')).any(|heading| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "") == anchor
    })
}
