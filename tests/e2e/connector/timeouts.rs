//! Timeouts and cancelling for one request, and what counts as a sign of life.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::time::Duration;

use serde_json::json;

use super::kept_server::KeptServer;
use crate::modes::begin_hasty;
use crate::network::{Caller, Door, at_every_door, request, uniform};
use crate::support::{failure, outputs};

at_every_door!(a_timeout_ends_one_request_and_not_its_invoke, a_slow_upload_is_not_silence);

fn a_timeout_ends_one_request_and_not_its_invoke(door: Door) {
    for server in [KeptServer::http1(), KeptServer::http2()] {
        let mut caller =
            Caller::with_environment(door, &format!("http = ['{}']", server.origin), &server.certificate, &[]);
        for path in ["silence", "stall"] {
            assert_eq!(caller.get(&server.origin)["status"], 200);
            let late = json!({ "method": "GET", "url": format!("{}/{path}", server.origin), "timeout_ms": 1000 });
            let id = caller.host.begin_steps(json!([door.step(late), ["call", "storage/get", {}]]), json!({}));
            let call = caller.host.reverse_call();
            server.await_giving_up();
            caller.host.reply(&call, json!({}));
            let error = outputs(&caller.host.response(id))[0]["error"].to_string();
            assert!(error.to_lowercase().contains("timeout"), "{error}");
        }
    }
}

#[test]
fn a_stream_can_limit_the_time_to_connect() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let (origin, trusted) = (format!("https://{}", silent.local_addr().unwrap()), KeptServer::http2());
    let mut caller = Caller::with_environment(Door::Stream, &format!("http = ['{origin}']"), &trusted.certificate, &[]);
    let hasty = json!({ "method": "GET", "url": origin, "headers": [[":connect-timeout-ms", "50"]] });
    assert!(caller.complaint(hasty).starts_with("timeout "));
}

#[test]
fn a_reverse_call_can_be_cancelled() {
    let server = KeptServer::http1();
    let mut caller = Caller::new(Door::ReverseCall, &format!("http = ['{}']", server.origin));
    let print = |frame| json!(["print", format!("{frame}\n")]);
    let send = json!({ "id": "slow", "method": "sandbox/http", "params": request("GET", &format!("{}/silence", server.origin)) });
    let cancel = |id| print(json!({ "method": "sandbox/http.cancel", "params": { "id": id } }));
    let pause = json!(["call", "storage/get", {}]);
    let id = caller
        .host
        .begin_steps(json!([print(send), cancel("unknown"), pause, cancel("slow"), ["read"], pause]), json!({}));
    server.next();
    let call = caller.host.reverse_call();
    caller.host.reply(&call, json!({}));
    server.await_giving_up();
    let call = caller.host.reverse_call();
    caller.host.reply(&call, json!({}));
    let reply = outputs(&caller.host.response(id))[4].take();
    assert_eq!((&reply["id"], &reply["error"]["code"]), (&json!("slow"), &json!(-32091)));
}

fn a_slow_upload_is_not_silence(door: Door) {
    const BYTES: usize = 6 << 20;
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let mut stream = BufReader::new(listener.accept().unwrap().0);
        stream.by_ref().lines().find(|line| line.as_ref().unwrap().is_empty());
        let mut piece = vec![0; 32 << 10];
        for count in 0..BYTES / piece.len() {
            stream.read_exact(&mut piece).unwrap();
            // The slowness itself: three seconds for the first half, where the tool may be silent for two.
            std::thread::sleep(Duration::from_millis(if count < 100 { 30 } else { 0 }));
        }
        stream.get_mut().write_all(b"HTTP/1.1 204 No Content\r\n\r\n")
    });
    let mut caller = Caller::new(door, &format!("http = ['{origin}']"));
    let (body, repeat) = if door == Door::ReverseCall { (BYTES, 1) } else { (4096, BYTES / 4096) };
    let headers = [["content-length".into(), BYTES.to_string()]];
    let mut upload =
        json!({ "method": "PUT", "url": origin, "headers": headers, "body": "x".repeat(body), "repeat": repeat });
    if door == Door::Wasi {
        upload["timeout_ms"] = 2000.into();
    }
    let id = caller.host.begin_steps(json!([["call", "storage/get", {}]]), json!({}));
    let warm = caller.host.reverse_call();
    caller.host.reply(&warm, json!({}));
    caller.host.response(id);
    let id = begin_hasty(&mut caller.host, json!([["progress", {}], door.step(upload)]));
    assert_eq!(uniform(&outputs(&caller.host.response(id))[1])["status"], 204);
}

#[test]
fn an_upload_to_a_server_that_has_stopped_reading_ends_with_its_invoke() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    let mut caller = Caller::new(Door::Stream, &format!("http = ['{origin}']"));
    let upload = json!({ "method": "PUT", "url": origin, "body": "x".repeat(1 << 16), "repeat": 1 << 13 });
    let id = begin_hasty(&mut caller.host, json!([Door::Stream.step(upload)]));
    let (mut stream, _) = listener.accept().unwrap();
    failure(&caller.host.response(id), "GUEST_TIMEOUT");
    // Only a socket that the host has closed refuses bytes.
    let began = std::time::Instant::now();
    while stream.write_all(b"\r\n").is_ok() {
        assert!(began.elapsed() < crate::support::PATIENCE);
        caller.host.steps(json!([]));
    }
}
