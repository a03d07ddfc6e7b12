//! The output stream: a header word for each record, then the words that it announces.

use crate::{Layout, Opcode, SLOTS, WIDE_SLOTS};

/// Hands the layouts of the output stream to the macro `$define`.
#[macro_export]
macro_rules! record_layouts {
    ($define:ident) => {
        $define! {
            /// The first word of a record. A field that its kind does not name holds any value.
            struct Record {
                /// What happened.
                kind: Kind = Kind::BITS,
                /// The words that follow this one.
                words: u8 = 3,
                /// The command that a `Reply` answers.
                opcode: Opcode = Opcode::BITS,
                /// The side of a partial.
                side: bool = 1,
                /// The pane of a partial.
                pane: u8 = 7,
                /// The slots that are NULL.
                nulls: u8 = SLOTS,
                /// Zero.
                reserved: u8 = 6,
                /// The id of the arriving row: its place among the rows since the last `Sync`.
                row: u16 = 16,
                /// In a join, a stored row: its page times 128, plus its lane. In a sort, the slot
                /// of the arriving row, plus 256 times that of the released one.
                address: u16 = 16,
                /// The `Counts` of a partial. Slot 3 of a `Row`.
                extra: u64 = 64,
            }

            /// What a record tells. Records come in the order of the rows that cause them.
            enum Kind {
                /// `row` passed, or after a join it pairs with the row at `address`. Slots 0 and 1
                /// follow, then slots 2 and 3, as far as `Program::value_words` says.
                Row,
                /// The fabric cannot finish this row or pair, so the host must.
                Ejected,
                /// The join or the sort keeps `row` at `address`. Its pairs follow.
                Stored,
                /// The join has no room for `row`, so the host must find its pairs with later
                /// rows. Its pairs with stored rows follow. Or the key of `row` has no place, so
                /// the host must tell whether it is a change.
                Spilled,
                /// No later row can match `row`, so the join does not keep it. Its pairs follow.
                Passed,
                /// The sort takes `row`, and releases the least row that it then holds.
                Exchanged,
                /// The sort releases a row, on `Drain`.
                Released,
                /// Some rows of one group. The keys follow in one word, then the wide slots as for
                /// a `Row`.
                Partial,
                /// A `Partial` of one row that the table could not take.
                LonePartial,
                /// The answer to `Identify` or `Sync` follows.
                Reply,
                /// A command had a wrong `magic` or `checksum`. The fabric discards it, and all
                /// input after it, until it is reset.
                Fault,
            }

            /// How much a partial covers.
            struct Counts {
                /// The rows.
                rows: u16 = 12,
                /// The values in each wide slot that are not NULL.
                values: [u16; WIDE_SLOTS] = WIDE_SLOTS * 12,
            }

            /// What a fabric holds.
            struct Capacities {
                /// `VERSION`. It stays in this place in every version.
                version: u8 = 8,
                /// The cells of `front`.
                front_cells: u8 = 4,
                /// The tests of `front`.
                front_tests: u8 = 4,
                /// The cells of `back`.
                back_cells: u8 = 4,
                /// The tests of `back`.
                back_tests: u8 = 4,
                /// The rows that the sort holds.
                sort_rows: u8 = 8,
                /// The rows of a join's page.
                lanes: u8 = 8,
                /// The join's pages.
                pages: u16 = 12,
                /// The join's buckets.
                buckets: u16 = 12,
                /// The aggregate's sets, each of `WAYS` groups.
                sets: u16 = 12,
                /// The aggregates that can have groups in the table at once.
                tables: u8 = 8,
                /// The pane codes that a host may use, from 0.
                panes: u8 = 8,
                /// The rows at which a group leaves as a partial, before its counts overflow.
                partial_rows: u16 = 12,
                /// The keys whose last values the changes-only core holds.
                keys: u16 = 12,
            }

            /// Counts since reset. They wrap.
            struct Counters {
                /// Cycles in which a command was arriving or unfinished.
                cycles: u32 = 32,
                /// Words taken.
                words_in: u32 = 32,
                /// Words given, with those of this reply.
                words_out: u32 = 32,
                /// Stored rows with which the join compared an arriving row.
                comparisons: u32 = 32,
                /// The first filter/map. It does not count as taken the rows that it sheds.
                front: Activity = Activity::BITS,
                /// The union, sort, join or changes-only core.
                junction: Activity = Activity::BITS,
                /// The filter/map after the join.
                back: Activity = Activity::BITS,
                /// The aggregate.
                aggregate: Activity = Activity::BITS,
                /// The rows of each side that were shed.
                shed: [u32; 2] = 2 * 32,
            }

            /// The work of one core.
            struct Activity {
                /// Rows taken.
                rows_in: u32 = 32,
                /// Rows, pairs or partials given.
                rows_out: u32 = 32,
                /// Cycles in which it was neither starved nor stalled.
                busy: u32 = 32,
            }
        }
    };
}

record_layouts!(host_layouts);
