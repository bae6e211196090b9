//! Which URLs a guest may reach, and at which addresses.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::sync::Arc;

use url::{Host, Url};

use super::Refusal;
use crate::config::{ModuleConfig, Origin};
use crate::protocol::{Json, methods};

/// A URL that Anna returned to an invoke, for one verb.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ticket {
    verb: &'static str,
    url: Url,
}

/// What a request's invokes add to the config for its URL.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Allowance {
    None,
    Setting,
    Ticket,
}

/// An allowed request, and the limits on where it may be dialled.
pub struct Route {
    origin: Origin,
    basis: Basis,
}

enum Basis {
    /// The module's `http` has the origin.
    Listed(Arc<ModuleConfig>),
    /// The user named the origin, so any address will do.
    Chosen,
    /// Anna named this exact URL, so any address will do.
    Annas,
    /// The host's own request, where a signature vouches for what comes back.
    Update,
}

/// The URLs in Anna's result for `method` that the guest is meant to use. Only the
/// table's fields count, so a URL that the guest stored and read back is no ticket.
pub fn tickets(method: &str, result: &Json) -> Vec<Ticket> {
    let mut tickets = Vec::new();
    for field in methods::find(method).map_or(&[][..], |method| method.urls) {
        let mut values = vec![result.clone()];
        for name in field.path {
            let members = values.iter().filter_map(|value| value.to_object()?.remove(name));
            values = members.flat_map(|member| member.to_list().unwrap_or_else(|| vec![member])).collect();
        }
        let urls = values.iter().filter_map(|value| Url::parse(&value.decode::<String>()?).ok());
        tickets.extend(urls.map(|url| Ticket { verb: field.verb, url }));
    }
    tickets
}

impl Ticket {
    pub fn covers(&self, verb: &str, url: &Url) -> bool {
        self.verb == verb && self.url == *url
    }

    pub fn origin(&self) -> Option<Origin> {
        Origin::of(&self.url).ok()
    }
}

impl Route {
    pub fn for_guest(config: &Arc<ModuleConfig>, url: &Url, allowance: Allowance) -> Result<Self, Refusal> {
        let unusable = |why| Refusal(format!("module \"{}\" asked for a URL that cannot be used: {why}", config.name));
        let origin = Origin::of(url).map_err(unusable)?;
        let basis = match allowance {
            Allowance::Ticket => Basis::Annas,
            Allowance::Setting => Basis::Chosen,
            Allowance::None if is_listed(config, &origin) => Basis::Listed(config.clone()),
            Allowance::None => return Err(refusal(config, format!("reach {origin}"), origin)),
        };
        Ok(Self { origin, basis })
    }

    pub fn for_update(origin: Origin) -> Self {
        Self { origin, basis: Basis::Update }
    }

    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    pub fn is_listed(&self) -> bool {
        matches!(self.basis, Basis::Listed(_))
    }

    pub fn is_chosen(&self) -> bool {
        matches!(self.basis, Basis::Chosen)
    }

    pub fn is_annas(&self) -> bool {
        matches!(self.basis, Basis::Annas)
    }

    /// Keeps the addresses that may be dialled, of those that the host's name resolved to.
    pub fn check_addresses(&self, resolved: Vec<IpAddr>) -> Result<Vec<IpAddr>, Refusal> {
        // Whoever answers at a stand-in, TLS proves that it is the listed name.
        self.keep_allowed(resolved, self.origin.is_tls)
    }

    /// Refuses to hand a proxy a name that is known to lead only where the host would not go itself.
    pub fn check_for_proxy(&self, resolved: Vec<IpAddr>) -> Result<(), Refusal> {
        self.keep_allowed(resolved, true).map(drop)
    }

    fn keep_allowed(&self, resolved: Vec<IpAddr>, allows_stand_ins: bool) -> Result<Vec<IpAddr>, Refusal> {
        let Basis::Listed(config) = &self.basis else {
            return Ok(resolved);
        };
        let (allowed, refused): (Vec<_>, Vec<_>) = resolved.into_iter().partition(|&address| {
            is_public(address)
                || (allows_stand_ins && is_stand_in(address))
                || is_listed(config, &self.origin.at(address))
                || (self.origin.is_localhost() && address.is_loopback())
        });
        match refused.first() {
            Some(&address) if allowed.is_empty() => {
                let what = format!("reach {} at the private address {address}", self.origin);
                Err(refusal(config, what, self.origin.at(address)))
            }
            _ => Ok(allowed),
        }
    }

