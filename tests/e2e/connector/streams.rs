//! Large bodies, and what is particular to `executa_http_v1`.

use serde_json::json;

use super::kept_server::KeptServer;
use crate::network::{Caller, Door, request};
use crate::support::{assert_contains, outputs};

#[test]
fn two_hundred_megabytes_stream_each_way() {
    for door in [Door::Stream, Door::Wasi] {
        let server = KeptServer::http1();
        let mut caller = Caller::new(door, &format!("memory = '16MiB'\nhttp = ['{}']", server.origin));
        caller.get(&server.origin);
        #[cfg(target_os = "linux")]
        let before = caller.host.peak_memory();
        assert_eq!(caller.get(&format!("{}/large/200", server.origin))["length"], 200 << 20);
        let upload = json!({ "method": "PUT", "url": server.origin, "body": "x".repeat(1 << 16), "repeat": 200 << 4 });
        assert_eq!(caller.send(upload, json!({}))["status"], 200);
        assert_eq!(server.all()[2].body_bytes, 200 << 20);
        #[cfg(target_os = "linux")]
        assert!(caller.host.peak_memory() <= before + 32, "{before} {}", caller.host.peak_memory());
    }
}

#[test]
fn a_body_that_is_announced_as_too_large_is_refused_before_it_moves() {
    let server = KeptServer::http1();
    let mut caller = Caller::new(Door::Stream, &format!("http = ['{}']", server.origin));
    let huge =
        json!({ "method": "PUT", "url": server.origin, "headers": [["content-length", "1073741825"]], "body": "" });
    assert_eq!(caller.complaint(huge), "too-large the body is larger than 1 GiB");
    assert!(server.all().is_empty());
}

#[test]
fn a_streamed_request_may_name_only_an_invoke_that_is_held() {
    let server = KeptServer::http1();
    let mut caller = Caller::new(Door::Stream, &format!("http = ['{}']", server.origin));
    let naming = |invoke_id| json!({ "method": "GET", "url": server.origin, "invoke_id": invoke_id });
    let context = json!({ "invoke_id": "with a space" });
    assert_eq!(caller.send(naming("with a space"), context.clone())["status"], 200);
    assert_eq!(caller.send(naming("another"), context), "refused");
}

#[test]
fn a_bad_head_is_refused_with_its_cause_and_open_requests_are_bounded() {
    let server = KeptServer::http1();
    let mut caller = Caller::new(Door::Stream, &format!("http = ['{}']", server.origin));
    let with = |headers| json!({ "method": "PUT", "url": server.origin, "headers": headers, "body": "GET / HTTP/1.1\r\n\r\n" });
    for (request, cause) in [
        (json!({}), "no method and URL"),
        (request("GET", "/relative"), "not a URL"),
        (with(json!([["a b", "c"]])), "illegal character"),
        (with(json!([["a", "x".repeat(64 << 10)]])), "at most 1000 headers, in 64 KiB"),
        (with(json!(vec![["a", "b"]; 1001])), "at most 1000 headers"),
        (with(json!([["content-length", "0"], ["content-length", "18"]])), "only one Content-Length"),
        (with(json!([["content-length", "+0"]])), "only one Content-Length"),
        (request("GET", "https://localhost:1"), r#"http = ["http://localhost"#),
    ] {
        let complaint = caller.complaint(request);
        assert!(complaint.starts_with("refused module \"tool\""), "{complaint}");
        assert_contains(&complaint, cause);
    }
    let id = caller.host.begin_steps(json!([["leak_streams", format!("GET {}/silence", server.origin)]]), json!({}));
    assert_eq!(outputs(&caller.host.response(id)), json!([256]));
    assert!(server.all().len() <= 16);
}
