//! A query as data: what `Load` puts in the cores.

use crate::{CELLS, Layout, NARROW_SLOTS, RANGES, SLOTS, TESTS, WIDE_SLOTS};

/// Hands the layouts of a program to the macro `$define`.
#[macro_export]
macro_rules! program_layouts {
    ($define:ident) => {
        $define! {
            /// What the cores do. A row passes `front`, the junction and the aggregate.
            struct Program {
                /// The filter/map that every row passes.
                front: FilterMapProgram = FilterMapProgram::BITS,
                /// The core after `front`.
                junction: Junction = Junction::BITS,
                /// `Sort`: the rows to hold.
                slack: u8 = 8,
                /// `Join`: what the lanes compare.
                join: JoinProgram = JoinProgram::BITS,
                /// `Join`: the filter/map that every pair passes, as side 0.
                back: FilterMapProgram = FilterMapProgram::BITS,
                /// The aggregate.
                aggregate: AggregateProgram = AggregateProgram::BITS,
                /// The words of wide slots that a row or a partial carries, up to 2.
                value_words: u8 = 2,
                /// The rows that `front` drops, whatever its tests and cells say of them.
                shed: ShedProgram = ShedProgram::BITS,
                /// `Changes`: what counts as one.
                changes: ChangesProgram = ChangesProgram::BITS,
            }

            /// The core that takes the rows which `front` passes.
            enum Junction {
                /// None: rows go on as they are.
                Direct,
                /// Rows of both sides go on as side 0.
                Union,
                /// A bounded sort on slot 0. NULL is least, and equals leave in arrival order.
                Sort,
                /// An interval join on the time in slot 0 and on slots 4 to 7.
                Join,
                /// Changes only, of the value in slot 0. Slot 4 has the key's place in the table,
                /// or NULL if it has none. A row that passes keeps only its id.
                Changes,
            }

            /// A filter/map. An *operand* is a slot (0 to 7) or a cell (from `FIRST_CELL`).
            ///
            /// Every cell and test works on every row, and the row's side picks what counts.
            struct FilterMapProgram {
                /// The arithmetic.
                cells: [Cell; CELLS] = CELLS * Cell::BITS,
                /// The comparisons.
                tests: [Test; TESTS] = TESTS * Test::BITS,
                /// For rows of side 0, then for those of side 1.
                sides: [SideProgram; 2] = 2 * SideProgram::BITS,
            }

            /// Computes `±(a × b) ± c` in 64 bits, or NULL if an operand that it uses is NULL.
            ///
            /// It overflows when the result does not fit, or when it multiplies and `a` or `b`
            /// does not fit 32 bits.
            struct Cell {
                /// An operand.
                a: u8 = 4,
                /// An operand, unless `b_is_constant`.
                b: u8 = 4,
                /// An operand, unless `c_is_constant`.
                c: u8 = 4,
                /// Whether to multiply. If not, the product is `a`.
                multiplies: bool = 1,
                /// Whether `b` is `b_constant`.
                b_is_constant: bool = 1,
                /// Whether `c` is `c_constant`.
                c_is_constant: bool = 1,
                /// Whether the product is subtracted.
                negates_product: bool = 1,
                /// Whether `c` is subtracted. Never together with `negates_product`.
                negates_c: bool = 1,
                /// A factor.
                b_constant: i32 = 32,
                /// A term.
                c_constant: i64 = 64,
            }

            /// Tests whether an operand lies in a range. From `WIDE_TESTS` on, tests see only the
            /// low 32 bits of the operand and of the range.
            struct Test {
                /// What is tested.
                operand: u8 = 4,
                /// Whether the result is true outside the range, and not inside it.
                outside: bool = 1,
                /// The result when the operand is NULL.
                if_null: bool = 1,
                /// The least value of the range.
                low: i64 = 64,
                /// The greatest value of the range.
                high: i64 = 64,
            }

            /// What a filter/map does with the rows of one side.
            struct SideProgram {
                /// A truth table. A row passes if the bit that its test results number is set,
                /// where test `n` counts `1 << n`.
                passes: [u128; 2] = 1 << TESTS,
                /// The operand that each slot of the result takes. A narrow slot takes the low
                /// 32 bits. In `front`, from `FIRST_HIGH_HALF` it takes the high 32 bits of a slot.
                routes: [u8; SLOTS] = SLOTS * 4,
                /// The cells whose overflow ejects a row.
                tested_cells: u8 = CELLS,
                /// The cells whose overflow ejects a row that passes.
                routed_cells: u8 = CELLS,
            }

            /// Load shedding. A row that is shed is counted, gives no record, and is never ejected.
            struct ShedProgram {
                /// For rows of side 0, then for those of side 1.
                cuts: [SideCut; 2] = 2 * SideCut::BITS,
                /// Whether each row comes as side 0 and then as side 1. One throw serves both.
                rows_come_twice: bool = 1,
            }

            /// Sheds the rows whose value is at least `low` and below `high`, and by chance those
            /// at `high`. With every field zero it sheds none.
            struct SideCut {
                /// Whether the value is slot 0 as it arrives, with NULL as the least. If not, it
                /// is 0.
                reads_slot: bool = 1,
                /// The least value that is shed.
                low: i64 = 64,
                /// The value at which chance decides.
                high: i64 = 64,
                /// That chance, out of 65,536.
                chance: u32 = 17,
            }

            /// Passes a key's first row, and then each that differs from the last that passed.
            /// NULL equals NULL, and differs from any value.
            struct ChangesProgram {
                /// The greatest distance between two values that is no change.
                tolerance: u64 = 64,
                /// The places in the table to use.
                keys: Region = Region::BITS,
            }

            /// An interval join. Its *fields* are slots 4 to 7, which it stores with each row.
            ///
            /// A pair has the left row's fields 0 to 3 in slots 4, 5, 0 and 1, and the right
            /// row's in slots 6, 7, 2 and 3.
            struct JoinProgram {
                /// The fields that pick a bucket. Field 0 must be equal if it is one of them. Any
                /// other needs a range of 0 to 0 as well.
                keys: u8 = NARROW_SLOTS,
                /// The fields in which NULL matches nothing.
                compared: u8 = NARROW_SLOTS,
                /// For an arriving row of side 0, then for one of side 1.
                bounds: [Bounds; 2] = 2 * Bounds::BITS,
                /// Whether slot 0 of a pair has the left row's field 3 as its high half.
                left_is_wide: bool = 1,
                /// Whether slot 2 of a pair has the right row's field 3 as its high half.
                right_is_wide: bool = 1,
                /// Whether a pair has the right row's pane, and not the left row's.
                right_has_pane: bool = 1,
                /// The buckets to use.
                buckets: Region = Region::BITS,
                /// The pages to use.
                pages: Region = Region::BITS,
            }

            /// How much a stored row's values may exceed those of an arriving row, inclusive.
            struct Bounds {
                /// The least difference in time.
                earliest: i64 = 64,
                /// The greatest difference in time.
                latest: i64 = 64,
                /// The least difference in fields 1 to 3, within `±2^32`.
                lows: [i64; RANGES] = RANGES * 34,
                /// The greatest difference in fields 1 to 3, within `±2^32`.
                highs: [i64; RANGES] = RANGES * 34,
            }

            /// An aggregate. It groups by side, pane and keys, and tallies each wide slot.
            struct AggregateProgram {
                /// Whether there is one. If not, rows go on to the host.
                enabled: bool = 1,
                /// The narrow slots that are keys.
                keys: u8 = NARROW_SLOTS,
                /// For each wide slot of side 0, then for each of side 1.
                folds: [Fold; 2 * WIDE_SLOTS] = 2 * WIDE_SLOTS * Fold::BITS,
                /// A number below `Capacities::tables` that no other live program uses.
                table: u8 = 4,
                /// The sets to use.
                sets: Region = Region::BITS,
            }

            /// What the aggregate keeps of a slot, besides the count of its values.
            enum Fold {
                /// Nothing.
                Count,
                /// The sum. A row whose value needs over 52 bits leaves as a `LonePartial`.
                Sum,
                /// The least.
                Min,
                /// The greatest.
                Max,
            }

            /// A part of a memory. Programs that use separate parts do not disturb each other.
            struct Region {
                /// The first item.
                first: u16 = 12,
                /// The number of items, at least 1.
                count: u16 = 12,
            }
        }
    };
}

program_layouts!(host_layouts);
