//! Functions of one `DOUBLE`. None fails: outside its domain each gives NaN or an infinity.

type Apply = fn(f64) -> f64;

const ALL: [(&str, Apply); 18] = [
    ("SQRT", f64::sqrt),
    ("CBRT", f64::cbrt),
    ("EXP", f64::exp),
    ("LN", f64::ln),
    ("LOG10", f64::log10),
    ("LOG2", f64::log2),
    ("SIN", f64::sin),
    ("COS", f64::cos),
    ("TAN", f64::tan),
    ("COT", |x| x.tan().recip()),
    ("ASIN", f64::asin),
    ("ACOS", f64::acos),
    ("ATAN", f64::atan),
    ("SINH", f64::sinh),
    ("COSH", f64::cosh),
    ("TANH", f64::tanh),
    ("DEGREES", f64::to_degrees),
    ("RADIANS", f64::to_radians),
];

/// A function from `DOUBLE` to `DOUBLE`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Real(usize);

impl Real {
    /// The one that has this name in SQL, in capitals.
    pub fn named(name: &str) -> Option<Self> {
        ALL.iter().position(|(known, _)| *known == name).map(Self)
    }

    pub(crate) fn name(self) -> &'static str {
        ALL[self.0].0
    }

    #[inline]
    pub(crate) fn apply(self, x: f64) -> f64 {
        ALL[self.0].1(x)
    }
}
