//! Connections that are kept, and HTTP/2.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::sync::mpsc;

use http::Version;
use serde_json::json;

use super::kept_server::{KeptServer, Seen};
use crate::network::{Caller, Door, at_every_door, request};
use crate::several_modules::config;
use crate::support::{Flavour, PATIENCE, Project, Server, outputs, puppet};

at_every_door!(requests_share_a_connection, a_connection_to_one_of_annas_urls_serves_nothing_else);

fn connections(seen: &[Seen]) -> usize {
    BTreeSet::from_iter(seen.iter().map(|seen| seen.connection)).len()
}

fn requests_share_a_connection(door: Door) {
    for (server, version) in [(KeptServer::http1(), Version::HTTP_11), (KeptServer::http2(), Version::HTTP_2)] {
        let settings = format!("mode = 'fresh'\nhttp = ['{}']", server.origin);
        let mut caller = Caller::with_environment(door, &settings, &server.certificate, &[]);
        let url = format!("{}/echo", server.origin);
        for _ in 0..5 {
            assert_eq!(caller.get(&url)["body"], "/echo ");
            assert_eq!(caller.send(json!({ "method": "POST", "url": url, "body": "x" }), json!({}))["status"], 200);
        }
        let seen = server.all();
        assert!(
            seen.iter()
                .all(|seen| seen.head.version == version && seen.body_bytes == usize::from(seen.head.method == "POST"))
        );
        assert_eq!((seen.len(), connections(&seen)), (10, 1));
    }
}

fn a_connection_to_one_of_annas_urls_serves_nothing_else(door: Door) {
    for server in [KeptServer::http1(), KeptServer::http2()] {
        let (link, other) = (format!("{}/echo?sig=1", server.origin), format!("{}/echo", server.origin));
        let requests = [&link, &other, &link, &other].map(|url| request("GET", url));
        let mut unlisted = Caller::with_environment(door, "", &server.certificate, &[]);
        let outcomes = unlisted.after_reply("files/download_url", json!({ "get_url": link }), &requests);
        assert_eq!([&outcomes[1], &outcomes[3]], ["refused"; 2]);
        assert_eq!(connections(&server.all()), 2);

        let mut listed =
            Caller::with_environment(door, &format!("http = ['{}']", server.origin), &server.certificate, &[]);
        listed.after_reply("files/download_url", json!({ "get_url": link }), &requests);
        let seen = server.all();
        assert_eq!((connections(&seen), seen[1].connection), (3, seen[3].connection));
    }
}

#[test]
fn no_module_gets_anothers_connection() {
    let (server, project) = (KeptServer::http1(), Project::new());
    let settings = ["a", "b"].map(|name| {
        project.write(&format!("{name}.wasm"), puppet(Flavour::Preview1));
        format!("tool_prefix = '{name}_'\nhttp = ['{}']", server.origin)
    });
    project.write("executa-wasm.toml", config(&[("a", &settings[0]), ("b", &settings[1])]));
    let mut host = project.host();
    for tool in ["a_do", "b_do", "a_do", "b_do"] {
        outputs(&host.invoke(tool, json!({ "steps": [Door::Stream.step(request("GET", &server.origin))] })));
    }
    let seen = server.all();
    assert_eq!((connections(&seen), seen[0].connection), (2, seen[2].connection));
}

#[cfg(target_os = "linux")]
#[test]
fn a_module_keeps_connections_to_eight_origins() {
    let servers = [(); 24].map(|()| KeptServer::http1());
    let mut caller = Caller::new(Door::Stream, &format!("http = {}", json!(servers.each_ref().map(|it| &it.origin))));
    let mut after = |servers: &[KeptServer]| {
        servers.iter().for_each(|server| assert_eq!(caller.get(&server.origin)["status"], 200));
        caller.host.steps(json!([]));
        caller.host.usage().descriptors
    };
    let (full, end) = (after(&servers[..8]), after(&servers[8..]));
    // Sixteen more would be kept. The slack is for the last to close, and for the watcher, which begins late.
    assert!(end <= full + 8, "{full} {end}");
}

#[test]
fn an_upload_that_is_stuck_behind_an_early_answer_takes_its_connection_with_it() {
    let server = KeptServer::http2();
    let settings = format!("http = ['{}']", server.origin);
    let mut caller = Caller::with_environment(Door::ReverseCall, &settings, &server.certificate, &[]);
    let upload = json!({ "method": "PUT", "url": format!("{}/early", server.origin), "body": "x".repeat(4 << 20) });
    assert_eq!([&caller.send(upload, json!({}))["status"], &caller.get(&server.origin)["status"]], [200, 200]);
    assert_eq!(connections(&server.all()), 2);
}

#[test]
fn an_idle_connection_is_closed() {
    let (closed, is_closed) = mpsc::channel();
    let server = Server::start(move |_, stream| {
        stream.write_all(b"HTTP/1.1 204 No Content\r\n\r\n")?;
        stream.read(&mut [0]).map(|count| _ = closed.send(count))
    });
    let mut caller = Caller::granted(Door::Stream, &server);
    assert_eq!(caller.get(&server.origin())["status"], 204);
    assert_eq!(is_closed.recv_timeout(PATIENCE), Ok(0));
}

#[test]
fn only_a_request_that_is_safe_to_repeat_is_sent_again_when_a_kept_connection_dies() {
    // It answers one request on each connection, and reads a second before it closes.
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let (origin, (sender, seen)) = (format!("http://{}", listener.local_addr().unwrap()), mpsc::channel());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let mut lines = BufReader::new(stream.try_clone().unwrap()).lines().map_while(Result::ok);
            let mut read =
                || sender.send(Vec::from_iter(lines.by_ref().take_while(|line| !line.is_empty())).first().cloned());
            _ = (read(), stream.write_all(b"HTTP/1.1 204 No Content\r\n\r\n"), read());
        }
    });
    let mut caller = Caller::new(Door::ReverseCall, &format!("http = ['{origin}']"));
    let mut send = |method, path| caller.send(request(method, &format!("{origin}{path}")), json!({}));
    assert_eq!([&send("GET", "/a")["status"], &send("GET", "/b")["status"]], [204, 204]);
    assert_eq!(send("POST", "/c"), "failed");
    let seen = Vec::from_iter(seen.try_iter().flatten().map(|line| line.replace(" HTTP/1.1", "")));
    assert_eq!(seen, ["GET /a", "GET /b", "GET /b", "POST /c"]);
}
