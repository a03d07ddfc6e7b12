//! Writes commands into the buffer that the device reads.

use arrow_buffer::{Buffer, MutableBuffer};
use symbiote_abi::{Command, Layout, MAGIC, Opcode, Word};

const WORD_BYTES: usize = size_of::<Word>();

/// Some whole commands.
#[derive(Default)]
pub struct Commands(MutableBuffer);

impl Commands {
    /// Adds a command that has no words of its own.
    pub fn bare(&mut self, opcode: Opcode) {
        self.with_body(Command { opcode, ..Command::default() }, |_| ());
    }

    /// Adds a command, and after it some words.
    pub fn with_words(&mut self, opcode: Opcode, words: &[Word]) {
        let command = Command { opcode, ..Command::default() };
        self.with_body(command, |buffer| {
            buffer.extend_from_slice::<u8>(bytemuck::cast_slice(words))
        });
    }

    /// Adds a command, and after it a packed struct.
    pub fn with_layout<T: Layout>(&mut self, opcode: Opcode, argument: &T) {
        let mut words = vec![0; T::WORDS];
        argument.pack(&mut words);
        self.with_words(opcode, &words);
    }

    /// Adds a command whose words `write` appends, and fills in its magic, length and checksum.
    pub fn with_body(&mut self, command: Command, write: impl FnOnce(&mut MutableBuffer)) {
        let start = self.0.len();
        self.0.extend_zeros(WORD_BYTES);
        write(&mut self.0);
        let bytes = &mut self.0[start..];
        let words = u8::try_from(bytes.len() / WORD_BYTES - 1).expect("a command fits a frame");
        let command = Command { magic: MAGIC, words, checksum: 0, ..command };
        write_header(command, bytes);
        write_header(Command { checksum: crc32fast::hash(bytes), ..command }, bytes);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn finish(self) -> Buffer {
        self.0.into()
    }
}

fn write_header(command: Command, bytes: &mut [u8]) {
    let mut word = [0];
    command.pack(&mut word);
    bytes[..WORD_BYTES].copy_from_slice(&word[0].to_le_bytes());
}
