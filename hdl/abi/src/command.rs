//! The input stream: a header word for each command, then the words that it announces.

use crate::{Layout, SLOTS};

/// Hands the layouts of the input stream to the macro `$define`.
#[macro_export]
macro_rules! command_layouts {
    ($define:ident) => {
        $define! {
            /// The first word of a command. The fabric runs a command only once all its words have
            /// arrived and the checksum holds.
            struct Command {
                /// Always `MAGIC`.
                magic: u16 = 16,
                /// What to do.
                opcode: Opcode = Opcode::BITS,
                /// The words that follow this one.
                words: u8 = 8,
                /// `Rows`: how many, from 1 to `FRAME_ROWS`.
                rows: u16 = 11,
                /// `Rows`: the column of each slot.
                columns: [ColumnShape; SLOTS] = SLOTS * ColumnShape::BITS,
                /// `Rows`: whether a column of `Tag`s follows the others. If not, tags are zero.
                has_tags: bool = 1,
                /// The CRC-32 (IEEE) of all the command's bytes, with this field as zero.
                checksum: u32 = 32,
            }

            /// What a command does. Commands take effect in order.
            enum Opcode {
                /// Replies with `Capacities`.
                Identify,
                /// Waits until earlier commands are done, then takes the `Program` that follows.
                /// Memory keeps its contents. A join needs an `Expire` before its next rows.
                Load,
                /// Empties the memory that the program uses. It is needed before the first rows.
                Clear,
                /// A frame of rows. For each slot that has a column, its Arrow validity bitmap (if
                /// any) and then its Arrow values follow, each padded to whole words.
                Rows,
                /// Gives the join the `Horizons` that follow.
                Expire,
                /// Makes the aggregate give up panes. Bit `n` of the word that follows names
                /// pane `n`.
                Flush,
                /// Makes the sort release all its rows, least first.
                Drain,
                /// Replies with `Counters`, after the results of all earlier commands. The next
                /// row has id 0.
                Sync,
            }

            /// How a frame holds the column of one slot.
            struct ColumnShape {
                /// Whether there is a column. If not, the slot holds any value.
                present: bool = 1,
                /// A value is a signed integer of `1 << size` bytes, no wider than its slot.
                size: u8 = 2,
                /// Whether there is a validity bitmap. If not, no value is NULL.
                nullable: bool = 1,
            }

            /// A byte that travels with a row.
            struct Tag {
                /// The host's code for the row's pane. The aggregate ejects `HOST_PANE`.
                pane: u8 = 7,
                /// The input of a join or union: 0 for left, 1 for right.
                side: bool = 1,
            }

            /// The times below which a join's rows can match no later row. They never go back.
            struct Horizons {
                /// For rows of the left side.
                left: i64 = 64,
                /// For rows of the right side.
                right: i64 = 64,
            }
        }
    };
}

command_layouts!(host_layouts);

impl ColumnShape {
    /// The words of the validity bitmap and of the values, for a frame of `rows`.
    pub fn words(self, rows: usize) -> [usize; 2] {
        let validity = if self.present && self.nullable { rows.div_ceil(128) } else { 0 };
        let values = if self.present { (rows << self.size).div_ceil(16) } else { 0 };
        [validity, values]
    }
}
