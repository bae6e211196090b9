//! Reverse calls and HTTP requests that name no invoke, from an instance that holds several.
//!
//! The puppet's first invoke runs all the steps. With `read` it takes on another invoke, as a threaded guest would.

use std::io;
use std::sync::mpsc;

use serde_json::{Value, json};

use crate::network::{echo, http_step, request, uniform};
use crate::support::{Flavour, Host, PATIENCE, Project, Server, failure, in_both_flavours, in_millis, outputs};

const PLACEHOLDER: &str = "executa-wasm-secret.API_KEY.";

in_both_flavours!(
    a_request_may_use_the_urls_of_any_invoke_held,
    a_request_may_use_a_secret_that_the_invokes_agree_on,
    a_request_ends_with_the_last_of_its_invokes,
);

fn shared(flavour: Flavour, settings: &str) -> Project {
    Project::with_puppet(flavour, &format!("mode = 'shared'\n{settings}"))
}

fn named(invoke_id: &str) -> Value {
    json!({ "invoke_id": invoke_id })
}

/// Begins two invokes, and has the puppet run `steps` once it holds both.
fn begin_pair(host: &mut Host, steps: Value, [first, second]: [Value; 2]) -> [u64; 2] {
    let steps = [json!(["read"])].into_iter().chain(steps.as_array().unwrap().clone()).collect();
    [host.begin_steps(steps, first), host.begin_steps(json!([]), second)]
}

/// Makes a reverse call without waiting for its reply.
fn send(id: &str, method: &str, params: Value) -> Value {
    json!(["print", format!("{}\n", json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }))])
}

#[test]
fn calls_pass_the_gate_and_reach_anna_as_the_guest_wrote_them() {
    let project = shared(Flavour::Preview1, "");
    let mut host = project.host();
    // As Anna's Python SDK talks: hex ids, no `context`, and replies awaited in any order.
    let ids = ["9f0c6f1e5d7a4b0c8e2a1d3c4b5a6f70", "1b2c3d4e5f60718293a4b5c6d7e8f901"];
    let mut too_wide: Value = (0..300).map(|n| (n.to_string(), n)).collect();
    too_wide["invoke_id"] = "another module's".into();
    let steps = json!([
        ["call", "embeddings/create", {}],
        ["call", "storage/get", { "context": too_wide }],
        ["progress", 1],
        send(ids[0], "storage/get", json!({ "key": "a" })),
        send(ids[1], "storage/get", json!({ "context": { "invoke_id": ["x"], "y": 1 }, "metadata": { "executa_invoke_id": "" } })),
        ["read"],
        ["read"],
        ["answer_read"],
    ]);
    let [first, second] = begin_pair(&mut host, steps, [named("one"), named("two")]);
    assert_eq!(host.next_frame()["params"], json!({ "data": 1 }));
    let calls = [host.next_frame(), host.next_frame()];
    assert_eq!(calls[0]["params"], json!({ "key": "a" }));
    assert_eq!(calls[1]["params"], json!({ "context": { "y": 1 }, "metadata": { "executa_invoke_id": "" } }));
    host.reply(&calls[1], json!(1));
    host.reply(&calls[1], json!("a second reply"));
    host.reply(&calls[0], json!(0));
    let out = outputs(&host.response(first));
    assert_eq!([&out[1]["error"]["code"], &out[2]["error"]["code"]], [-32501, -32602]);
    let reply = |index: usize| json!({ "jsonrpc": "2.0", "id": ids[index], "result": index });
    assert_eq!([&out[6], &out[7]], [&reply(1), &reply(0)]);
    outputs(&host.response(second));
    host.finish();
}

