//! Writes the reference of the two streams, `docs/abi.md`, from the layouts themselves.

use crate::packet::{self, LINK_MAGIC, LINK_VERSION, PACKET_WORDS, WINDOW_WORDS};
use crate::{command, limits::*, program, record};

/// A layout, as its source describes it.
pub(crate) struct Description {
    pub name: &'static str,
    pub doc: &'static str,
    pub members: Members,
}

pub(crate) enum Members {
    /// The name, type, width and meaning of each field.
    Fields(&'static [(&'static str, &'static str, usize, &'static str)]),
    /// The name and meaning of each value.
    Variants(&'static [(&'static str, &'static str)]),
}

const INTRODUCTION: &str = "\
# The command stream

<!-- Written by `make abi-reference` from hdl/abi. A test fails if it is out of date. -->

The fabric takes commands on one stream of 128-bit words, and gives records on another.
Fields are packed from bit 0, arrays from item 0, and a word lies in memory little-endian.
A host starts with `Identify`, `Load` and `Clear`, then sends `Rows` and ends each batch with `Sync`.
It must keep reading records while it waits to send. [Cores](cores.md) describes the ports.
The vision core has [streams of its own](vision-core.md#words).
";

const LINK: &str = "
## Packets

Over Ethernet, UDP datagrams carry both streams. [The link](link.md) says how they are used.

| Constant | Value |
|---|---|
";

macro_rules! constants {
    ($($name:ident),*) => { [$(format!("| `{}` | {} |\n", stringify!($name), $name)),*].concat() };
}

/// The reference, in Markdown.
pub fn markdown() -> String {
    let mut page = format!("{INTRODUCTION}\n| Constant | Value |\n|---|---|\n");
    page += &constants!(VERSION, MAGIC, SLOTS, WIDE_SLOTS, CELLS, CELLS_A_LAYER, TESTS, WIDE_TESTS);
    page += &constants!(FIRST_CELL, FIRST_HIGH_HALF, RANGES, WAYS, HOST_PANE);
    page += &constants!(FRAME_WORDS, FRAME_ROWS, BATCH_ROWS);
    for (title, descriptions) in [
        ("Commands", command::DESCRIPTIONS),
        ("Programs", program::DESCRIPTIONS),
        ("Records", record::DESCRIPTIONS),
    ] {
        page += &format!("\n## {title}\n");
        page.extend(descriptions.iter().map(section));
    }
    page += LINK;
    page += &constants!(LINK_VERSION, LINK_MAGIC, PACKET_WORDS, WINDOW_WORDS);
    page.extend(packet::DESCRIPTIONS.iter().map(section));
    page
}

fn section(description: &Description) -> String {
    let doc: Vec<_> = description.doc.lines().map(str::trim).collect();
    let mut text = format!("\n### {}\n\n{}\n\n", description.name, doc.join("\n"));
    match description.members {
        Members::Fields(fields) => {
            text += "| Bit | Width | Field | Type | Meaning |\n|---|---|---|---|---|\n";
            let mut bit = 0;
            for (name, form, width, doc) in fields {
                text += &format!("| {bit} | {width} | `{name}` | `{form}` |{doc} |\n");
                bit += width;
            }
        }
        Members::Variants(variants) => {
            text += "| Value | Name | Meaning |\n|---|---|---|\n";
            for (value, (name, doc)) in variants.iter().enumerate() {
                text += &format!("| {value} | `{name}` |{doc} |\n");
            }
        }
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_committed_reference_is_current() {
        let committed = include_str!("../../../docs/abi.md");
        assert!(committed == super::markdown(), "run `make abi-reference`");
    }
}
