//! Results as a line for each row: CSV or JSON Lines.

use std::collections::VecDeque;
use std::io::Write;
use std::sync::Arc;

use symbiote_crew::{Crew, Ticket};
use symbiote_model::{DataType, Place, Result, Row, RowBatch, Schema};

use super::csv::Dialect;
use super::spell::{self, Speller};
use super::{Printer, Sink, WritesTo, json, send};

/// A shorter batch is printed sooner than it is handed to another thread.
const FEWEST_SHARED_ROWS: usize = 256;

/// The batches that may wait to be printed or written, for each thread.
const BATCHES_A_THREAD: usize = 6;
const MOST_BATCHES: usize = 48;

/// Writes a line for each row. With a crew, any thread prints a batch, and they leave in order.
pub struct LineSink<W> {
    layout: Arc<Layout>,
    /// It waits for the first rows, or the end.
    header: Vec<u8>,
    writer: W,
    crew: Option<Crew>,
    ring: VecDeque<Ticket<Vec<u8>>>,
    /// Buffers that have been written out.
    spare: Vec<Vec<u8>>,
}

/// How a format lays out the leading columns of a row.
pub struct Layout {
    pub fields: Vec<Field>,
    pub ending: String,
    pub null: String,
    /// What stands for a row that would be nothing but separators.
    pub blank: Option<Vec<u8>>,
    pub syntax: Syntax,
}

pub enum Syntax {
    Csv(Dialect),
    Json,
}

pub struct Field {
    /// What goes before the value.
    opening: String,
    column: usize,
    place: Place,
    data_type: DataType,
}

impl<W: Write> LineSink<W> {
    /// Writes a header, then a record for each row. NULL is a bare empty field, and empty text is
    /// quoted.
    pub fn csv(schema: &Schema, writer: W) -> Self {
        Self::new(Printer::csv(schema), writer)
    }

    /// Writes an object for each row, with its keys in the order of the columns.
    pub fn json(schema: &Schema, writer: W) -> Self {
        Self::new(Printer::json(schema), writer)
    }

    pub(super) fn new(Printer { header, layout }: Printer, writer: W) -> Self {
        let (ring, spare) = Default::default();
        Self { layout: Arc::new(layout), header, writer, crew: None, ring, spare }
    }

    fn write(&mut self, mut text: Vec<u8>) -> Result<()> {
        if !self.header.is_empty() {
            text.splice(..0, std::mem::take(&mut self.header));
        }
        let sent = send(&mut self.writer, &text).inspect_err(|_| self.ring.clear());
        text.clear();
        self.spare.push(text);
        sent
    }

    /// Writes the oldest batches, until at most `waiting` are left and the next is not ready.
    fn write_down_to(&mut self, waiting: usize) -> Result<()> {
        while (self.ring.len() > waiting || self.ring.front().is_some_and(Ticket::is_ready))
            && let Some(oldest) = self.ring.pop_front()
        {
            self.write(oldest.wait())?;
        }
        Ok(())
    }
}

impl<W: Write> Sink for LineSink<W> {
    fn share_with(&mut self, crew: &Crew) {
        self.crew = Some(crew.clone());
    }

    fn rows(&mut self, batch: &Arc<RowBatch>) -> Result<()> {
        let text = self.spare.pop().unwrap_or_default();
        let is_short = batch.len() < FEWEST_SHARED_ROWS && self.ring.is_empty();
        let Some(crew) = self.crew.as_ref().filter(|_| !is_short) else {
            return self.write(self.layout.lines(batch, text));
        };
        let (layout, batch) = (self.layout.clone(), batch.clone());
        self.ring.push_back(crew.chore(move || layout.lines(&batch, text)));
        self.write_down_to(MOST_BATCHES.min(BATCHES_A_THREAD * crew.threads()))
    }

    fn advance(&mut self) -> Result<()> {
        self.write_down_to(usize::MAX)
    }

    fn flush(&mut self) -> Result<()> {
        self.write_down_to(0)
    }

    fn finish(&mut self) -> Result<()> {
        self.flush()?;
        self.write(Vec::new())
    }
}

impl<W: Write> WritesTo<W> for LineSink<W> {
    fn writer(&mut self) -> &mut W {
        &mut self.writer
    }
}

impl Field {
    pub fn new(opening: String, schema: &Schema, column: usize) -> Self {
        Self { opening, column, place: schema.place(column), data_type: schema.data_type(column) }
    }
}

impl Layout {
    pub fn lines(&self, batch: &RowBatch, mut out: Vec<u8>) -> Vec<u8> {
        let mut spellers = vec![Speller::default(); self.fields.len()];
        for row in batch.rows() {
            self.print_with(&mut spellers, &mut out, row);
            out.push(b'\n');
        }
        out
    }

    pub fn print(&self, out: &mut Vec<u8>, row: Row<'_>) {
        self.print_with(&mut vec![Speller::default(); self.fields.len()], out, row);
    }

    #[inline]
    fn print_with(&self, spellers: &mut [Speller], out: &mut Vec<u8>, row: Row<'_>) {
        let first = out.len();
        for (field, speller) in self.fields.iter().zip(spellers) {
            spell::short(out, &field.opening);
            let Some(cell) = row.cell_at(field.place) else {
                spell::short(out, &self.null);
                continue;
            };
            let (start, data_type) = (out.len(), field.data_type);
            match (&self.syntax, data_type) {
                (Syntax::Csv(csv), DataType::Varchar) => {
                    csv.print_text(out, row.text(field.column))
                }
                (Syntax::Json, DataType::Varchar) => {
                    json::print_string(out, row.text(field.column))
                }
                (Syntax::Csv(csv), _) => {
                    speller.value(out, data_type, cell, (row, field.column));
                    csv.adapt(out, start, data_type);
                }
                (Syntax::Json, _) => {
                    let quote = json::quote(data_type, cell);
                    spell::short(out, quote);
                    speller.value(out, data_type, cell, (row, field.column));
                    spell::short(out, quote);
                }
            }
        }
        spell::short(out, &self.ending);
        if let Some(blank) = self.blank.as_ref().filter(|_| out.len() - first < self.fields.len()) {
            out.truncate(first);
            out.extend_from_slice(blank);
        }
    }
}
