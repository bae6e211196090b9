//! The user's proxy.

use serde_json::{Value, json};

use super::kept_server::KeptServer;
use super::proxy::{Proxy, USER};
use crate::modes::begin_hasty;
use crate::network::{Caller, Door, at_every_door, request};
use crate::support::{Host, Project, Server, assert_contains, failure};
use crate::trust::keygen;

at_every_door!(the_rules_hold_over_http2_and_through_a_proxy, a_proxy_that_refuses_is_named_with_the_fix);

fn through(door: Door, settings: &str, server: &KeptServer, proxy: &str) -> Caller {
    let settings = format!("http = ['{}']\n{settings}", server.origin);
    Caller::with_environment(door, &settings, &server.certificate, &[("HTTP_PROXY", proxy), ("https_proxy", proxy)])
}

fn the_rules_hold_over_http2_and_through_a_proxy(door: Door) {
    for (server, is_proxied) in [(KeptServer::http2(), false), (KeptServer::http2(), true), (KeptServer::http1(), true)]
    {
        let (proxy, unlisted, origin) = (Proxy::start(), KeptServer::http2(), &server.origin);
        let url = if is_proxied { proxy.url() } else { String::new() };
        let mut caller = through(door, &format!("secrets = {{ API_KEY = ['{origin}'] }}"), &server, &url);
        let with_header = |name: &str, value: &str| json!({ "method": "GET", "url": format!("{origin}/echo"), "headers": [[name, value]] });

        assert_eq!(caller.get(&unlisted.origin), "refused");
        assert_eq!(caller.send(with_header("host", "other.test"), json!({})), "refused");
        assert_eq!(caller.send(request("CONNECT", origin), json!({})), "refused");
        assert!(proxy.seen().is_empty() && server.all().is_empty());

        let placeholder = "executa-wasm-secret.API_KEY.";
        let echoed =
            caller.send(with_header("authorization", placeholder), json!({ "credentials": { "API_KEY": "hunter2" } }));
        assert_eq!(
            (&echoed["body"], server.next().header("authorization")),
            (&json!(format!("/echo {placeholder}")), "hunter2")
        );
        let first = match origin.strip_prefix("https://") {
            Some(place) => format!("CONNECT {place}"),
            None => format!("GET {origin}/echo"),
        };
        assert_eq!(proxy.seen(), Vec::from_iter(is_proxied.then_some(first)));
        assert_eq!(caller.get(&format!("{origin}/redirect"))["status"], 302);
        // Inside the tunnel, the proxy's password has no business.
        assert!(server.next().header("proxy-authorization").is_empty() || origin.starts_with("http:"));

        if door == Door::ReverseCall {
            assert_contains(&caller.complaint(request("GET", &format!("{origin}/large/100000"))), "larger than 8 MiB");
        }
        let step = door.step(request("GET", &format!("{origin}/stall")));
        let id = begin_hasty(&mut caller.host, json!([step]));
        failure(&caller.host.response(id), "GUEST_TIMEOUT");
        server.await_giving_up();
        assert_eq!(caller.get(&format!("{origin}/echo"))["status"], 200);
    }
}

#[test]
fn updates_come_through_the_proxy() {
    let (proxy, server, project) = (Proxy::start(), KeptServer::http2(), Project::new());
    let trust = format!("[trust]\nkeys = ['{}']", keygen(&project, "key"));
    project.configure(&format!("update = {{ url = '{}/redirect' }}\n{trust}", server.origin));
    let mut command = project.command();
    command.arg("run").env("SSL_CERT_FILE", project.write("roots.pem", &server.certificate));
    let mut host = Host::start(command.env("https_proxy", proxy.url()).env("no_proxy", "example.test"));
    host.await_log("the download: it is not WebAssembly");
    assert_eq!(proxy.seen(), vec![server.origin.replace("https://", "CONNECT "); 2]);
}

#[test]
fn a_proxy_cannot_stand_in_for_a_tls_server() {
    let (proxy, trusted, unknown) = (Proxy::start(), KeptServer::http2(), KeptServer::http2());
    let settings = format!("http = ['{}']", unknown.origin);
    let mut caller =
        Caller::with_environment(Door::Stream, &settings, &trusted.certificate, &[("HTTPS_PROXY", &proxy.url())]);
    assert!(caller.complaint(request("GET", &unknown.origin)).starts_with("certificate "));
    assert_eq!((proxy.seen().len(), unknown.all().len()), (1, 0));
}

fn a_proxy_that_refuses_is_named_with_the_fix(door: Door) {
    let proxy = Proxy::start();
    for server in [KeptServer::http2(), KeptServer::http1()] {
        let mut caller = through(door, "", &server, &proxy.url().replace("word", "guess"));
        let complaint = caller.complaint(request("GET", &server.origin));
        assert_contains(&complaint, &format!("the proxy http://127.0.0.1:{} answered 407", proxy.port));
        assert_contains(&complaint, "check the user and password in HTTP");
        assert!(!(complaint + &caller.host.finish()).contains("guess"));
    }
    // Bound and not listening, so the port stays ours and refuses connections.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let closed = socket.local_addr().unwrap();
    let (origin, settings) = (format!("https://{closed}"), format!("http = ['https://{closed}']"));
    for (url, cause) in [
        (proxy.url(), "502 Bad Gateway for https://127"),
        (closed.to_string(), "HTTPS_PROXY cannot be used: connecting"),
    ] {
        let mut caller = Caller::with_environment(door, &settings, "", &[("HTTPS_PROXY", &url)]);
        assert_contains(&caller.complaint(request("GET", &origin)), cause);
    }
}

#[test]
fn an_error_page_does_not_show_the_proxys_password() {
    let proxy =
        Server::start(|request, stream| Server::respond(stream, "503 Busy", request.header("proxy-authorization")));
    let url = format!("http://{USER}@127.0.0.1:{}", proxy.port);
    let mut caller =
        Caller::with_environment(Door::Stream, &format!("http = ['{}']", proxy.origin()), "", &[("HTTP_PROXY", &url)]);
    assert_eq!(caller.get(&proxy.origin())["body"], "Basic masked");
}

#[test]
fn no_proxy_and_annas_own_links_on_this_machine_go_direct() {
    let (proxy, server) = (Proxy::start(), KeptServer::http1());
    let url = proxy.url();
    let environment = [("HTTP_PROXY", url.as_str()), ("NO_PROXY", "example.test, localhost")];
    let mut excepted =
        Caller::with_environment(Door::Stream, &format!("http = ['{}']", server.origin), "", &environment);
    assert_eq!(excepted.get(&server.origin)["status"], 200);
    let mut linked = Caller::with_environment(Door::Stream, "", "", &environment[..1]);
    let outcomes: Vec<Value> =
        linked.after_reply("files/download_url", json!({ "url": server.origin }), &[request("GET", &server.origin)]);
    assert_eq!(outcomes[0]["status"], 200);
    assert!(proxy.seen().is_empty() && server.all().iter().all(|seen| seen.header("proxy-authorization").is_empty()));
}
