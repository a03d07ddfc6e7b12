//! The README and every page of `docs/`: their examples, commands and links.
//!
//! `docs/testing.md` says how a page is marked up. `PAGE=nodes` checks only that one.

mod commands;
mod examples;
mod links;
mod page;
mod replies;
mod session;

use page::Page;

/// Says what is wrong, a fault to an entry.
type Faults = Vec<String>;

fn check_pages(check: impl Fn(&Page) -> Faults) {
    let only = std::env::var("PAGE").ok().map(|name| format!("{name}.md"));
    let mut pages = Page::all();
    pages.retain(|page| only.as_ref().is_none_or(|name| page.file_name() == name));
    assert!(!pages.is_empty(), "there is no page {only:?}");
    let faults: Faults = pages.iter().flat_map(check).collect();
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}

fn run_examples(page: &Page) -> Faults {
    examples::session_of(page).and_then(|session| session.run(page)).err().into_iter().collect()
}

#[test]
fn every_example_does_what_its_page_shows() {
    check_pages(run_examples);
}

#[test]
fn every_flag_and_make_target_exists() {
    let known = commands::Known::ask();
    check_pages(|page| known.check(page));
}

#[test]
fn every_link_anchor_and_named_file_exists() {
    let checkout = links::Checkout::list();
    check_pages(|page| checkout.check(page));
}

#[test]
fn the_readme_leads_to_every_page() {
    let pages = Page::all();
    let (readme, docs) = pages.split_first().unwrap();
    for page in docs {
        assert!(readme.prose.contains(&format!("]({})", page.path)), "{}", page.path);
    }
}

#[test]
fn a_page_that_is_wrong_is_caught() {
    let (known, checkout) = (commands::Known::ask(), links::Checkout::list());
    for (text, part) in [
        ("```text\nanything\n```", "nothing accounts for"),
        ("```rust\nfn main() {}\n```", "nothing accounts for"),
        ("```csv unread.csv\na\n```", "nothing reads"),
        ("```sh\nfalse\ntrue\n```", "this failed"),
        ("```sh\nmake test\n```", "say why it is not run"),
        ("```console\n$ echo one two\none … three\n```", "it gives"),
        ("<!-- $ echo '{\"a\": 1}' -->\n```json fields\n{\"b\": 1}\n```", "it gives"),
        ("```sql\n-- Needs a broker.\nSELECT a FROM nowhere\n```", "this failed"),
        ("<!-- excerpt of examples/embed.rs -->\n```rust\nlet gone;\n```", "let gone;"),
        ("<!-- checked by examples/embed.rs -->\n```text\na\n```", "does not read"),
        ("```sh\n# Needs a board.\nsymbiote run q.sql \\\n  --speed 9\n```", "--speed"),
        ("Run `symbiote walk`.", "walk"),
        ("Run `make demo cake`.", "cake"),
        ("[a](nowhere.md)", "nowhere.md"),
        ("[a](sql.md#nowhere)", "#nowhere"),
        ("See `host/nowhere`.", "host/nowhere"),
        ("See `engine/nowhere.rs`.", "nowhere.rs"),
    ] {
        let page = Page::parse("docs/wrong.md", text);
        let faults = [run_examples(&page), known.check(&page), checkout.check(&page)].concat();
        assert!(matches!(&*faults, [fault] if fault.contains(part)), "{text}: {faults:?}");
    }
}
