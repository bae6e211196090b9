//! What real servers send, and what they are sent.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;

use super::kept_server::KeptServer;
use crate::network::{Caller, Door, at_every_door, echo, request};
use crate::support::Server;

at_every_door!(
    odd_headers_pass_both_ways,
    an_empty_body_is_sent_as_none,
    tls_may_end_with_no_notice_but_not_within_a_body,
    a_secret_is_swapped_in_a_query_and_in_basic_authentication,
    a_masked_body_is_whole_however_it_is_framed,
);

fn odd_headers_pass_both_ways(door: Door) {
    let server = Server::start(|_, stream| {
        let many: String = (0..300).map(|number| format!("set-cookie: c{number}=1\r\n")).collect();
        let head =
            format!("200 OK\r\n{many}x-folded: one\r\n\ttwo\r\nx-spaced : yes\r\nx-name: Zoë 猫\r\nx-latin: caf");
        stream.write_all(&[b"HTTP/1.1 ", head.as_bytes(), b"\xe9\r\ncontent-length: 2\r\n\r\nok"].concat())
    });
    let mut caller = Caller::granted(door, &server);
    let response =
        caller.send(json!({ "method": "GET", "url": server.origin(), "headers": [["x-name", "Zoë"]] }), json!({}));
    let headers = response["headers"].as_array().unwrap();
    assert_eq!(
        (&response["body"], headers.iter().filter(|header| header[0] == "set-cookie").count()),
        (&json!("ok"), 300)
    );
    for header in [["x-folded", "one two"], ["x-spaced", "yes"], ["x-name", "Zoë 猫"]] {
        assert!(headers.contains(&json!(header)), "{header:?}");
    }
    let seen = server.next_request();
    assert_eq!(
        [seen.header("x-name"), seen.header("user-agent")],
        ["Zoë", concat!("executa-wasm/", env!("CARGO_PKG_VERSION"))]
    );
    caller.send(json!({ "method": "GET", "url": server.origin(), "headers": [["User-Agent", "mine"]] }), json!({}));
    assert_eq!(server.next_request().header("user-agent"), "mine");
}

fn an_empty_body_is_sent_as_none(door: Door) {
    let server = Server::start(echo);
    let mut caller = Caller::granted(door, &server);
    for (method, length) in [("DELETE", ""), ("POST", "0")] {
        caller.send(json!({ "method": method, "url": server.origin(), "body": "" }), json!({}));
        let seen = server.next_request();
        assert_eq!([seen.header("content-length"), seen.header("transfer-encoding")], [length, ""]);
    }
}

fn tls_may_end_with_no_notice_but_not_within_a_body(door: Door) {
    let server = Server::start_tls(|request, stream| {
        stream.write_all(match request.line.as_str() {
            "GET /unframed" => b"HTTP/1.1 200 OK\r\n\r\nwhole",
            "GET /measured" => b"HTTP/1.1 200 OK\r\ncontent-length: 5\r\n\r\nwhole",
            "GET /short" => b"HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\nshort",
            _ => b"HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n5\r\nshort\r\n",
        })
    });
    let mut caller =
        Caller::with_environment(door, &format!("http = ['{}']", server.origin()), &server.certificate, &[]);
    let [unframed, measured, short, chunked] =
        ["unframed", "measured", "short", "chunked"].map(|path| caller.get(&format!("{}/{path}", server.origin())));
    assert_eq!([&unframed["body"], &measured["body"], &short, &chunked], ["whole", "whole", "failed", "failed"]);
}

fn a_secret_is_swapped_in_a_query_and_in_basic_authentication(door: Door) {
    let (api, other) = (KeptServer::http1(), Server::start(echo));
    let settings = format!("http = ['{0}', '{1}']\nsecrets = {{ API_KEY = ['{0}'] }}", api.origin, other.origin());
    let mut caller = Caller::new(door, &settings);
    let (placeholder, context) = ("executa-wasm-secret.API_KEY.", json!({ "credentials": { "API_KEY": "a&b=c#d/é" } }));
    let basic = |password| format!("Basic {}", BASE64_STANDARD.encode(format!("me:{password}")));
    let target = format!("/echo?key={placeholder}&x=1");
    let to = |origin: &str| json!({ "method": "GET", "url": format!("{origin}{target}"), "headers": [["authorization", basic(placeholder)]] });

    let response = caller.send(to(&api.origin), context.clone());
    let seen = api.next();
    assert_eq!(
        [seen.head.uri.query().unwrap(), seen.header("authorization")],
        ["key=a%26b%3Dc%23d%2F%C3%A9&x=1", &basic("a&b=c#d/é")]
    );
    assert_eq!(response["body"], format!("{target} {}", basic(placeholder)));

    caller.send(to(&other.origin()), context.clone());
    let seen = other.next_request();
    assert_eq!([&seen.line, seen.header("authorization")], [&format!("GET {target}"), &basic(placeholder)]);

    let origin = api.origin.clone();
    drop(api);
    let id = caller.host.begin_steps(json!([door.step(request("GET", &format!("{origin}{target}")))]), context);
    let said = caller.host.response(id).to_string() + &caller.host.finish();
    assert!(said.contains("error") && !said.contains("a%26b") && !said.contains("a&b"), "{said}");
}

/// Each ends with what could be the start of another echo, which is held back until the end is known.
fn a_masked_body_is_whole_however_it_is_framed(door: Door) {
    let server = Server::start(|request, stream| {
        let rest = match request.line.as_str() {
            "GET /measured" => "content-length: 16\r\n\r\nopen-sesame open",
            "GET /one-chunk" => "transfer-encoding: chunked\r\n\r\n10\r\nopen-sesame open\r\n0\r\n\r\n",
            "GET /chunks" => {
                "transfer-encoding: chunked\r\n\r\n4\r\nopen\r\nc\r\n-sesame open\r\n0\r\nx-end: 1\r\n\r\n"
            }
            _ => "\r\nopen-sesame open",
        };
        stream.write_all(format!("HTTP/1.1 200 OK\r\nconnection: close\r\n{rest}").as_bytes())
    });
    let mut caller = Caller::new(door, &format!("http = ['{0}']\nsecrets = {{ API_KEY = ['{0}'] }}", server.origin()));
    for path in ["measured", "one-chunk", "chunks", "unframed"] {
        let context = json!({ "credentials": { "API_KEY": "open-sesame" } });
        let response = caller.send(request("GET", &format!("{}/{path}", server.origin())), context);
        assert_eq!(response["body"], "executa-wasm-secret.API_KEY. open", "{path}");
    }
}