    /// The refusal for sending the secret `name` to an origin not listed for it.
    pub fn secret_refusal(&self, config: &ModuleConfig, name: &str) -> Refusal {
        let entries = config.secrets.iter().map(|(secret, origins)| {
            let origins = if secret == name { &origins.with(self.origin.clone()) } else { origins };
            format!("{} = {origins}", serde_json::Value::from(secret.as_str()))
        });
        Refusal(format!(
            "module \"{}\" may not send the secret {name} to {}; to allow it, put this under {}: secrets = {{ {} }}",
            config.name,
            self.origin,
            config.table(),
            entries.collect::<Vec<_>>().join(", "),
        ))
    }
}

/// An origin with the host `name`, if the config or one of the `allowed` has that host under any scheme and port.
pub fn origin_to_look_up(config: &ModuleConfig, name: &str, allowed: &[Origin]) -> Result<Origin, Refusal> {
    let url = Host::parse(name).and_then(|host| Url::parse(&format!("https://{host}")));
    let Some(origin) = url.ok().and_then(|url| Origin::of(&url).ok()) else {
        return Err(Refusal(format!("module \"{}\" tried to look up something that is not a name", config.name)));
    };
    let has_host = |named: &Origin| named.host == origin.host;
    if config.http.listed.iter().any(|pattern| pattern.matches_host(&origin.host)) || allowed.iter().any(has_host) {
        return Ok(origin);
    }
    Err(refusal(config, format!("look up {}", origin.host), origin))
}

fn is_listed(config: &ModuleConfig, origin: &Origin) -> bool {
    config.http.listed.iter().any(|pattern| pattern.matches(origin))
}

fn refusal(config: &ModuleConfig, what: String, needed: Origin) -> Refusal {
    let what = match &config.http.settings[..] {
        [] => what,
        settings => format!("{what}, which is not the server that the setting {} names", settings.join(" or ")),
    };
    Refusal::with_line(config, what, &format!("http = {}", config.http.with(needed)))
}

/// Some VPN clients answer every name from 198.18.0.0/15, and route by the name.
fn is_stand_in(address: IpAddr) -> bool {
    matches!(address.to_canonical(), IpAddr::V4(address) if matches!(address.octets(), [198, 18..=19, ..]))
}

