//! The links for which times can be modelled. Their figures are typical ones, not measurements.

use std::borrow::Cow;
use std::str::FromStr;

use serde::Serialize;

use crate::Error;

/// The payload that a link moves at once.
pub const PACKET_BYTES: usize = 1400;

/// A link between host and fabric, for a profile to model.
///
/// It parses from `gbe`, `10gbe`, `pcie2x4`, `pcie3x8`, `paper` (HyperTransport, at 4 GB/s), or a
/// rate with an optional round trip, such as `4GB/s` or `500MB/s,20us`.
///
/// ```
/// let link: symbiote::Link = "500MB/s,20us".parse()?;
/// assert_eq!(link.bytes_per_second(), 500_000_000);
/// # Ok::<(), symbiote::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Link {
    #[serde(rename = "link")]
    pub(crate) name: Cow<'static, str>,
    /// What is left for payload after the link's own framing, in each direction.
    #[serde(rename = "link_bytes_per_second")]
    pub(crate) bytes_per_second: u64,
    #[serde(rename = "link_round_trip_seconds")]
    pub(crate) round_trip_seconds: f64,
    /// The host's own time in the kernel. It is nothing where the card fetches by itself.
    #[serde(rename = "link_driver_seconds_a_packet")]
    pub(crate) driver_seconds_a_packet: f64,
}

const fn link(
    name: &'static str,
    megabytes: u64,
    round_trip_seconds: f64,
    driver_seconds_a_packet: f64,
) -> Link {
    Link {
        name: Cow::Borrowed(name),
        bytes_per_second: megabytes * 1_000_000,
        round_trip_seconds,
        driver_seconds_a_packet,
    }
}

pub const GIGABIT_ETHERNET: Link = link("Gigabit Ethernet", 118, 50e-6, 2e-6);
pub const PCIE_2_X4: Link = link("PCIe Gen2 x4", 1600, 5e-6, 0.0);

const NAMED: [(&str, Link); 5] = [
    ("gbe", GIGABIT_ETHERNET),
    ("10gbe", link("10 Gigabit Ethernet", 1180, 20e-6, 2e-6)),
    ("pcie2x4", PCIE_2_X4),
    ("pcie3x8", link("PCIe Gen3 x8", 6500, 3e-6, 0.0)),
    ("paper", link("the paper's HyperTransport", 4000, 1e-6, 0.0)),
];

impl Link {
    /// Its payload, in each direction.
    pub fn bytes_per_second(&self) -> u64 {
        self.bytes_per_second
    }

    /// The time that these bytes keep one direction busy.
    pub(crate) fn wire_seconds(&self, bytes: usize) -> f64 {
        bytes as f64 / self.bytes_per_second as f64
    }

    /// The same for the first or the last packet of them.
    pub(crate) fn packet_seconds(&self, bytes: usize) -> f64 {
        self.wire_seconds(bytes.min(PACKET_BYTES))
    }

    pub(crate) fn driver_seconds(&self, bytes: usize) -> f64 {
        bytes.div_ceil(PACKET_BYTES) as f64 * self.driver_seconds_a_packet
    }

    fn custom(text: &str) -> Option<Self> {
        let rates = [("GB/s", 1e9), ("MB/s", 1e6), ("Gb/s", 1e9 / 8.0), ("Mb/s", 1e6 / 8.0)];
        let (rate, round_trip) = text.split_once(',').unwrap_or((text, "5us"));
        let rate = quantity(rate, &rates).filter(|it| (1e3..=1e12).contains(it))?;
        let units = [("ns", 1e-9), ("us", 1e-6), ("µs", 1e-6), ("ms", 1e-3)];
        Some(Self {
            name: "a link of your own".into(),
            bytes_per_second: rate.round() as u64,
            round_trip_seconds: quantity(round_trip, &units)
                .filter(|it| (0.0..=10.0).contains(it))?,
            driver_seconds_a_packet: 0.0,
        })
    }
}

fn quantity(text: &str, units: &[(&str, f64)]) -> Option<f64> {
    let number = |(unit, size): &(&str, f64)| {
        Some(text.trim().strip_suffix(unit)?.trim().parse::<f64>().ok()? * size)
    };
    units.iter().find_map(number)
}

impl FromStr for Link {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let lower = text.to_lowercase();
        let named = NAMED.into_iter().find(|(name, _)| *name == lower).map(|(_, link)| link);
        named.or_else(|| Self::custom(text)).ok_or_else(|| {
            let names = NAMED.map(|(name, _)| name).join(", ");
            let help =
                format!("choose from {names}, or give figures such as `4GB/s` or `500MB/s,20us`");
            Error::usage(format!("unknown link `{text}`"), &help)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_is_a_name_or_sane_figures() {
        let figures = |text: &str| {
            text.parse::<Link>()
                .ok()
                .map(|it| (it.bytes_per_second, (it.round_trip_seconds * 1e9).round()))
        };
        assert_eq!(figures("Paper"), Some((4_000_000_000, 1000.0)));
        assert_eq!(figures("1Gb/s"), Some((125_000_000, 5000.0)));
        assert_eq!(figures("4GB/s"), Some((4_000_000_000, 5000.0)));
        assert_eq!(figures("0.5 MB/s, 2 ms"), Some((500_000, 2e6)));
        assert_eq!(["1gb/s", "0GB/s", "nanGB/s", "1GB/s,-1us", "1GB/s,"].map(figures), [None; 5]);
    }
}
