//! HTTP through every door. Every server here is the test's own, on loopback.

mod caller;

use std::io;

use serde_json::json;

pub use self::caller::{Caller, Door, http_step, request, uniform};
use crate::modes::begin_hasty;
use crate::support::{
    Flavour, PATIENCE, Project, Request, Server, Stream, assert_contains, failure, outputs, rust_guest,
};

const KEY: &str = "sk/live+0123456789";

/// Makes three tests of each named function, one for each door.
macro_rules! at_every_door {
    ($($name:ident),* $(,)?) => {$(
        mod $name {
            use crate::network::Door;

            #[test]
            fn reverse_call() {
                super::$name(Door::ReverseCall);
            }

            #[test]
            fn wasi() {
                super::$name(Door::Wasi);
            }

            #[test]
            fn stream() {
                super::$name(Door::Stream);
            }
        }
    )*};
}
pub(crate) use at_every_door;

at_every_door!(
    a_listed_origin_is_reached_and_no_other,
    tls_is_verified_against_the_systems_roots,
    a_redirect_is_returned_and_not_followed,
    headers_cannot_steer_the_connection,
    an_endless_body_is_cut_off,
    a_stalled_body_ends_with_its_invoke,
    raw_sockets_always_fail,
    no_request_is_made_outside_an_invoke,
    a_secret_is_used_without_being_seen,
    annas_upload_and_download_urls_need_no_grant,
    annas_urls_serve_one_invoke_one_verb_and_cannot_be_forged,
);

pub fn echo(request: &Request, stream: &mut dyn Stream) -> io::Result<()> {
    Server::respond(
        stream,
        "200 OK\r\nx-test: yes",
        format!("{} {}", request.line, String::from_utf8_lossy(&request.body)),
    )
}

fn a_listed_origin_is_reached_and_no_other(door: Door) {
    let (listed, other) = (Server::start(echo), Server::start(echo));
    let mut caller = Caller::granted(door, &listed);
    let response = caller.send(json!({ "method": "POST", "url": listed.origin() + "/a?b=c", "body": "é" }), json!({}));
    assert_eq!((&response["status"], &response["body"]), (&json!(200), &json!("POST /a?b=c é")));
    assert!(response["headers"].as_array().unwrap().contains(&json!(["x-test", "yes"])));
    for host in ["127.1", "0x7F.0.0.1", "2130706433", "127.0.0.1."] {
        assert_eq!(caller.get(&format!("http://{host}:{}/", listed.port))["status"], 200, "{host}");
        assert_eq!(caller.get(&format!("http://{host}:{}/", other.port)), "refused", "{host}");
    }
    for url in [
        format!("http://127.0.0.1:{}@127.0.0.1:{}/", listed.port, other.port),
        format!("https://127.0.0.1:{}/", listed.port),
        format!("http://localhost:{}/", listed.port),
    ] {
        assert_eq!(caller.get(&url), "refused", "{url}");
    }
    assert_eq!((listed.seen().len(), other.seen().len()), (5, 0));
    let line = format!("under [modules.tool]: http = [\"{}\", \"{}\"]", listed.origin(), other.origin());
    assert_eq!(caller.host.finish().matches(&line).count(), 1);
}

fn tls_is_verified_against_the_systems_roots(door: Door) {
    let (trusted, unknown) = (Server::start_tls(echo), Server::start_tls(echo));
    let by_address = format!("https://127.0.0.1:{}", trusted.port);
    let settings = format!("http = ['{}', '{}', '{by_address}']", trusted.origin(), unknown.origin());
    let mut caller = Caller::with_environment(door, &settings, &trusted.certificate, &[]);
    assert_eq!(caller.get(&format!("https://LocalHost.:{}/", trusted.port))["body"], "GET / ");
    assert_eq!([caller.get(&unknown.origin()), caller.get(&by_address)], ["failed", "failed"]);
    assert_eq!((trusted.seen().len(), unknown.seen().len()), (1, 0));
}

fn a_redirect_is_returned_and_not_followed(door: Door) {
    let unlisted = Server::start(echo);
    let head = format!("302 Found\r\nlocation: {}", unlisted.origin());
    let listed = Server::start(move |_, stream| Server::respond(stream, &head, ""));
    assert_eq!(Caller::granted(door, &listed).get(&listed.origin())["status"], 302);
    assert!(unlisted.seen().is_empty());
}

