//! What only a DDS table declares, and the IDL types that its columns travel as.

use crate::{DataType, Storage};

/// The last domain whose ports are below 65,536.
pub const LAST_DOMAIN: u16 = 232;

/// A DDS topic's domain, type and qualities of service.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dds {
    /// From 0 to [`LAST_DOMAIN`].
    pub domain: u16,
    /// The name of the IDL struct, with its modules.
    pub type_name: String,
    /// Whether the struct is `@appendable`, and not `@final`.
    pub is_appendable: bool,
    /// The type of each of its fields, which are the declared columns.
    pub fields: Vec<Idl>,
    /// The columns that are `@key`, rising.
    pub keys: Vec<usize>,
    /// Whether a lost sample is sent again.
    pub is_reliable: bool,
    /// Whether a reader that comes late gets what a writer still has.
    pub is_durable: bool,
    /// How many of the last samples are kept, unless all are.
    pub history: Option<u32>,
    /// The one network interface to use, by name or by address.
    pub interface: Option<String>,
}

/// The type of a field of an IDL struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Idl {
    /// `boolean`.
    Boolean,
    /// A signed integer of this many bytes.
    Signed(usize),
    /// An unsigned one.
    Unsigned(usize),
    /// `float`.
    Float,
    /// `double`.
    Double,
    /// `string`.
    String,
    /// A final struct of an `int32` of seconds and a `uint32` of nanoseconds, as `Time_t` is.
    Time,
}

impl Idl {
    /// Each, beside its name.
    pub const NAMED: [(&str, Self); 14] = [
        ("boolean", Self::Boolean),
        ("int8", Self::Signed(1)),
        ("int16", Self::Signed(2)),
        ("int32", Self::Signed(4)),
        ("int64", Self::Signed(8)),
        ("uint8", Self::Unsigned(1)),
        ("octet", Self::Unsigned(1)),
        ("uint16", Self::Unsigned(2)),
        ("uint32", Self::Unsigned(4)),
        ("uint64", Self::Unsigned(8)),
        ("float", Self::Float),
        ("double", Self::Double),
        ("string", Self::String),
        ("time", Self::Time),
    ];

    /// What a column travels as, unless its table says.
    pub fn usual(data_type: DataType) -> Self {
        match (data_type, data_type.storage()) {
            (DataType::Boolean, _) => Self::Boolean,
            (DataType::TinyInt, _) => Self::Signed(1),
            (DataType::SmallInt, _) => Self::Signed(2),
            (DataType::Int, _) => Self::Signed(4),
            (_, Storage::Int) => Self::Signed(8),
            (_, Storage::Float) => Self::Double,
            (_, Storage::Wide | Storage::Text) => Self::String,
        }
    }

    /// Whether a column of this type can travel as it.
    pub fn carries(self, data_type: DataType) -> bool {
        let is_decimal = matches!(data_type, DataType::Decimal { .. });
        let is_time = matches!(data_type, DataType::Timestamp | DataType::Interval);
        match self {
            Self::Boolean => data_type == DataType::Boolean,
            Self::Signed(bytes) | Self::Unsigned(bytes) => {
                data_type.is_integer() || is_decimal || is_time && bytes == 8
            }
            Self::Float | Self::Double => data_type == DataType::Double,
            Self::String => data_type == DataType::Varchar || is_decimal,
            Self::Time => is_time,
        }
    }

    /// What a table's options call it.
    pub fn name(self) -> &'static str {
        Self::NAMED.iter().find(|(_, it)| *it == self).map_or("integer", |(name, _)| name)
    }
}
