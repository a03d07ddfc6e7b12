//! Text in UTF-8, or in the Windows-1252 that spreadsheets save with no mark to say so.

use std::borrow::Cow;

use encoding_rs::WINDOWS_1252;
use symbiote_model::text::ParseError;

use super::Convention::{Utf8, Windows1252};
use super::{Belief, Lesson, Snag};

/// Words of Western languages have no more letters than this in a row that are not ASCII.
const LONGEST_RUN: usize = 3;

/// `äöüßÄÖÜ€„“”‘’–—°`, of which no word of another script is made. They may come in any run, though
/// some pairs, such as `ß“`, happen to be UTF-8.
const TELLING: &[u8] = b"\xE4\xF6\xFC\xDF\xC4\xD6\xDC\x80\x84\x93\x94\x91\x92\x96\x97\xB0";

#[inline]
pub fn read(text: &[u8], belief: Option<Belief>) -> Result<Cow<'_, str>, Snag> {
    match (str::from_utf8(text), belief) {
        (Ok(text), Some(Belief { convention: Utf8, .. })) => Ok(text.into()),
        (Ok(text), _) if text.is_ascii() => Ok(text.into()),
        (Ok(_), None) => Err(Snag::Lesson(Lesson::Convention(Utf8))),
        (Ok(_), Some(belief)) => Err(Snag::Contrary(belief)),
        (Err(_), None) if is_western(text) => Err(Snag::Doubt(Some(Windows1252))),
        (Err(_), Some(Belief { convention: Windows1252, .. })) if is_western(text) => {
            Ok(WINDOWS_1252.decode_without_bom_handling(text).0)
        }
        (Err(_), _) => Err(Snag::Unfit(ParseError::Malformed)),
    }
}

/// A column's name in a header, in either encoding.
pub fn decode_name(name: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(name) {
        Err(_) if is_western(name) => WINDOWS_1252.decode_without_bom_handling(name).0,
        _ => String::from_utf8_lossy(name),
    }
}

/// Whether bytes that are not UTF-8 look like Windows-1252, and not like damaged UTF-8, another
/// script or noise.
fn is_western(text: &[u8]) -> bool {
    let is_unused = |byte: &u8| matches!(byte, 0x81 | 0x8D | 0x8F | 0x90 | 0x9D | 0xFF);
    let is_cut_short = |at: usize| match text[at..] {
        [0xC2 | 0xC3] => at > 0 && text[at - 1].is_ascii_lowercase(),
        [0xC2 | 0xC3, next, ..] => !next.is_ascii_uppercase() && next != b' ',
        [0xE2, 0x80..=0x9F, ..] | [0xF0, 0x9F, ..] => true,
        _ => false,
    };
    let is_likely = |run: &[u8]| {
        run.iter().all(|byte| TELLING.contains(byte))
            || run.len() <= LONGEST_RUN && run.utf8_chunks().all(|it| it.valid().is_empty())
    };
    text.split(u8::is_ascii).all(is_likely)
        && !text.iter().any(is_unused)
        && !(0..text.len()).any(is_cut_short)
}
