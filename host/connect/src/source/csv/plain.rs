//! The fast way through CSV: rows that lie on one line and have nothing wrong with them.
//!
//! Each field is parsed where it starts, and the parser finds its end, so the bytes are passed over
//! once. At the first thing that it is not sure of, this stops before the row and leaves it to the
//! general decoder. So it reports no errors, and cannot change what a file means.

use symbiote_model::text::parse_double;
use symbiote_model::{Place, RowBatch, Schema, Storage, text_cell};

use super::dialect::Dialect;
use super::form::Form;
use super::header::Header;
use super::scan::{self, LOOKAHEAD};
use crate::source::decoder::Target;
use crate::source::value::Parsed;

/// Rows are added this many at a time, so that few are zeroed in vain before an odd one.
const STEP_ROWS: usize = 64;

#[derive(Clone)]
pub struct Plain {
    schema: Schema,
    separator: u8,
    /// One for each field of a record.
    fields: Vec<Field>,
    /// The text of the rows in hand. Each value is UTF-8.
    text: Vec<u8>,
}

#[derive(Clone)]
struct Field {
    form: Form,
    /// Where its value goes, unless the scan only checks it.
    place: Option<Place>,
    /// There is none if it is not declared.
    target: Option<Box<Target>>,
}

/// The row that is being filled in.
struct Draft<'a> {
    cells: &'a mut [u64],
    text: &'a mut Vec<u8>,
    /// The bytes of text that the batch has already.
    text_base: usize,
}

impl Plain {
    /// There is none before the first row, or where separators are hard to tell from values.
    pub fn new(schema: &Schema, header: &Header, targets: &[Target]) -> Option<Self> {
        let Dialect { separator, is_spaced } = header.dialect;
        let width = header.usual_width().filter(|_| !is_spaced && !b" .:-".contains(&separator))?;
        let form = |position| if position < header.width { Form::Other } else { Form::Padding };
        let undeclared = |position| Field { form: form(position), place: None, target: None };
        let mut fields: Vec<_> = (0..width).map(undeclared).collect();
        for (target, &position) in targets.iter().zip(&header.positions) {
            fields[position] = Field {
                form: Form::of(target, separator),
                place: target.position.map(|column| schema.place(column)),
                target: Some(Box::new(target.clone())),
            };
        }
        Some(Self { schema: schema.clone(), separator, fields, text: Vec::new() })
    }

    /// An empty batch with room for up to `rows`, from this many bytes.
    pub fn batch(&self, rows: usize, bytes: usize) -> RowBatch {
        RowBatch::with_capacity(&self.schema, rows.min(bytes / (4 * self.fields.len()) + STEP_ROWS))
    }

    /// Adds up to `rows` rows that start before `end`, but for their lines, and gives their bytes.
    pub fn decode(&mut self, bytes: &[u8], end: usize, batch: &mut RowBatch, rows: usize) -> usize {
        let (stride, text_base) = (self.schema.stride(), batch.text_bytes());
        let (mut at, mut count, most) = (0, batch.len(), batch.len() + rows);
        // The last row that the bytes show is left out, so that each field can be read in words.
        let end = end.min(bytes.len().saturating_sub(LOOKAHEAD));
        self.text.clear();
        while count == batch.len() && count < most && at < end {
            for cells in batch.grow(STEP_ROWS.min(most - count)).chunks_exact_mut(stride) {
                let mut draft = Draft { cells, text: &mut self.text, text_base };
                let next = (at < end)
                    .then(|| row(&mut self.fields, self.separator, bytes, at, &mut draft));
                let Some(next) = next.flatten() else { break };
                (at, count) = (next, count + 1);
            }
        }
        batch.truncate(count);
        batch.push_text(str::from_utf8(&self.text).expect("each value was checked"));
        at
    }
}