fn headers_cannot_steer_the_connection(door: Door) {
    let server = Server::start(echo);
    let mut caller = Caller::granted(door, &server);
    // In a stream's head, a whole line is just the guest's next header.
    let injected = if door == Door::Stream { "b\r\nhost: other.test" } else { "b\r\nx-injected: c" };
    for header in [["Host", "other.test"], ["x-a", injected], ["x-a", "b\nc"], ["x-a\r\nx-b", "c"]] {
        assert_eq!(
            caller.send(json!({ "method": "GET", "url": server.origin(), "headers": [header] }), json!({})),
            "refused"
        );
    }
    for verb in ["CONNECT", "TRACE", "GET /other HTTP/1.1\r\n"] {
        assert_eq!(caller.send(request(verb, &server.origin()), json!({})), "refused");
    }
    assert!(server.seen().is_empty());
}

#[test]
fn sandbox_http_frames_the_body_itself_and_checks_its_params() {
    let server = Server::start(echo);
    let mut caller = Caller::granted(Door::ReverseCall, &server);
    let headers = json!([
        ["Content-Length", "0"],
        ["Transfer-Encoding", "chunked"],
        ["Upgrade", "h2c"],
        ["Host", format!("127.0.0.1:{}", server.port)]
    ]);
    caller.send(json!({ "method": "put", "url": server.origin(), "headers": headers, "body_b64": "AP8=" }), json!({}));
    let seen = server.next_request();
    assert_eq!(
        (seen.line.as_str(), seen.body.as_slice(), seen.header("transfer-encoding"), seen.header("upgrade")),
        ("PUT /", &[0, 255][..], "", "")
    );
    assert_eq!(
        caller.send(json!({ "method": "PUT", "url": server.origin(), "body": "x".repeat((8 << 20) + 1) }), json!({})),
        "refused"
    );
    assert_eq!([caller.get("file:///etc/passwd"), caller.get("nonsense")], ["refused", "refused"]);
    for params in [json!({}), json!({ "method": "PUT", "url": server.origin(), "body_b64": "!" })] {
        assert_eq!(caller.host.steps(json!([caller.step(params)]))[0]["error"]["code"], -32602);
    }
}

#[test]
fn an_instance_has_at_most_sixteen_connections() {
    let server = Server::start(|_, stream| stream.read(&mut [0]).map(drop));
    let mut caller = Caller::granted(Door::ReverseCall, &server);
    let call =
        format!("{}\n", json!({ "id": 1, "method": "sandbox/http", "params": request("GET", &server.origin()) }));
    let id = caller.host.begin_steps(json!([["print_many", call, 40], ["call", "storage/get", {}]]), json!({}));
    let held = caller.host.reverse_call();
    (0..16).for_each(|_| drop(server.next_request()));
    caller.host.reply(&held, json!({}));
    caller.host.response(id);
    caller.host.finish();
    assert!(server.seen().is_empty());
}

fn an_endless_body_is_cut_off(door: Door) {
    let server = Server::start(|_, stream| {
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
        std::iter::repeat(&[b'x'; 1 << 16]).try_for_each(|piece| stream.write_all(piece))
    });
    let mut caller = Caller::granted(door, &server);
    assert_eq!(caller.get(&server.origin()), "failed");
    #[cfg(target_os = "linux")]
    assert!(caller.host.peak_memory() < 150);
}

fn a_stalled_body_ends_with_its_invoke(door: Door) {
    let (closed, is_closed) = std::sync::mpsc::channel();
    let server = Server::start(move |_, stream| {
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\nthe start")?;
        _ = stream.read(&mut [0]);
        closed.send(()).map_err(io::Error::other)
    });
    let mut caller = Caller::granted(door, &server);
    caller.host.steps(json!([["count"]]));
    let id = begin_hasty(&mut caller.host, json!([door.step(request("GET", &server.origin()))]));
    failure(&caller.host.response(id), "GUEST_TIMEOUT");
    is_closed.recv_timeout(PATIENCE).unwrap();
    // The guest was told, and so kept its state.
    assert_eq!(caller.host.steps(json!([["count"]])), json!([2]));
}