#[test]
fn a_call_outlasts_one_of_its_invokes_and_still_gets_its_frames() {
    let project = shared(Flavour::Preview1, "capabilities = ['llm.agent.auto']");
    let mut host = project.host();
    let run = send("run", "agent/session.run", json!({ "run_id": "r", "stream": true }));
    let steps = json!([run, ["answer"], ["log", ["read"]], ["log", ["read"]], ["answer_read"]]);
    let [first, second] = begin_pair(&mut host, steps, [named("one"), named("two")]);
    let call = host.reverse_call();
    outputs(&host.response(first));
    host.send(json!({ "jsonrpc": "2.0", "method": "agent/session.frame", "params": { "run_id": "r", "seq": 7 } }));
    host.reply(&call, json!("the whole run"));
    host.await_log(r#""seq":7"#);
    host.await_log(r#""result":"the whole run""#);
    outputs(&host.response(second));
    host.finish();
}

#[test]
fn a_call_ends_with_the_last_of_its_invokes_though_a_later_one_runs() {
    let project = shared(Flavour::Preview1, "");
    let mut host = project.host();
    let steps = json!([
        send("early", "storage/get", json!({})),
        ["read"],
        ["answer"],
        ["answer_read"],
        ["log", ["read"]],
        // A late reply to the first would be read here.
        ["log", ["call", "storage/list", {}]],
        ["answer_read"],
    ]);
    let [first, second] = begin_pair(&mut host, steps, [named("one"), named("two")]);
    let early = host.reverse_call();
    let third = host.begin_steps(json!([]), named("three"));
    host.await_log(r#""code":-32603"#);
    let later = host.reverse_call();
    assert_eq!(later["params"]["context"], named("three"));
    host.reply(&early, json!("too late"));
    host.reply(&later, json!("in time"));
    host.await_log("in time");
    for id in [first, second, third] {
        outputs(&host.response(id));
    }
    host.finish();
}

#[test]
fn a_call_fails_when_its_invokes_expire_or_anna_has_gone() {
    let project = shared(Flavour::Preview1, "");
    let mut host = project.host();
    host.steps(json!([]));
    let call = json!(["log", ["call", "storage/get", {}]]);
    let expiring = begin_pair(&mut host, json!([call, call, ["answer_read"]]), [in_millis(1500), in_millis(1500)]);
    for id in expiring {
        failure(&host.response(id), "GUEST_TIMEOUT");
    }
    host.reverse_call();
    host.await_log("the invoke has ended");
    host.await_log("the invoke has run out of time");

    let abandoned = begin_pair(&mut host, json!([call, ["answer_read"]]), [named("one"), named("two")]);
    host.reverse_call();
    host.close_stdin();
    host.await_log("Anna has closed the host's stdin");
    for id in abandoned {
        outputs(&host.response(id));
    }
    host.await_exit();
}

#[test]
fn an_instance_has_at_most_4096_of_them_pending() {
    let project = shared(Flavour::Preview1, "");
    let mut host = project.host();
    let line = &send("many", "storage/get", json!({}))[1];
    let steps = json!([["print_many", line, 4096], ["call", "storage/get", {}]]);
    let [first, _] = begin_pair(&mut host, steps, [named("one"), named("two")]);
    (0..4096).for_each(|_| assert_eq!(host.next_frame()["method"], "storage/get"));
    let response = host.next_frame();
    assert_eq!((&response["id"], &outputs(&response)[2]["error"]["code"]), (&json!(first), &json!(-32603)));
}

fn a_request_may_use_the_urls_of_any_invoke_held(flavour: Flavour) {
    let bucket = Server::start(echo);
    let project = shared(flavour, "");
    let mut host = project.host();
    let url = |path: &str| bucket.origin() + path;
    let put = |path| http_step(flavour, request("PUT", &url(path)));
    let steps = json!([
        ["call", "files/upload_begin", { "context": named("two") }],
        ["call", "files/upload_begin", {}],
        put("/two"),
        put("/either"),
        put("/neither"),
        ["answer_read"],
        // Its reply shows that the host has seen the second invoke end.
        ["call", "storage/get", {}],
        put("/two"),
        put("/either"),
    ]);
    let [first, _] = begin_pair(&mut host, steps, [named("one"), named("two")]);
    for result in [json!({ "put_url": url("/two") }), json!({ "put_url": url("/either") }), json!({})] {
        let call = host.reverse_call();
        host.reply(&call, result);
    }
    let out = outputs(&host.response(first));
    assert_eq!([uniform(&out[5]), uniform(&out[8])], ["refused", "refused"]);
    let id = host.begin_steps(json!([put("/either")]), named("three"));
    assert_eq!(uniform(&outputs(&host.response(id))[0]), "refused");
    assert_eq!(bucket.seen(), ["PUT /two", "PUT /either", "PUT /either"]);
}

fn a_request_may_use_a_secret_that_the_invokes_agree_on(flavour: Flavour) {
    let api = Server::start(|request, stream| Server::respond(stream, "200 OK", request.header("x-key")));
    let project = shared(flavour, &format!("http = ['{0}']\nsecrets = {{ API_KEY = ['{0}'] }}", api.origin()));
    let mut host = project.host();
    let plain = request("GET", &api.origin());
    let with_key = json!({ "method": "GET", "url": api.origin(), "headers": [["x-key", PLACEHOLDER]] });
    let mut outcome = |step: Value, keys: [&str; 2]| {
        let contexts = [0, 1].map(|n| json!({ "invoke_id": n.to_string(), "credentials": { "API_KEY": keys[n] } }));
        let [first, second] = begin_pair(&mut host, json!([step, ["answer_read"]]), contexts);
        outputs(&host.response(second));
        uniform(&outputs(&host.response(first))[1])
    };
    let (ann, bob) = ("key-of-ann", "key-of-bob");
    assert_eq!(outcome(http_step(flavour, with_key.clone()), [ann, ann])["body"], PLACEHOLDER);
    assert_eq!(api.next_request().header("x-key"), ann);

    assert_eq!(outcome(http_step(flavour, with_key.clone()), [ann, bob]), "refused");
    assert!(api.seen().is_empty());
    assert_eq!(outcome(http_step(flavour, plain), [ann, bob])["status"], 200);
    assert_eq!(api.next_request().header("x-key"), "");

    let mut for_bob = with_key;
    for_bob["context"] = named("1");
    assert_eq!(outcome(json!(["call", "sandbox/http", for_bob]), [ann, bob])["body"], PLACEHOLDER);
    assert_eq!(api.next_request().header("x-key"), bob);
    let log = host.finish();
    assert!(log.contains("different values for one secret") && !log.contains("key-of"), "{log}");
}

fn a_request_ends_with_the_last_of_its_invokes(flavour: Flavour) {
    let (closed, is_closed) = mpsc::channel();
    let (release, is_released) = mpsc::channel::<()>();
    let is_released = std::sync::Mutex::new(is_released);
    let server = Server::start(move |request, stream| {
        if request.line == "GET /slow" {
            _ = is_released.lock().unwrap().recv();
            return Server::respond(stream, "200 OK", "at last");
        }
        _ = stream.read(&mut [0]);
        closed.send(()).map_err(io::Error::other)
    });
    let project = shared(flavour, &format!("http = ['{}']", server.origin()));
    let mut host = project.host();
    host.steps(json!([]));
    let get = |path: &str| json!([http_step(flavour, request("GET", &(server.origin() + path))), ["answer_read"]]);

    let [first, second] = begin_pair(&mut host, get("/slow"), [json!({}), in_millis(1000)]);
    failure(&host.response(second), "GUEST_TIMEOUT");
    release.send(()).unwrap();
    assert_eq!(uniform(&outputs(&host.response(first))[1])["body"], "at last");
    server.next_request();

    let expiring = begin_pair(&mut host, get("/never"), [in_millis(1500), in_millis(1500)]);
    server.next_request();
    // The guest takes this one up only when the request has ended, so the request cannot have waited for it.
    let later = host.begin_steps(json!([["value", "later"]]), json!({}));
    for id in expiring {
        failure(&host.response(id), "GUEST_TIMEOUT");
    }
    is_closed.recv_timeout(PATIENCE).unwrap();
    assert_eq!(outputs(&host.response(later)), json!(["later"]));
    host.finish();
}