/// Reads the row at `start`, and gives the offset of the next.
#[inline]
fn row(
    fields: &mut [Field],
    separator: u8,
    bytes: &[u8],
    start: usize,
    draft: &mut Draft,
) -> Option<usize> {
    let (count, mut at) = (fields.len(), start);
    let mut mark = separator;
    for field in fields {
        if mark != separator {
            return None;
        }
        let ahead = bytes.get(at..)?.first_chunk::<LOOKAHEAD>()?;
        let ends = |&(_, length): &(i64, usize)| {
            let next = ahead[length % LOOKAHEAD];
            (next == separator) | (next == b'\n') | (next == b'\r')
        };
        at += match field.form.read(ahead).filter(ends) {
            Some((value, length)) => {
                field.set_cell(value as u64, draft);
                length
            }
            None => field.read_any(&bytes[at..], separator, draft)?,
        };
        mark = *bytes.get(at)?;
        at += 1;
    }
    // A line of nothing but separators is no row.
    let is_empty = at - start == count;
    match mark {
        b'\n' if !is_empty => Some(at),
        b'\r' if !is_empty && bytes.get(at) == Some(&b'\n') => Some(at + 1),
        _ => None,
    }
}

impl Field {
    /// Reads the field that these bytes open with, by the general rules, and gives its length.
    #[inline]
    fn read_any(&self, bytes: &[u8], separator: u8, draft: &mut Draft) -> Option<usize> {
        let (start, length, is_ascii) = scan::field(bytes, separator)?;
        match (&self.form, &self.target) {
            (Form::Text, _) if is_ascii && length + start > 0 => {
                self.set_text(&bytes[start..], length, draft);
            }
            (Form::Padding, _) if length + start > 0 => return None,
            (_, Some(target)) => {
                self.set_other(target, &bytes[start..][..length], start == 1, draft)?
            }
            (_, None) => {}
        }
        Some(length + 2 * start)
    }

    #[inline]
    fn set_text(&self, bytes: &[u8], length: usize, draft: &mut Draft) {
        let Some(place) = self.place else { return };
        let start = draft.text.len();
        draft.cells[place.offset] = text_cell(draft.text_base + start, length);
        // A copy of a known length is one move, and any other is a call.
        match bytes.first_chunk::<16>() {
            Some(short) if length <= short.len() => draft.text.extend_from_slice(short),
            _ => draft.text.extend_from_slice(&bytes[..length]),
        }
        draft.text.truncate(start + length);
    }

    #[inline(never)]
    fn set_other(
        &self,
        target: &Target,
        value: &[u8],
        is_quoted: bool,
        draft: &mut Draft,
    ) -> Option<()> {
        if let Form::Double = self.form
            && let Ok(number) = parse_double(value)
        {
            self.set_cell(number.to_bits(), draft);
            return Some(());
        }
        if target.is_null_in_csv(value, is_quoted) {
            // Whether a line of spaces is a row depends on the file.
            if target.is_event_time || value.first().is_some_and(u8::is_ascii_whitespace) {
                return None;
            }
            if let Some(place) = self.place {
                draft.cells[place.null_cell] |= place.null_bit;
            }
            return Some(());
        }
        let is_wide = target.column.data_type.storage() == Storage::Wide;
        match (target.reader.peek(value).ok()?, self.place) {
            (Parsed::Text(text), _) => self.set_text(text.as_bytes(), text.len(), draft),
            (Parsed::Exact(number), Some(Place { offset, .. })) if is_wide => {
                draft.cells[offset..][..2].copy_from_slice(&bytemuck::cast::<_, [u64; 2]>(number));
            }
            (Parsed::Exact(number), _) => self.set_cell(number as u64, draft),
            (Parsed::Float(number), _) => self.set_cell(number.to_bits(), draft),
        }
        Some(())
    }

    #[inline]
    fn set_cell(&self, cell: u64, draft: &mut Draft) {
        if let Some(place) = self.place {
            draft.cells[place.offset] = cell;
        }
    }
}
