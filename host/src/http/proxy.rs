//! The proxy that the user's environment names.

use std::env;

use http::header::{HOST, HeaderValue, PROXY_AUTHORIZATION};
use http::{Request, StatusCode, Uri};
use hyper::upgrade::Upgraded;
use hyper_util::client::proxy::matcher::Matcher;
use hyper_util::rt::TokioIo;
use url::Url;

use super::error::{Body, HttpError};
use super::socket::Transport;
use crate::config::Origin;

#[derive(Clone)]
pub struct Proxy {
    pub origin: Origin,
    pub authorization: Option<HeaderValue>,
    variable: &'static str,
}

impl Proxy {
    /// The proxy for requests to `target`, if there is one.
    pub fn for_origin(target: &Origin) -> Result<Option<Self>, HttpError> {
        let read = |name: &str| {
            [name.to_lowercase(), name.into()]
                .into_iter()
                .find_map(|name| env::var(name).ok().filter(|value| !value.trim().is_empty()))
        };
        Self::choose(target, read)
    }

    fn choose(target: &Origin, read: impl Fn(&str) -> Option<String>) -> Result<Option<Self>, HttpError> {
        let variable = if target.is_tls { "HTTPS_PROXY" } else { "HTTP_PROXY" };
        let (Some(setting), Ok(uri)) = (read(variable), target.to_string().parse::<Uri>()) else {
            return Ok(None);
        };
        let intercept = |proxy: &str, except| Matcher::builder().all(proxy).no(except).build().intercept(&uri);
        // Any proxy will do to ask, and the real one may be misspelt.
        let exceptions = read("NO_PROXY").unwrap_or_default();
        if intercept("http://proxy", exceptions_for(target, &exceptions)).is_none() {
            return Ok(None);
        }
        let proxy = intercept(setting.trim(), String::new()).and_then(|found| {
            let origin = Origin::of(&Url::parse(&found.uri().to_string()).ok()?).ok()?;
            Some(Self { origin, authorization: found.basic_auth().cloned(), variable })
        });
        match proxy {
            // To a proxy elsewhere, loopback is another machine.
            _ if target.is_loopback() => Ok(proxy.filter(|proxy| proxy.origin.is_loopback())),
            // The value is left out, as it may hold a password.
            None => Err(HttpError::Proxy(format!(
                "{variable} is not an HTTP proxy's address, and SOCKS is not supported; \
                 write it as http://USER:PASSWORD@HOST:PORT, with signs in those percent-encoded"
            ))),
            proxy => Ok(proxy),
        }
    }

    /// Has the proxy, which `stream` leads to, connect it to `target`.
    pub async fn tunnel(&self, stream: Box<dyn Transport>, target: &Origin) -> Result<TokioIo<Upgraded>, HttpError> {
        let place = format!("{}:{}", target.host, target.port);
        let mut request = Request::connect(&place).header(HOST, &place);
        if let Some(authorization) = &self.authorization {
            request = request.header(PROXY_AUTHORIZATION, authorization);
        }
        let failed = |error: &(dyn std::error::Error + 'static)| self.failure(&HttpError::from_chain(error));
        let request = request.body(Body::default()).map_err(|error| failed(&error))?;
        let handshake = hyper::client::conn::http1::handshake(TokioIo::new(stream)).await;
        let (mut sender, connection) = handshake.map_err(|error| failed(&error))?;
        // Dropping this ends the task, should the request be given up.
        let mut driver = tokio::task::JoinSet::new();
        driver.spawn(connection.with_upgrades());
        let response = sender.send_request(request).await.map_err(|error| failed(&error))?;
        if !response.status().is_success() {
            return Err(self.refusal(response.status(), target));
        }
        hyper::upgrade::on(response).await.map(TokioIo::new).map_err(|error| failed(&error))
    }

    pub fn refusal(&self, status: StatusCode, target: &Origin) -> HttpError {
        let Self { origin, variable, .. } = self;
        let fix = match status {
            StatusCode::PROXY_AUTHENTICATION_REQUIRED => format!("check the user and password in {variable}"),
            _ => format!("if it can be reached directly, add {} to NO_PROXY", target.host),
        };
        HttpError::Proxy(format!("the proxy {origin} answered {status} for {target}; {fix}"))
    }

    pub fn failure(&self, cause: &HttpError) -> HttpError {
        HttpError::Proxy(format!("the proxy in {} cannot be used: {cause}", self.variable))
    }
}

/// Respells what other clients take and the library does not: `*.NAME`, `NAME:PORT`, and `*` for an address.
fn exceptions_for(target: &Origin, list: &str) -> String {
    let (host, port) = (target.host.to_string(), format!(":{}", target.port));
    let entries = list.split([',', ' ']).map(|entry| match entry.trim() {
        "*" => &host,
        entry => entry.strip_suffix(&port).unwrap_or(entry).trim_start_matches('*'),
    });
    Vec::from_iter(entries.map(|entry| entry.trim_matches(['[', ']'])).filter(|entry| !entry.is_empty())).join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn choose(target: &str, proxy: &str, except: &str) -> String {
        let read = |name: &str| {
            [("HTTPS_PROXY", proxy), ("NO_PROXY", except)].iter().find(|it| it.0 == name).map(|it| it.1.into())
        };
        match Proxy::choose(&Origin::of(&target.parse().unwrap()).unwrap(), read) {
            Ok(Some(proxy)) => proxy.origin.to_string(),
            Ok(None) => "direct".into(),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn the_variables_are_read_as_people_write_them() {
        let corporate = "http://proxy.test:3128";
        for (target, proxy, except, expected) in [
            ("https://api.example.com", "proxy.test:3128", "", corporate),
            ("https://api.example.com", " HTTP://me:p%40ss@Proxy.test:3128/ \r\n", "ample.com", corporate),
            ("http://api.example.com", corporate, "", "direct"),
            ("https://api.example.com", corporate, "localhost, .Example.com", "direct"),
            ("https://api.example.com", corporate, "example.com", "direct"),
            ("https://api.example.com", "nonsense://", "*", "direct"),
            ("https://api.example.com", corporate, "a.test *.example.com", "direct"),
            ("https://api.example.com:8443", corporate, "api.example.com:8443", "direct"),
            ("https://api.example.com", corporate, "api.example.com:8443", corporate),
            ("https://[2001:db8::1]", corporate, "*", "direct"),
            ("https://192.0.2.7", corporate, "192.0.2.0/24", "direct"),
            ("https://localhost:8443", corporate, "", "direct"),
            ("https://[::1]", "socks5://127.0.0.1:1080", "", "direct"),
            ("https://localhost:8443", "127.0.0.1:7890", "", "http://127.0.0.1:7890"),
        ] {
            assert_eq!(choose(target, proxy, except), expected, "{target} {proxy} {except}");
        }
    }

    #[test]
    fn a_proxy_that_cannot_be_used_is_neither_passed_by_nor_quoted() {
        for proxy in ["socks5://me:hunter2@127.0.0.1:1080", "http://me:hunter2 x@proxy.test"] {
            let message = choose("https://example.com", proxy, "");
            assert!(
                message.starts_with("HTTPS_PROXY is not an HTTP proxy") && !message.contains("hunter2"),
                "{message}"
            );
        }
    }
}
