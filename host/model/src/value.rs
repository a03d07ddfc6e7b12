//! One value on its own: a literal, or a field in a message. Rows never hold these.

/// A value in its machine form. Its [`DataType`](crate::DataType) is kept beside it.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// NULL, of any type.
    Null,
    /// A boolean, integer, time, interval or scaled decimal, of any width.
    Exact(i128),
    /// A `DOUBLE`.
    Float(f64),
    /// A `VARCHAR`.
    Text(String),
}
