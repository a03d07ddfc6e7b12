//! The words of the vision core's two streams. Fields are packed from bit 0.
//!
//! A frame goes in as a [`Picture`], a [`Tuning`], its metered pixels, and then all its pixels.
//! Each of those two passes is padded to whole words. A [`Finding`] comes out for each region, and
//! then a [`Summary`].

/// The first field of a frame. Any change to a layout or its meaning changes it.
pub const VISION_MAGIC: u16 = 0x5be1;
/// The pixels of a word. Each has 32 bits: Y, U, V, and a byte that is not read.
pub const PIXELS_A_WORD: usize = 4;

/// Hands the layouts to the macro `$define`, which makes structs or wires of them.
#[macro_export]
macro_rules! vision_layouts {
    ($define:ident) => {
        $define! {
            /// The first word of a frame.
            struct Picture {
                /// Always `VISION_MAGIC`.
                magic: u16 = 16,
                /// The pixels of a row.
                width: u8 = 8,
                /// The rows.
                height: u8 = 8,
                /// Takes this frame for the background. A first frame, or one of a new size, must.
                restart: bool = 1,
            }

            /// The second word of a frame.
            struct Tuning {
                /// The levels of brightness by which any pixel may differ from the background.
                luma_floor: u8 = 8,
                /// The 256ths of the background's brightness by which it may differ besides.
                luma_slope: u8 = 8,
                /// The levels of U and V together by which a pixel may differ.
                chroma_floor: u8 = 8,
                /// A shadow leaves at least this many 256ths of the background's brightness.
                shadow: u8 = 8,
                /// The quarter levels by which the background moves toward an unchanged pixel.
                step: u8 = 8,
                /// The ticks since the last frame.
                ticks: u8 = 8,
                /// A changed pixel becomes background once still for more ticks than this.
                patience: u8 = 8,
                /// The first column of a box that has a patience of its own.
                spot_left: u8 = 8,
                /// Its first row.
                spot_top: u8 = 8,
                /// Its last column.
                spot_right: u8 = 8,
                /// Its last row.
                spot_bottom: u8 = 8,
                /// The patience in that box.
                spot_patience: u8 = 8,
            }

            /// A region. Those of the solid mask come first.
            struct Finding {
                /// False.
                is_summary: bool = 1,
                /// Whether it is of the changed mask, and not of the solid one.
                is_changed: bool = 1,
                /// Its first column.
                left: u8 = 8,
                /// Its first row.
                top: u8 = 8,
                /// Its last column.
                right: u8 = 8,
                /// Its last row.
                bottom: u8 = 8,
                /// Its pixels.
                area: u16 = 16,
            }

            /// The last word of a frame's answer, which has `tlast`.
            struct Summary {
                /// True.
                is_summary: bool = 1,
                /// The magic or the size was wrong. The core discards all input until it is reset.
                is_refused: bool = 1,
                /// The frame's brightness against the background's, in 32nds of a doubling.
                exposure: u8 = 8,
                /// The regions given, of both masks.
                regions: u16 = 16,
                /// The pixels segmented.
                pixels: u16 = 16,
                /// The cycles from the frame's first word to this one, with gaps and stalls.
                cycles: u32 = 32,
            }
        }
    };
}

/// A field's value, from bits that fit it.
trait Field {
    fn of(bits: u128) -> Self;
}

impl Field for bool {
    fn of(bits: u128) -> Self {
        bits != 0
    }
}

macro_rules! integer_fields {
    ($($integer:ty),*) => {$(
        impl Field for $integer {
            fn of(bits: u128) -> Self {
                bits as Self
            }
        }
    )*};
}

integer_fields!(u8, u16, u32);

/// Takes `width` bits from the low end of a word.
fn take<T: Field>(word: &mut u128, width: u32) -> T {
    let bits = *word & ((1 << width) - 1);
    *word >>= width;
    T::of(bits)
}

macro_rules! host_layouts {
    ($($(#[doc = $doc:literal])* struct $name:ident {
        $(#[doc = $meaning:literal] $field:ident: $type:ty = $width:expr,)*
    })*) => {
        $(
            $(#[doc = $doc])*
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
            pub struct $name {
                $(#[doc = $meaning] pub $field: $type,)*
            }

            impl $name {
                /// Its word.
                pub fn pack(self) -> u128 {
                    let fields = [$((u128::from(self.$field), $width)),*];
                    fields.iter().rev().fold(0, |word, (value, width)| word << width | value)
                }

                /// Reads it from a word.
                pub fn unpack(mut word: u128) -> Self {
                    Self { $($field: take(&mut word, $width),)* }
                }
            }
        )*

        #[cfg(test)]
        const LAYOUTS: &[&[(&str, u32, &str)]] =
            &[$(&[$((stringify!($field), $width, $meaning)),*]),*];
    };
}

vision_layouts!(host_layouts);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_start_at_the_least_significant_bit() {
        let picture = Picture { magic: 0x1234, width: 0x56, height: 0x78, restart: true };
        assert_eq!(picture.pack(), 0x1_7856_1234);
        assert_eq!(Picture::unpack(0x1_7856_1234), picture);
    }

    #[test]
    fn the_manual_has_every_layout() {
        for fields in LAYOUTS {
            let (mut table, mut bit) = (String::new(), 0);
            for (name, width, meaning) in *fields {
                table += &format!("| {bit} | {width} | `{name}` |{meaning} |\n");
                bit += width;
            }
            let manual = include_str!("../../../docs/vision-core.md");
            assert!(manual.contains(&table), "docs/vision-core.md lacks:\n{table}");
        }
    }
}
