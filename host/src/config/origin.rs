//! Web origins, and the patterns under `http` and `secrets` that match them.

use std::fmt;
use std::net::IpAddr;

use url::{Host, Url};

/// The limit of DNS.
const MAX_NAME_BYTES: usize = 253;

/// A scheme, host and port, each in one spelling.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    pub is_tls: bool,
    pub host: Host,
    pub port: u16,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OriginPattern {
    origin: Origin,
    /// Written `*.example.com`: every name below the host, but not the host itself.
    subdomains: bool,
}

impl Origin {
    /// The URL parser has already folded case and read every spelling of an address.
    pub fn of(url: &Url) -> Result<Self, &'static str> {
        let is_tls = match url.scheme() {
            "https" => true,
            "http" => false,
            _ => return Err("it must start with https:// or http://"),
        };
        if !url.username().is_empty() || url.password().is_some() {
            return Err("it has a user name or password before the host; send those in a header");
        }
        let host = match url.host().ok_or("it has no host")? {
            Host::Domain(name) => Host::Domain(name.strip_suffix('.').unwrap_or(name).to_owned()),
            address => address.to_owned(),
        };
        if matches!(&host, Host::Domain(name) if name.split('.').any(str::is_empty)) {
            return Err("its host has an empty part");
        }
        if matches!(&host, Host::Domain(name) if name.len() > MAX_NAME_BYTES) {
            return Err("its host is longer than a name can be");
        }
        Ok(Self { is_tls, host, port: url.port_or_known_default().ok_or("it has no port")? })
    }

    pub fn address(&self) -> Option<IpAddr> {
        match self.host {
            Host::Ipv4(address) => Some(address.into()),
            Host::Ipv6(address) => Some(address.into()),
            Host::Domain(_) => None,
        }
    }

    pub fn at(&self, address: IpAddr) -> Self {
        let host = match address {
            IpAddr::V4(address) => Host::Ipv4(address),
            IpAddr::V6(address) => Host::Ipv6(address),
        };
        Self { host, ..*self }
    }

    pub fn is_localhost(&self) -> bool {
        matches!(&self.host, Host::Domain(name) if name == "localhost")
    }

    pub fn is_loopback(&self) -> bool {
        self.is_localhost() || self.address().is_some_and(|address| address.is_loopback())
    }

    /// The value of a `Host` header.
    pub fn authority(&self) -> String {
        match (self.is_tls, self.port) {
            (true, 443) | (false, 80) => self.host.to_string(),
            (_, port) => format!("{}:{port}", self.host),
        }
    }

    pub fn scheme(&self) -> &'static str {
        if self.is_tls { "https" } else { "http" }
    }
}

impl OriginPattern {
    pub fn parse(text: &str) -> Result<Self, String> {
        let Some((scheme, rest)) = text.split_once("://") else {
            return Err(format!("it has no scheme; write \"https://{text}\""));
        };
        let base = rest.strip_prefix("*.");
        let rest = base.unwrap_or(rest);
        let url = Url::parse(&format!("{scheme}://{rest}")).map_err(|error| error.to_string())?;
        let pattern = Self { origin: Origin::of(&url)?, subdomains: base.is_some() };
        if pattern.origin.host.to_string().contains('*') {
            return Err("`*` can only stand for subdomains, as in \"https://*.example.com\"".into());
        }
        if pattern.subdomains && pattern.origin.address().is_some() {
            return Err("an address has no subdomains; remove the `*.`".into());
        }
        if url.path() != "/" || url.query().is_some() || url.fragment().is_some() {
            return Err(format!("a grant covers a whole origin, not a path; write \"{pattern}\""));
        }
        Ok(pattern)
    }

    pub fn matches(&self, origin: &Origin) -> bool {
        self.matches_host(&origin.host) && self.origin.is_tls == origin.is_tls && self.origin.port == origin.port
    }

    pub fn matches_host(&self, host: &Host) -> bool {
        match (&self.origin.host, host) {
            (Host::Domain(base), Host::Domain(name)) if self.subdomains => {
                name.strip_suffix(base).is_some_and(|labels| labels.ends_with('.'))
            }
            (listed, asked) => listed == asked,
        }
    }
}

impl From<Origin> for OriginPattern {
    fn from(origin: Origin) -> Self {
        Self { origin, subdomains: false }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}://{}", self.scheme(), self.authority())
    }
}

impl fmt::Display for OriginPattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let star = if self.subdomains { "*." } else { "" };
        write!(formatter, "{}://{star}{}", self.origin.scheme(), self.origin.authority())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn allows(pattern: &str, url: &str) -> bool {
        let origin = Url::parse(url).ok().and_then(|url| Origin::of(&url).ok());
        origin.is_some_and(|origin| OriginPattern::parse(pattern).unwrap().matches(&origin))
    }

    #[test]
    fn an_origin_matches_in_every_spelling_of_itself() {
        for url in ["https://API.Example.COM/x", "https://api.example.com./", "https://api.example.com:443"] {
            assert!(allows("https://api.example.com/", url), "{url}");
        }
        for host in ["127.1", "0x7f.0.0.1", "2130706433", "0177.0.0.1", "127.0.0.1."] {
            assert!(allows("http://127.0.0.1:81", &format!("http://{host}:81")), "{host}");
        }
    }

    #[test]
    fn lookalike_urls_do_not_match() {
        for url in [
            "http://api.example.com",
            "http://api.example.com:443",
            "https://api.example.com:8443",
            "https://api.example.com@other.test",
            "https://other.test@api.example.com",
            "https://other.test\\@api.example.com",
            "https://other.test#.api.example.com",
            "https://api.example.com.other.test",
            "https://api.example.com..",
            "https://xapi.example.com",
            "https://sub.api.example.com",
            "ftp://api.example.com",
        ] {
            assert!(!allows("https://api.example.com", url), "{url}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(2000))]

        #[test]
        fn matching_agrees_with_a_label_by_label_model(
            listed in prop::collection::vec("[ab]{1,2}", 1..3),
            asked in prop::collection::vec("[abAB]{1,2}", 1..4),
            star: bool,
            dot: bool,
            schemes in prop::array::uniform2(prop::sample::select(vec!["http", "https"])),
            ports in prop::array::uniform2(prop::sample::select(vec![80, 443])),
        ) {
            let pattern = format!("{}://{}{}:{}", schemes[0], if star { "*." } else { "" }, listed.join("."), ports[0]);
            let url = format!("{}://{}{}:{}/p", schemes[1], asked.join("."), if dot { "." } else { "" }, ports[1]);
            let labels: Vec<_> = asked.iter().map(|label| label.to_lowercase()).collect();
            let host = if star { labels.len() > listed.len() && labels.ends_with(&listed) } else { labels == listed };
            prop_assert_eq!(allows(&pattern, &url), host && schemes[0] == schemes[1] && ports[0] == ports[1]);
        }

        #[test]
        fn a_printed_pattern_reads_back_as_itself(text in "https?://(\\*\\.)?[a-cé1.:@*/\\[\\]]{1,9}") {
            if let Ok(pattern) = OriginPattern::parse(&text) {
                prop_assert_eq!(OriginPattern::parse(&pattern.to_string()), Ok(pattern));
            }
        }
    }
}
