//! `update`, against the test's own server.

mod rollback;

use std::sync::{Arc, Mutex};

use serde_json::json;

use crate::support::{Flavour, Host, Project, Server, assert_contains, manifest, puppet, sealed};
use crate::trust::{keygen, signed};

#[derive(Clone)]
enum Offer {
    File(Vec<u8>),
    /// These bytes and then the end of the connection.
    Raw(Vec<u8>),
    /// These bytes and then silence.
    Stall(Vec<u8>),
}

struct Scene {
    project: Project,
    server: Server,
    offer: Arc<Mutex<Offer>>,
    trust: String,
}

impl Scene {
    /// Version 2.0.0 is installed, and the server has nothing.
    fn new() -> Self {
        let offer = Arc::new(Mutex::new(Offer::Raw(b"HTTP/1.1 404 Not Found\r\n\r\n".into())));
        let offered = offer.clone();
        let server = Server::start(move |request, stream| {
            let offer = offered.lock().unwrap().clone();
            match offer {
                _ if request.line == "GET /latest" => Server::respond(stream, "302 Found\r\nlocation: /tool.wasm", ""),
                Offer::File(bytes) => match format!("\"{}\"", crc32fast::hash(&bytes)) {
                    tag if request.header("if-none-match") == tag => Server::respond(stream, "304 Not Modified", ""),
                    tag => Server::respond(stream, &format!("200 OK\r\netag: {tag}"), bytes),
                },
                Offer::Raw(bytes) => stream.write_all(&bytes),
                Offer::Stall(bytes) => stream.write_all(&bytes).and_then(|()| stream.read(&mut [0]).map(drop)),
            }
        });
        let project = Project::new();
        let trust = format!("[trust]\nkeys = ['{}']", keygen(&project, "key"));
        project.configure(&format!("update = {{ url = '{}/latest', every = '20ms' }}\n{trust}", server.origin()));
        let scene = Self { project, server, offer, trust };
        scene.project.write("tool.wasm", scene.release("2.0.0", &["do"]));
        scene
    }

    fn release(&self, version: &str, tools: &[&str]) -> Vec<u8> {
        signed(&self.project, sealed(puppet(Flavour::Preview1), &manifest(version, tools)), "key", "tool")
    }

    fn offer(&self, offer: Offer) {
        *self.offer.lock().unwrap() = offer;
    }

    /// The version that a new host starts with.
    fn version_at_start(&self) -> String {
        self.project.run(&["describe"]).json()["version"].as_str().unwrap().into()
    }

    fn debug_host(&self) -> Host {
        Host::start(self.project.command().arg("run").env("EXECUTA_WASM_LOG", "debug"))
    }
}

#[test]
fn a_download_is_swapped_in_survives_a_restart_and_yields_to_the_installed_file() {
    let scene = Scene::new();
    scene.offer(Offer::File(scene.release("2.10.0", &["do"])));
    let mut host = scene.project.host();
    // With `update`, a manifest grants nothing.
    assert_eq!(
        host.steps(json!([["write_file", "/home/a", "kept"], ["call", "storage/get", {}]]))[1]["error"]["code"],
        -32021
    );
    host.module_where("tool", |module| module["version"] == "2.10.0");
    assert_eq!(host.steps(json!([["read_file", "/home/a"]])), json!(["kept"]));
    scene.server.await_request(|request| !request.header("if-none-match").is_empty());
    drop(host);
    assert_eq!(scene.version_at_start(), "2.10.0");

    let mut host = scene.project.host();
    host.module_where("tool", |module| module["version"] == "2.10.0");
    scene.project.replace("tool.wasm", scene.release("3.0.0", &["do"]));
    host.await_log("is now version 3.0.0");
    drop(host);
    assert_eq!(scene.version_at_start(), "3.0.0");

    scene.project.replace("tool.wasm", scene.release("2.9.0", &["do"]));
    assert_eq!(scene.version_at_start(), "2.10.0");
    scene.project.configure(&scene.trust);
    assert_eq!(scene.version_at_start(), "2.9.0");
}

