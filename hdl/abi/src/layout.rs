//! Packs structs into words, field by field from the least significant bit.

use crate::Word;

/// A struct with a fixed place for each field.
pub trait Layout: Field {
    /// Its length in bits.
    const BITS: usize;
    /// Its length in words.
    const WORDS: usize = Self::BITS.div_ceil(128);

    /// Packs it into [`Layout::WORDS`] words that are zero.
    #[inline]
    fn pack(&self, words: &mut [Word]) {
        self.write(words, 0, Self::BITS);
    }

    /// Unpacks it from [`Layout::WORDS`] words, unless a field holds a value that has no meaning.
    #[inline]
    fn unpack(words: &[Word]) -> Option<Self> {
        Self::read(words.get(..Self::WORDS)?, 0, Self::BITS)
    }
}

/// A value that takes `width` bits from bit `at`.
pub trait Field: Sized {
    fn write(&self, words: &mut [Word], at: usize, width: usize);
    fn read(words: &[Word], at: usize, width: usize) -> Option<Self>;
}

impl Field for u128 {
    #[inline]
    fn write(&self, words: &mut [Word], at: usize, width: usize) {
        let (word, shift) = (at / 128, at % 128);
        let value = self & (Word::MAX >> (128 - width));
        words[word] |= value << shift;
        if shift + width > 128 {
            words[word + 1] |= value >> (128 - shift);
        }
    }

    #[inline]
    fn read(words: &[Word], at: usize, width: usize) -> Option<Self> {
        let (word, shift) = (at / 128, at % 128);
        let mut value = words[word] >> shift;
        if shift + width > 128 {
            value |= words[word + 1] << (128 - shift);
        }
        Some(value & (Word::MAX >> (128 - width)))
    }
}

/// `$full` is the 128-bit type of the same sign, through which a short field is extended.
macro_rules! integer_fields {
    ($full:ty: $($integer:ty),*) => {$(
        impl Field for $integer {
            #[inline]
            fn write(&self, words: &mut [Word], at: usize, width: usize) {
                (*self as u128).write(words, at, width);
            }

            #[inline]
            fn read(words: &[Word], at: usize, width: usize) -> Option<Self> {
                let top = (u128::read(words, at, width)? << (128 - width)) as $full;
                Some((top >> (128 - width)) as Self)
            }
        }
    )*};
}

integer_fields!(u128: u8, u16, u32, u64);
integer_fields!(i128: i32, i64);

impl Field for bool {
    #[inline]
    fn write(&self, words: &mut [Word], at: usize, width: usize) {
        u8::from(*self).write(words, at, width);
    }

    #[inline]
    fn read(words: &[Word], at: usize, width: usize) -> Option<Self> {
        Some(u8::read(words, at, width)? != 0)
    }
}

impl<T: Field + Copy + Default, const N: usize> Field for [T; N] {
    #[inline]
    fn write(&self, words: &mut [Word], at: usize, width: usize) {
        for (index, item) in self.iter().enumerate() {
            item.write(words, at + index * (width / N), width / N);
        }
    }

    #[inline]
    fn read(words: &[Word], at: usize, width: usize) -> Option<Self> {
        let mut items = [T::default(); N];
        for (index, item) in items.iter_mut().enumerate() {
            *item = T::read(words, at + index * (width / N), width / N)?;
        }
        Some(items)
    }
}

/// Defines the host's side of some layouts, and `DESCRIPTIONS` of them for the reference.
macro_rules! host_layouts {
    ($($(#[doc = $doc:literal])* $form:ident $name:ident $body:tt)*) => {
        $(host_layout! { $(#[doc = $doc])* $form $name $body })*

        pub(crate) const DESCRIPTIONS: &[crate::reference::Description] = &[$(
            crate::reference::Description {
                name: stringify!($name),
                doc: concat!($($doc, "\n"),*),
                members: $name::MEMBERS,
            }
        ),*];
    };
}

macro_rules! host_layout {
    ($(#[doc = $doc:literal])* struct $name:ident {
        $($(#[doc = $field_doc:literal])* $field:ident: $type:ty = $width:expr,)*
    }) => {
        $(#[doc = $doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct $name {
            $($(#[doc = $field_doc])* pub $field: $type,)*
        }

        impl $name {
            const MEMBERS: crate::reference::Members = crate::reference::Members::Fields(&[
                $((stringify!($field), stringify!($type), $width, concat!($($field_doc),*)),)*
            ]);
        }

        impl crate::Layout for $name {
            const BITS: usize = 0 $(+ $width)*;
        }

        impl crate::layout::Field for $name {
            #[inline]
            fn write(&self, words: &mut [crate::Word], mut at: usize, _: usize) {
                $(self.$field.write(words, crate::layout::step(&mut at, $width), $width);)*
            }

            #[inline]
            fn read(words: &[crate::Word], mut at: usize, _: usize) -> Option<Self> {
                use crate::layout::{Field, step};
                Some(Self { $($field: Field::read(words, step(&mut at, $width), $width)?,)* })
            }
        }
    };
    ($(#[doc = $doc:literal])* enum $name:ident {
        $($(#[doc = $variant_doc:literal])* $variant:ident,)*
    }) => {
        $(#[doc = $doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            $($(#[doc = $variant_doc])* $variant,)*
        }

        impl $name {
            const ALL: &[Self] = &[$(Self::$variant),*];
            const MEMBERS: crate::reference::Members = crate::reference::Members::Variants(&[
                $((stringify!($variant), concat!($($variant_doc),*)),)*
            ]);
        }

        impl Default for $name {
            fn default() -> Self {
                Self::ALL[0]
            }
        }

        impl crate::Layout for $name {
            const BITS: usize = Self::ALL.len().next_power_of_two().ilog2() as usize;
        }

        impl crate::layout::Field for $name {
            #[inline]
            fn write(&self, words: &mut [crate::Word], at: usize, width: usize) {
                (*self as u8).write(words, at, width);
            }

            #[inline]
            fn read(words: &[crate::Word], at: usize, width: usize) -> Option<Self> {
                Self::ALL.get(usize::from(u8::read(words, at, width)?)).copied()
            }
        }
    };
}

/// Where the next field starts. Moves past it.
#[inline]
pub fn step(at: &mut usize, width: usize) -> usize {
    std::mem::replace(at, *at + width)
}

#[cfg(test)]
mod tests {
    use crate::*;

    #[test]
    fn fields_start_at_the_least_significant_bit() {
        let command = Command { magic: MAGIC, opcode: Opcode::Sync, ..Command::default() };
        let mut word = [0];
        command.pack(&mut word);
        assert_eq!(word, [Word::from(MAGIC) | 7 << 16]);
    }

    #[test]
    fn negative_fields_survive_across_word_edges() {
        let mut program = Program::default();
        program.front.tests[5] = Test { low: i64::MIN, high: -2, ..Test::default() };
        program.join.bounds[1].lows = [-(1 << 32), -1, 1 << 32];
        let mut words = [0; Program::WORDS];
        program.pack(&mut words);
        assert_eq!(Program::unpack(&words), Some(program));
    }

    #[test]
    fn an_unknown_kind_or_a_short_slice_does_not_unpack() {
        assert_eq!(Record::unpack(&[0xf]), None);
        assert_eq!(Counters::unpack(&[0]), None);
    }
}
