//! Where a site is reached.

use std::fmt;
use std::net::{IpAddr, SocketAddr};
use std::str::FromStr;

use axum::http::Uri;
use axum::http::uri::Authority;

use crate::guard;

/// A scheme, a host and perhaps a port. Without a scheme it is `http`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Url {
    pub(crate) has_tls: bool,
    authority: Authority,
}

impl Url {
    pub(crate) fn of(address: SocketAddr, has_tls: bool) -> Self {
        let address = SocketAddr::new(address.ip().to_canonical(), address.port());
        let authority = address.to_string().parse().expect("an address is an authority");
        Self { has_tls, authority }
    }

    pub(crate) fn host(&self) -> &str {
        self.authority.host().trim_matches(['[', ']'])
    }

    pub(crate) fn port(&self) -> u16 {
        self.authority.port_u16().unwrap_or(if self.has_tls { 443 } else { 80 })
    }

    pub(crate) fn is_loopback(&self) -> bool {
        guard::names_loopback(self.authority.as_str())
    }

    pub(crate) fn at(&self, path: &str) -> Uri {
        format!("{self}{path}").parse().expect("the path is one of ours")
    }
}

impl FromStr for Url {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (scheme, rest) = text.split_once("://").unwrap_or(("http", text));
        let authority = rest.trim_end_matches('/').parse::<Authority>().ok();
        let url = authority.map(|authority| Self { has_tls: scheme == "https", authority });
        let is_plain = |url: &Self| {
            let (whole, host) = (url.authority.as_str(), url.authority.host());
            let has_sound_port = whole == host || url.authority.port_u16().is_some_and(|it| it > 0);
            let is_nowhere = url.host().parse().is_ok_and(|ip: IpAddr| ip.is_unspecified());
            has_sound_port && !is_nowhere && !host.is_empty() && !whole.contains('@')
        };
        url.filter(|url| matches!(scheme, "http" | "https") && is_plain(url))
            .ok_or("write a host and a port, such as 10.0.0.7:7420 or https://example.org:7420")
    }
}

impl fmt::Display for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}", if self.has_tls { "https" } else { "http" }, self.authority)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_scheme_a_host_and_a_port_make_an_address() {
        let url: Url = "https://[::1]:7420/".parse().unwrap();
        assert_eq!((url.host(), url.port(), url.has_tls), ("::1", 7420, true));
        assert_eq!("localhost:80".parse::<Url>().unwrap().to_string(), "http://localhost:80");
        for bad in ["", "ftp://a", "a:1/path", "me:secret@a:1", "a:1?b", "a:99999", "0.0.0.0:1"] {
            assert!(bad.parse::<Url>().is_err(), "{bad}");
        }
    }
}