#[test]
fn a_bad_server_or_a_bad_file_changes_nothing() {
    let scene = Scene::new();
    let newer = scene.release("3.0.0", &["do"]);
    let head = |length: u64| format!("HTTP/1.1 200 OK\r\ncontent-length: {length}\r\n\r\n").into_bytes();
    let crashing = crate::support::puppet_variant(Flavour::Preview1, json!({ "start": [["panic", "at start"]] }));
    let crashing = signed(&scene.project, sealed(crashing, &manifest("3.0.0", &["do"])), "key", "tool");
    let offers = [
        (Offer::Raw([&head(newer.len() as u64), &newer[..1000]].concat()), "end of file before message length reached"),
        (Offer::File(newer[..1000].into()), "cut short"),
        (Offer::Stall(head(1 << 40)), "larger than 256 MiB"),
        (Offer::File(sealed(puppet(Flavour::Preview1), &manifest("3.0.0", &["do"]))), "it is not signed"),
        (Offer::Raw(Vec::new()), "the exchange with the server failed"),
        (Offer::File(scene.release("1.9.9", &["do"])), "offers 1.9.9"),
        (Offer::File(scene.release("2.0.0+rebuilt", &["do"])), "offers 2.0.0+rebuilt"),
        (Offer::File(crashing), "in its trial"),
    ];
    let mut host = scene.debug_host();
    host.await_log("it answered 404");
    for (count, (offer, reason)) in (1..).zip(offers) {
        scene.offer(offer);
        host.await_log(reason);
        assert_eq!(host.steps(json!([["count"]])), json!([count]));
    }
    assert_eq!(scene.version_at_start(), "2.0.0");
    scene.offer(Offer::File(newer));
    host.await_log("is now version 3.0.0");
}

#[test]
fn a_download_whose_trial_failed_by_chance_is_fetched_again_and_one_that_is_refused_is_not() {
    let scene = Scene::new();
    scene.project.write("data/other", "");
    scene.project.edit("executa-wasm.toml", "update =", "mounts = [{ host = 'data', guest = '/data' }]\nupdate =");
    let release = sealed(crate::swap::needing_a_key("3.0.0"), &manifest("3.0.0", &["do"]));
    scene.offer(Offer::File(signed(&scene.project, release, "key", "tool")));
    let mut host = scene.project.host();
    host.await_log("in its trial");
    scene.project.write("data/key", "");
    host.await_log("is now version 3.0.0");

    let unsigned = sealed(puppet(Flavour::Preview1), &manifest("4.0.0", &["do"]));
    let tag = format!("\"{}\"", crc32fast::hash(&unsigned));
    scene.offer(Offer::File(unsigned));
    host.await_log("it is not signed");
    scene.server.await_request(|request| request.header("if-none-match") == tag);
}

#[cfg(unix)]
#[test]
fn a_download_goes_on_serving_when_its_file_is_removed() {
    let scene = Scene::new();
    scene.offer(Offer::File(scene.release("3.0.0", &["do"])));
    let mut host = scene.debug_host();
    host.await_log("is now version 3.0.0");
    std::fs::remove_dir_all(scene.project.state().join("local")).unwrap();
    scene.project.replace("tool.wasm", scene.release("2.0.1", &["do"]));
    host.await_log("2.0.1 is installed, and the download 3.0.0 is running");
    assert_eq!(host.module_where("tool", |module| module["compiling"].is_null())["version"], "3.0.0");
}

#[test]
fn a_stalled_download_delays_nothing_and_a_kill_leaves_nothing() {
    let scene = Scene::new();
    let newer = scene.release("3.0.0", &["do"]);
    let head = format!("HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n", newer.len());
    scene.offer(Offer::Stall([head.as_bytes(), &newer[..newer.len() - 1]].concat()));
    for is_killed in [true, false] {
        let mut host = scene.project.host();
        scene.server.await_request(|request| request.line == "GET /tool.wasm");
        assert_eq!(host.steps(json!([["count"]])), json!([1]));
        if !is_killed {
            host.finish();
        }
    }
    assert_eq!(scene.version_at_start(), "2.0.0");
}

#[test]
fn a_server_that_is_down_is_reported() {
    let scene = Scene::new();
    // Bound and not listening, so the port stays ours and refuses connections.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    scene.project.configure(&format!(
        "update = {{ url = 'http://{}/?token=private' }}\n{}",
        socket.local_addr().unwrap(),
        scene.trust
    ));
    let mut host = scene.project.host();
    let module = host.module_where("tool", |module| module["last_error"].is_string() && module["status"] == "ready");
    assert_contains(module["last_error"].as_str().unwrap(), "could not be updated from http://127.0.0.1");
    assert!(!host.finish().contains("private"));
}

#[test]
fn a_download_that_drops_a_tool_waits_for_a_restart_and_is_verified_again_then() {
    let scene = Scene::new();
    let mut host = scene.project.host();
    host.request("describe", json!({}));
    scene.offer(Offer::File(scene.release("3.0.0", &["renamed"])));
    host.await_log("restart the Executa");
    host.steps(json!([]));
    assert_eq!(scene.version_at_start(), "3.0.0");

    let kept = scene.project.home("tool").with_file_name("update.wasm");
    std::fs::write(kept, sealed(puppet(Flavour::Preview1), &manifest("9.0.0", &["do"]))).unwrap();
    assert_eq!(scene.version_at_start(), "2.0.0");
}
