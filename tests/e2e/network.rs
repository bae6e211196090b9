//! HTTP through both doors. Every server here is the test's own, on loopback.

use std::io;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use crate::support::{
    Flavour, Host, PATIENCE, Project, Request, Server, Stream, assert_contains, failure, in_both_flavours, in_millis,
    outputs, rust_guest,
};

const KEY: &str = "sk/live+0123456789";

// A core module has `sandbox/http`, and here a component uses `wasi:http`.
in_both_flavours!(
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

/// A guest, and the door that it uses.
struct Caller {
    host: Host,
    flavour: Flavour,
    _project: Project,
}

impl Caller {
    fn new(flavour: Flavour, settings: &str) -> Self {
        let project = Project::with_puppet(flavour, settings);
        Self { host: project.host(), flavour, _project: project }
    }

    fn granted(flavour: Flavour, server: &Server) -> Self {
        Self::new(flavour, &format!("http = ['{}/']", server.origin()))
    }

    fn step(&self, request: Value) -> Value {
        http_step(self.flavour, request)
    }

    fn send(&mut self, request: Value, context: Value) -> Value {
        let id = self.host.begin_steps(json!([self.step(request)]), context);
        uniform(&outputs(&self.host.response(id))[0])
    }

    fn get(&mut self, url: &str) -> Value {
        self.send(request("GET", url), json!({}))
    }

    /// Makes a reverse call that Anna answers with `result`, and then the requests, all in one invoke.
    fn after_reply(&mut self, method: &str, result: Value, requests: &[Value]) -> Vec<Value> {
        let steps =
            [json!(["call", method, {}])].into_iter().chain(requests.iter().map(|request| self.step(request.clone())));
        let id = self.host.begin_steps(steps.collect(), json!({}));
        let call = self.host.reverse_call();
        self.host.reply(&call, result);
        outputs(&self.host.response(id)).as_array().unwrap()[1..].iter().map(uniform).collect()
    }
}

pub fn http_step(flavour: Flavour, request: Value) -> Value {
    match flavour {
        Flavour::Preview1 => json!(["call", "sandbox/http", request]),
        Flavour::Preview2 => json!(["wasi_http", request]),
    }
}

pub fn request(method: &str, url: &str) -> Value {
    json!({ "method": method, "url": url })
}

/// Either door's outcome as `{status, headers, body}`, "refused" or "failed".
pub fn uniform(output: &Value) -> Value {
    match (&output["error"], output["result"]["body_b64"].as_str()) {
        (Value::Null, None) => output.clone(),
        (Value::Null, Some(body)) => {
            let body = String::from_utf8(BASE64_STANDARD.decode(body).unwrap()).unwrap();
            json!({ "status": output["result"]["status"], "headers": output["result"]["headers"], "body": body })
        }
        (Value::String(error), _) if error.contains("Denied") || error.contains("HeaderError") || error == "()" => {
            "refused".into()
        }
        (error, _) if error["code"] == -32090 => "refused".into(),
        (error, _) if error["code"] == -32091 || error.is_string() => "failed".into(),
        (error, _) => panic!("{error}"),
    }
}

pub fn echo(request: &Request, stream: &mut dyn Stream) -> io::Result<()> {
    Server::respond(
        stream,
        "200 OK\r\nx-test: yes",
        format!("{} {}", request.line, String::from_utf8_lossy(&request.body)),
    )
}

fn a_listed_origin_is_reached_and_no_other(flavour: Flavour) {
    let (listed, other) = (Server::start(echo), Server::start(echo));
    let mut caller = Caller::granted(flavour, &listed);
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

fn tls_is_verified_against_the_systems_roots(flavour: Flavour) {
    let (trusted, unknown) = (Server::start_tls(echo), Server::start_tls(echo));
    let by_address = format!("https://127.0.0.1:{}", trusted.port);
    let project = Project::with_puppet(
        flavour,
        &format!("http = ['{}', '{}', '{by_address}']", trusted.origin(), unknown.origin()),
    );
    let roots = project.write("roots.pem", &trusted.certificate);
    // A proxy in the environment is not used.
    let proxy = Server::start(echo);
    let mut command = project.command();
    command.arg("run").env("SSL_CERT_FILE", roots).env_remove("SSL_CERT_DIR").env("HTTPS_PROXY", proxy.origin());
    let mut caller = Caller { host: Host::start(&mut command), flavour, _project: project };
    assert_eq!(caller.get(&format!("https://LocalHost.:{}/", trusted.port))["body"], "GET / ");
    assert_eq!([caller.get(&unknown.origin()), caller.get(&by_address)], ["failed", "failed"]);
    assert_eq!((trusted.seen().len(), unknown.seen().len(), proxy.seen().len()), (1, 0, 0));
}

fn a_redirect_is_returned_and_not_followed(flavour: Flavour) {
    let unlisted = Server::start(echo);
    let head = format!("302 Found\r\nlocation: {}", unlisted.origin());
    let listed = Server::start(move |_, stream| Server::respond(stream, &head, ""));
    assert_eq!(Caller::granted(flavour, &listed).get(&listed.origin())["status"], 302);
    assert!(unlisted.seen().is_empty());
}

fn headers_cannot_steer_the_connection(flavour: Flavour) {
    let server = Server::start(echo);
    let mut caller = Caller::granted(flavour, &server);
    for header in [["Host", "other.test"], ["x-a", "b\r\nx-injected: c"], ["x-a", "b\nc"], ["x-a\r\nx-b", "c"]] {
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
    let mut caller = Caller::granted(Flavour::Preview1, &server);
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
    let mut caller = Caller::granted(Flavour::Preview1, &server);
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

fn an_endless_body_is_cut_off(flavour: Flavour) {
    let server = Server::start(|_, stream| {
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
        (0..4096).try_for_each(|_| stream.write_all(&[b'x'; 1 << 16]))
    });
    let mut caller = Caller::granted(flavour, &server);
    assert_eq!(caller.get(&server.origin()), "failed");
    #[cfg(target_os = "linux")]
    assert!(caller.host.peak_memory() < 150);
}

fn a_stalled_body_ends_with_its_invoke(flavour: Flavour) {
    let (closed, is_closed) = std::sync::mpsc::channel();
    let server = Server::start(move |_, stream| {
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\nthe start")?;
        _ = stream.read(&mut [0]);
        closed.send(()).map_err(io::Error::other)
    });
    let mut caller = Caller::granted(flavour, &server);
    caller.host.steps(json!([["count"]]));
    let id = caller.host.begin_steps(json!([caller.step(request("GET", &server.origin()))]), in_millis(1500));
    failure(&caller.host.response(id), "GUEST_TIMEOUT");
    is_closed.recv_timeout(PATIENCE).unwrap();
    // The guest was told, and so kept its state.
    assert_eq!(caller.host.steps(json!([["count"]])), json!([2]));
}

fn raw_sockets_always_fail(flavour: Flavour) {
    let server = Server::start(echo);
    let steps = json!([
        ["socket", format!("127.0.0.1:{}", server.port)],
        ["socket", format!("localhost:{}", server.port)],
        ["listen"]
    ]);
    assert_eq!(Caller::granted(flavour, &server).host.steps(steps), json!([false, false, false]));
}

#[test]
fn only_a_listed_name_is_looked_up() {
    let steps = json!([["look_up", "localhost"]]);
    let mut unlisted = Caller::new(Flavour::Preview2, "");
    assert_eq!(unlisted.host.steps(steps.clone()), json!([false]));
    unlisted.host.await_log(r#"http = ["https://localhost"]"#);

    let mut listed = Caller::new(Flavour::Preview2, "http = ['http://localhost:8080']");
    assert_eq!(listed.host.steps(steps), json!([true]));
}

fn no_request_is_made_outside_an_invoke(flavour: Flavour) {
    let server = Server::start(echo);
    let door = Caller::new(flavour, "").step(request("GET", &server.origin()));
    // Reading `initialize` comes first, so that the reply is the next line.
    let at_start = json!([["read"], ["log", door], ["exit", 0]]);
    let mut caller = Caller::new(flavour, &format!("http = ['{}']\nargs = ['{at_start}']", server.origin()));
    caller.host.try_steps(json!([]));
    caller.host.await_log("only during an invoke");
    assert!(server.seen().is_empty());
}

fn a_secret_is_used_without_being_seen(flavour: Flavour) {
    let api = Server::start(|request, stream| {
        let seen = request.header("authorization");
        if request.line == "GET /gzip" {
            return Server::respond(stream, "200 OK\r\ncontent-encoding: gzip", seen);
        }
        write!(stream, "HTTP/1.1 200 OK\r\nx-echo: {seen}\r\ntransfer-encoding: chunked\r\n\r\n")?;
        let body = format!("{seen}|{}|{}", seen.replace('/', "\\/"), seen.replace('/', "%2F").replace('+', "%2b"));
        body.chars().try_for_each(|character| write!(stream, "1\r\n{character}\r\n"))?;
        write!(stream, "0\r\n\r\n")
    });
    let other = Server::start(echo);
    let mut caller = Caller::new(
        flavour,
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
    let response = caller.send(with_key(format!("{}/?key={placeholder}", api.origin())), context(KEY));
    let seen = api.next_request();
    assert_eq!(
        [seen.header("authorization"), seen.header("accept-encoding"), seen.header("range")],
        [&format!("Bearer {KEY}"), "identity", ""]
    );
    assert_eq!(seen.line, format!("GET /?key={placeholder}"));
    assert_eq!(response["body"], format!("{bearer}|{bearer}|{bearer}"));
    assert!(response["headers"].as_array().unwrap().contains(&json!(["x-echo", bearer])), "{response}");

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

fn annas_upload_and_download_urls_need_no_grant(flavour: Flavour) {
    let bucket = Server::start(echo);
    let mut caller = Caller::new(flavour, "capabilities = ['aps.files', 'host.upload', 'llm.image']");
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

fn annas_urls_serve_one_invoke_one_verb_and_cannot_be_forged(flavour: Flavour) {
    let bucket = Server::start(echo);
    let mut caller = Caller::new(flavour, "");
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