/// Whether an address belongs to the public internet, by IANA's special-purpose registries.
fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    let is_special = matches!(
        address.octets(),
        [0 | 224..=255, ..] // this network, multicast, reserved
            | [100, 64..=127, ..] // carrier-grade NAT
            | [192, 0, 0, _] // protocol assignments
            | [198, 18..=19, ..] // benchmarking
    );
    !(is_special
        || address.is_private()
        || address.is_loopback()
        || address.is_link_local()
        || address.is_documentation())
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    let embedded = |high: u16, low: u16| is_public_v4(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)));
    match address.segments() {
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => embedded(high, low), // NAT64, 6to4
        [0x2001, 0..=0x1ff | 0xdb8, ..] => false, // Teredo and the like, documentation
        [first, ..] => (0x2000..0x3fff).contains(&first),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::config::OriginPattern;

    fn allowed(http: &[&str], url: &str, resolved: &[&str]) -> Result<Vec<String>, String> {
        let mut config = ModuleConfig::with_defaults("m".into(), "m.wasm".into());
        config.http = http.iter().map(|origin| OriginPattern::parse(origin).unwrap()).collect();
        let route = Route::for_guest(&config.into(), &url.parse().unwrap(), Allowance::None).unwrap();
        let addresses = route.check_addresses(resolved.iter().map(|text| text.parse().unwrap()).collect());
        addresses.map(|list| list.iter().map(IpAddr::to_string).collect()).map_err(|refusal| refusal.0)
    }

    #[test]
    fn a_listed_name_may_not_resolve_to_a_private_address() {
        #[rustfmt::skip]
        let private = [
            "127.0.0.1", "127.8.8.8", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1",
            "224.0.0.1", "255.255.255.255", "::", "::1", "fe80::1", "fd00::1", "ff02::1",
            "::ffff:127.0.0.1", "::10.0.0.1", "64:ff9b::10.0.0.1", "2002:7f00:1::", "2001::1",
        ];
        for address in private {
            assert!(allowed(&["https://a.test"], "https://a.test", &[address]).is_err(), "{address}");
        }
        let mixed = ["10.0.0.1", "172.32.0.1", "2a00::1", "64:ff9b::ac20:1"];
        assert_eq!(allowed(&["https://a.test"], "https://a.test", &mixed).unwrap(), mixed[1..]);
    }

    #[test]
    fn a_vpns_stand_in_address_passes_only_where_tls_proves_the_name() {
        assert_eq!(
            allowed(&["https://*.a.test"], "https://b.a.test", &["fd00::1", "198.19.255.1"]).unwrap(),
            ["198.19.255.1"]
        );
        assert!(allowed(&["http://a.test"], "http://a.test", &["198.18.0.1"]).is_err());
    }

    #[test]
    fn a_proxy_is_given_no_name_that_is_known_to_be_private() {
        let http = OriginPattern::parse("http://a.test").into_iter().collect();
        let config = ModuleConfig { http, ..ModuleConfig::with_defaults("m".into(), "m.wasm".into()) };
        let route = Route::for_guest(&config.into(), &"http://a.test".parse().unwrap(), Allowance::None).unwrap();
        let passes = |address: &str| route.check_for_proxy(vec![address.parse().unwrap()]).is_ok();
        assert_eq!(["10.0.0.5", "::1", "198.18.0.1", "172.32.0.1"].map(passes), [false, false, true, true]);
    }

    #[test]
    fn a_private_address_passes_when_the_config_spells_it_out() {
        let refusal = allowed(&["https://a.test"], "https://a.test", &["10.0.0.5"]).unwrap_err();
        assert!(refusal.ends_with(r#"[modules.m]: http = ["https://a.test", "https://10.0.0.5"]"#), "{refusal}");
        assert!(allowed(&["https://a.test", "https://10.0.0.5"], "https://a.test", &["10.0.0.5"]).is_ok());
        assert!(allowed(&["https://a.test", "https://10.0.0.5:8443"], "https://a.test", &["10.0.0.5"]).is_err());
        assert!(allowed(&["http://localhost"], "http://localhost", &["::1"]).is_ok());
        assert!(allowed(&["http://localhost"], "http://localhost", &["10.0.0.5"]).is_err());
        assert!(allowed(&["http://*.localhost"], "http://a.localhost", &["127.0.0.1"]).is_err());
    }

    #[test]
    fn only_a_name_that_requests_may_go_to_is_looked_up() {
        let mut config = ModuleConfig::with_defaults("m".into(), "m.wasm".into());
        config.http = ["http://a.test:81", "https://*.b.test"].into_iter().flat_map(OriginPattern::parse).collect();
        let tickets = tickets("web/image_fetch", &json!({ "get_url": "https://c.test/1" }).into());
        let allowed = Vec::from_iter(tickets.iter().filter_map(Ticket::origin));
        let host = |name| origin_to_look_up(&config, name, &allowed).map(|origin| origin.host.to_string()).ok();
        assert_eq!(["A.test.", "x.b.test", "c.test"].map(|name| host(name).unwrap()), ["a.test", "x.b.test", "c.test"]);
        for name in ["x.a.test", "b.test", "x.c.test", "d.test/.b.test", "d.test@a.test", "a.test:81", ""] {
            assert_eq!(host(name), None, "{name}");
        }
    }

    #[test]
    fn only_the_tables_fields_become_tickets() {
        let urls = |method, result: serde_json::Value| -> Vec<_> {
            tickets(method, &result.into()).iter().map(|ticket| format!("{} {}", ticket.verb, ticket.url)).collect()
        };
        let job = json!({ "result": { "images": [{ "url": "https://a.test/1" }, { "url": "https://a.test/2" }] } });
        assert_eq!(urls("image/get_job", job), ["GET https://a.test/1", "GET https://a.test/2"]);
        let fetched = json!({ "get_url": "https://a.test/1", "source_url": "https://b.test/" });
        assert_eq!(urls("web/image_fetch", fetched), ["GET https://a.test/1"]);
        assert!(urls("storage/get", json!({ "url": "https://a.test/" })).is_empty());
    }
}
