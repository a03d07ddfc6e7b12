//! Writes command streams straight from the ABI, sharing no code with split-choose.

use symbiote_abi::*;

/// A row as the fabric sees it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Row {
    /// The values. Those of narrow slots fit 32 bits.
    pub slots: [Option<i64>; SLOTS],
    /// Its side and pane.
    pub tag: Tag,
}

/// A command stream.
#[derive(Clone, Default)]
pub struct Script {
    /// The stream so far.
    pub words: Vec<Word>,
    /// The commands in it that have a reply.
    pub replies: usize,
}

impl Script {
    /// Loads a program, and empties its memory.
    pub fn starting(program: &Program) -> Self {
        let mut script = Self::default();
        script.load(program).command(Opcode::Clear, &[]);
        script
    }

    /// Any command but `Rows`.
    pub fn command(&mut self, opcode: Opcode, body: &[Word]) -> &mut Self {
        self.replies += usize::from(matches!(opcode, Opcode::Sync | Opcode::Identify));
        self.seal(Command { opcode, ..Command::default() }, body)
    }

    /// A `Load`.
    pub fn load(&mut self, program: &Program) -> &mut Self {
        self.command(Opcode::Load, &packed(program))
    }

    /// An `Expire`.
    pub fn expire(&mut self, [left, right]: [i64; 2]) -> &mut Self {
        self.command(Opcode::Expire, &packed(&Horizons { left, right }))
    }

    /// A `Sync`.
    pub fn sync(&mut self) -> &mut Self {
        self.command(Opcode::Sync, &[])
    }

    /// As many frames as the rows need.
    pub fn rows(&mut self, rows: &[Row]) -> &mut Self {
        let (command, body) = frame(rows);
        if body.len() <= FRAME_WORDS && rows.len() <= FRAME_ROWS {
            return self.seal(command, &body);
        }
        let (first, second) = rows.split_at(rows.len() / 2);
        self.rows(first).rows(second)
    }

    fn seal(&mut self, command: Command, body: &[Word]) -> &mut Self {
        let command = Command { magic: MAGIC, words: body.len() as u8, ..command };
        let words = packed(&command).into_iter().chain(body.iter().copied());
        let checksum = crc32fast::hash(&words.flat_map(Word::to_le_bytes).collect::<Vec<_>>());
        self.words.extend(packed(&Command { checksum, ..command }));
        self.words.extend(body);
        self
    }
}

fn packed<T: Layout>(value: &T) -> Vec<Word> {
    let mut words = vec![0; T::WORDS];
    value.pack(&mut words);
    words
}

/// Each column is as narrow as its values allow, and one that is all zero is still sent.
fn frame(rows: &[Row]) -> (Command, Vec<Word>) {
    let mut command =
        Command { opcode: Opcode::Rows, rows: rows.len() as u16, ..Command::default() };
    let mut body = Vec::new();
    for (slot, shape) in command.columns.iter_mut().enumerate() {
        let column = || rows.iter().map(|row| row.slots[slot]);
        let fits = |size: &u8| {
            column().flatten().all(|value| matches!(value >> ((8 << size) - 1), 0 | -1))
        };
        let size = (0..4).find(fits).expect("eight bytes hold any value");
        *shape =
            ColumnShape { present: true, size, nullable: column().any(|value| value.is_none()) };
        if shape.nullable {
            body.extend(buffer(1, column().map(|value| value.is_some().into())));
        }
        // Arrow leaves the value of a NULL undefined.
        body.extend(buffer(8 << size, column().map(|value| value.unwrap_or(0x5a))));
    }
    command.has_tags = rows.iter().any(|row| row.tag != Tag::default());
    if command.has_tags {
        body.extend(buffer(8, rows.iter().map(|row| packed(&row.tag)[0] as i64)));
    }
    (command, body)
}

fn buffer(bits: usize, values: impl Iterator<Item = i64>) -> Vec<Word> {
    let values: Vec<_> = values.map(|value| value as Word & ((1 << bits) - 1)).collect();
    let word = |values: &[Word]| values.iter().rev().fold(0, |word, value| word << bits | value);
    values.chunks(128 / bits).map(word).collect()
}

/// A filter/map that passes every row as it is.
pub fn identity() -> FilterMapProgram {
    let routes = std::array::from_fn(|slot| slot as u8);
    let side = SideProgram { passes: [u128::MAX; 2], routes, ..SideProgram::default() };
    FilterMapProgram { sides: [side; 2], ..FilterMapProgram::default() }
}

/// A program that gives every row back, with its wide slots.
pub fn echo() -> Program {
    Program { front: identity(), back: identity(), value_words: 2, ..Program::default() }
}
