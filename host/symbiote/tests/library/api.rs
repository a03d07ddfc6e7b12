//! The released interface, item by item. It may only grow.
//!
//! The modules here stop compiling when an item goes, changes its signature or loses a trait. Add
//! a line for each new item, and never change or remove one.

// What is pinned is the whole signature, however long.
#![allow(clippy::type_complexity)]

/// Each type has these traits.
macro_rules! traits {
    ($($type:ty),+ => $($bounds:tt)+) => {
        const _: () = {
            const fn has<T: $($bounds)+>() {}
            $(has::<$type>();)+
        };
    };
}

/// A struct has these public fields.
macro_rules! fields {
    ($type:ty { $($field:ident: $of:ty),+ $(,)? }) => {
        $(const _: fn($type) -> $of = |it| it.$field;)+
    };
}

/// An enum has these variants, which hold nothing.
macro_rules! variants {
    ($type:ty { $($variant:ident),+ $(,)? }) => {
        $(const _: $type = <$type>::$variant;)+
    };
}

mod blocks;
#[cfg(feature = "cluster")]
mod cluster;
mod queries;
#[cfg(feature = "service")]
mod service;
mod statistics;

use std::fs;
use std::path::{Path, PathBuf};

/// Each Rust file in a folder of this crate or below it, beside its text.
fn sources(folder: impl AsRef<Path>) -> Vec<(PathBuf, String)> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    let read = |path: PathBuf| match path.extension() {
        _ if path.is_dir() => sources(path),
        Some(it) if it == "rs" => vec![(path.clone(), fs::read_to_string(path).unwrap())],
        _ => Vec::new(),
    };
    entries.flat_map(|entry| read(entry.unwrap().path())).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_')
}

/// The words of a file's `pub use` statements.
fn exported(text: &str) -> impl Iterator<Item = &str> {
    text.split("\npub use ").skip(1).flat_map(|rest| words(rest.split(';').next().unwrap()))
}

#[test]
fn nothing_of_an_inner_crate_is_exported() {
    for (file, text) in sources("src") {
        let inner = exported(&text).find(|word| word.starts_with("symbiote_"));
        assert_eq!(inner, None, "{}: give the library a type of its own", file.display());
    }
}

#[test]
fn every_exported_type_is_pinned() {
    let roots = [
        include_str!("../../src/lib.rs"),
        include_str!("../../src/blocks.rs"),
        include_str!("../../src/service.rs"),
    ];
    let pins: String = sources("tests/library/api").into_iter().map(|(_, text)| text).collect();
    let types =
        roots.into_iter().flat_map(exported).filter(|it| it.starts_with(char::is_uppercase));
    let unpinned: Vec<_> = types.filter(|&name| !words(&pins).any(|word| word == name)).collect();
    assert!(unpinned.is_empty(), "add {unpinned:?} to tests/library/api/");
}