fn raw_sockets_always_fail(door: Door) {
    let server = Server::start(echo);
    let steps = json!([
        ["socket", format!("127.0.0.1:{}", server.port)],
        ["socket", format!("localhost:{}", server.port)],
        ["listen"]
    ]);
    assert_eq!(Caller::granted(door, &server).host.steps(steps), json!([false, false, false]));
}

#[test]
fn only_a_listed_name_is_looked_up() {
    let steps = json!([["look_up", "localhost"]]);
    let mut unlisted = Caller::new(Door::Wasi, "");
    assert_eq!(unlisted.host.steps(steps.clone()), json!([false]));
    unlisted.host.await_log(r#"http = ["https://localhost"]"#);

    let mut listed = Caller::new(Door::Wasi, "http = ['http://localhost:8080']");
    assert_eq!(listed.host.steps(steps), json!([true]));
}

fn no_request_is_made_outside_an_invoke(door: Door) {
    let server = Server::start(echo);
    // Reading `initialize` comes first, so that the reply is the next line.
    let at_start = json!([["read"], ["log", door.step(request("GET", &server.origin()))], ["exit", 0]]);
    let mut caller = Caller::new(door, &format!("http = ['{}']\nargs = ['{at_start}']", server.origin()));
    caller.host.try_steps(json!([]));
    caller.host.await_log("only during an invoke");
    assert!(server.seen().is_empty());
}

fn a_secret_is_used_without_being_seen(door: Door) {
    let api = Server::start(|request, stream| {
        let seen = request.header("authorization");
        if request.line == "GET /gzip" {
            return Server::respond(stream, "200 OK\r\ncontent-encoding: gzip", seen);
        }
        write!(stream, "HTTP/1.1 200 {seen}\r\nx-echo: {seen}\r\ntransfer-encoding: chunked\r\n\r\n")?;
        let body = format!("{seen}|{}|{}", seen.replace('/', "\\/"), seen.replace('/', "%2F").replace('+', "%2b"));
        body.chars().try_for_each(|character| write!(stream, "1\r\n{character}\r\n"))?;
        write!(stream, "0\r\n\r\n")
    });
    let other = Server::start(echo);
    let mut caller = Caller::new(
        door,
        &format!("http = ['{0}', '{1}']\nsecrets = {{ API_KEY = ['{0}'] }}", api.origin(), other.origin()),
    );
    let context = |key| json!({ "credentials": { "API_KEY": key } });
    let [placeholder, again] = [KEY, "rotated"].map(|key| {
        let id = caller.host.begin_steps(json!([["params"]]), context(key));
        outputs(&caller.host.response(id))[0]["context"]["credentials"]["API_KEY"].as_str().unwrap().to_owned()
    });
    assert!(placeholder == again && !placeholder.contains("live"));

    let bearer = format!("Bearer {placeholder}");
    let headers = json!([["authorization", bearer], ["accept-encoding", "gzip"], ["range", "bytes=0-9"]]);
    let with_key = |url: String| json!({ "method": "GET", "url": url, "headers": headers });
    let response = caller.send(with_key(api.origin()), context(KEY));
    let seen = api.next_request();
    assert_eq!(
        [seen.header("authorization"), seen.header("accept-encoding"), seen.header("range")],
        [&format!("Bearer {KEY}"), "identity", ""]
    );
    assert_eq!(response["body"], format!("{bearer}|{bearer}|{bearer}"));
    assert!(response["headers"].as_array().unwrap().contains(&json!(["x-echo", bearer])), "{response}");
    assert!(!response.to_string().contains(KEY), "{response}");

    // Not in an invoke that came without it, nor for another origin, nor when the echo is unreadable.
    caller.send(with_key(api.origin()), json!({}));
    caller.send(with_key(other.origin()), context(KEY));
    for server in [&api, &other] {
        assert_eq!(server.next_request().header("authorization"), bearer);
    }
    assert_eq!(caller.send(with_key(api.origin() + "/gzip"), context(KEY)), "failed");
    assert_contains(
        &caller.host.finish(),
        &format!("secrets = {{ \"API_KEY\" = [\"{}\", \"{}\"] }}", api.origin(), other.origin()),
    );
}

#[test]
fn the_github_example_lists_issues_with_a_hidden_token() {
    let api = Server::start(|request, stream| match request.header("authorization").strip_prefix("Bearer ") {
        Some(KEY) => Server::respond(
            stream,
            "200 OK",
            r#"[{"number":2,"title":"PR","pull_request":{}},{"number":1,"title":"Bug"}]"#,
        ),
        token => Server::respond(stream, "401 Unauthorized", format!("bad token {token:?}")),
    });
    let project = Project::new();
    let config =
        std::fs::read_to_string(crate::support::repository().join("examples/github-issues/executa-wasm.toml")).unwrap();
    project.write(
        "executa-wasm.toml",
        config.replace("https://api.github.com", &api.origin())
            + &format!("env = {{ GITHUB_API_URL = '{}' }}", api.origin()),
    );
    project.write(
        "github-issues.wasm",
        std::fs::read(rust_guest("github-issues", "github-issues", Some(Flavour::Preview1))).unwrap(),
    );
    let mut host = project.host();
    let mut list = |token| {
        let params = json!({ "tool": "open_issues", "arguments": { "repository": "a/b" }, "context": { "credentials": { "GITHUB_TOKEN": token } } });
        host.request("invoke", params)["result"].take()
    };
    assert_eq!(list(KEY)["data"]["issues"], json!([{ "number": 1, "title": "Bug" }]));
    assert_eq!(
        list("expired-token")["error"],
        "GitHub answered 401: bad token Some(\"executa-wasm-secret.GITHUB_TOKEN.\")"
    );
}

fn annas_upload_and_download_urls_need_no_grant(door: Door) {
    let bucket = Server::start(echo);
    let mut caller = Caller::new(door, "capabilities = ['aps.files', 'host.upload', 'llm.image']");
    let url = bucket.origin() + "/o?sig=a%2Fb";
    let put = json!({ "method": "PUT", "url": url, "body": "content" });
    for (begin, field, complete) in [
        ("files/upload_begin", "put_url", "files/upload_complete"),
        ("files/upload_begin", "presigned_url", "files/upload_complete"),
        ("host/uploadFile", "put_url", "host/uploadFile"),
    ] {
        let id = caller
            .host
            .begin_steps(json!([["call", begin, {}], caller.step(put.clone()), ["call", complete, {}]]), json!({}));
        for result in [json!({ field: url }), json!({ "size_bytes": 7 })] {
            let call = caller.host.reverse_call();
            caller.host.reply(&call, result);
        }
        let out = outputs(&caller.host.response(id));
        assert_eq!(
            (&uniform(&out[1])["body"], &out[2]["result"]["size_bytes"]),
            (&json!("PUT /o?sig=a%2Fb content"), &json!(7))
        );
    }
    for (method, result) in [
        ("files/download_url", json!({ "get_url": url })),
        ("files/download_url", json!({ "url": url })),
        ("image/generate", json!({ "images": [{ "url": url }] })),
    ] {
        assert_eq!(caller.after_reply(method, result, &[request("GET", &url)])[0]["status"], 200);
    }
}

fn annas_urls_serve_one_invoke_one_verb_and_cannot_be_forged(door: Door) {
    let bucket = Server::start(echo);
    let mut caller = Caller::new(door, "");
    let url = bucket.origin() + "/o?sig=1";
    let near_misses = [
        request("GET", &url),
        request("DELETE", &url),
        request("PUT", &format!("{url}&x")),
        request("PUT", &bucket.origin()),
    ];
    assert_eq!(caller.after_reply("files/upload_begin", json!({ "put_url": url }), &near_misses), ["refused"; 4]);
    assert_eq!(caller.send(request("PUT", &url), json!({})), "refused");
    let stored = json!({ "put_url": url, "url": url, "value": { "put_url": url, "url": url } });
    assert_eq!(
        caller.after_reply("storage/get", stored, &[request("PUT", &url), request("GET", &url)]),
        ["refused"; 2]
    );
    let echoed_metadata = json!({ "metadata": { "put_url": url } });
    assert_eq!(caller.after_reply("files/upload_begin", echoed_metadata, &[request("PUT", &url)]), ["refused"]);
    assert!(bucket.seen().is_empty());
}
