//! What a profile is asked to assume.

use crate::run::check_batch_rows;
use crate::{Error, Link, Offload, Result};

const RATES: std::ops::RangeInclusive<f64> = 0.001..=1e12;

/// The options of [`Query::profile_with`](crate::Query::profile_with).
///
/// ```
/// let options = symbiote::ProfileOptions::default().rate(1e6).link("paper".parse()?);
/// # Ok::<(), symbiote::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct ProfileOptions {
    pub(super) rate: f64,
    pub(super) link: Option<Link>,
    pub(super) batch_rows: usize,
    pub(super) rows: u64,
    pub(super) latency_rows: Option<usize>,
    pub(super) offload: Offload,
}

impl Default for ProfileOptions {
    fn default() -> Self {
        Self {
            rate: 10_000.0,
            link: None,
            batch_rows: 1,
            rows: u64::MAX,
            latency_rows: None,
            offload: Offload::All,
        }
    }
}

impl ProfileOptions {
    /// Sets the rows that arrive each second while latency is taken. The default is 10,000.
    pub fn rate(self, rows_per_second: f64) -> Self {
        Self { rate: rows_per_second, ..self }
    }

    /// Models another link than the board's own.
    pub fn link(self, link: Link) -> Self {
        Self { link: Some(link), ..self }
    }

    /// Makes rows wait until this many have arrived. By default the engine takes what is there.
    pub fn batch_rows(self, rows: usize) -> Self {
        Self { batch_rows: rows, ..self }
    }

    /// Takes only the first rows of each table.
    pub fn rows(self, rows: u64) -> Self {
        Self { rows, ..self }
    }

    /// Sets the rows whose latency is taken. The default is 1,000, or 20 ms of arrivals if more.
    pub fn latency_rows(self, rows: usize) -> Self {
        Self { latency_rows: Some(rows), ..self }
    }

    /// Sets which operators go to the device. It is [`Offload::All`] unless this is called.
    pub fn offload(self, offload: Offload) -> Self {
        Self { offload, ..self }
    }

    /// A positive number, perhaps in thousands or millions, as the command's flags take it.
    /// It may change in any release.
    #[doc(hidden)]
    pub fn amount(text: &str) -> Result<f64, &'static str> {
        let scaled = |(suffix, unit): ([char; 2], f64)| Some((text.strip_suffix(suffix)?, unit));
        let units = [(['k', 'K'], 1e3), (['m', 'M'], 1e6), (['g', 'G'], 1e9)];
        let (number, unit) = units.into_iter().find_map(scaled).unwrap_or((text, 1.0));
        let amount = number.replace('_', "").parse::<f64>().ok().map(|number| number * unit);
        amount
            .filter(|it| it.is_finite() && *it > 0.0)
            .ok_or("write a positive number, such as 2.5 or 10k")
    }

    pub(crate) fn check(&self) -> Result<()> {
        if !RATES.contains(&self.rate) {
            let what = format!("rows cannot arrive at {} a second", self.rate);
            return Err(Error::usage(what, "choose from 0.001 to 1e12"));
        }
        if self.rows == 0 || self.latency_rows == Some(0) {
            return Err(Error::usage(
                "a profile of no rows would say nothing",
                "take at least one",
            ));
        }
        check_batch_rows(self.batch_rows)
    }
}
