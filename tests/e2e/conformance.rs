//! Runs the cases in tests/conformance against each SDK: in the sandbox, and natively.

mod case;
mod pattern;
mod sandbox;
mod server;
mod stalling;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use self::case::Case;
use self::server::Server;
use crate::support::{Flavour, Host, Project, build_in_place, repository, rust_guest, shared_folder};

/// Makes a test of the guest in each folder, given the command that runs it natively there.
macro_rules! sdks {
    ($($language:ident: $native:expr;)+) => {$(
        #[test]
        fn $language() {
            let language = stringify!($language);
            conforms(language, &build_in_place(&suite().join(language), "conformance.wasm"), Some(&$native));
        }
    )+};
}

sdks! {
    rust: [env!("CARGO"), "run", "--quiet", "--locked", "--config", "native.toml"];
    go: ["go", "run", "-buildvcs=false", "."];
    python: ["python3", "main.py"];
    js: ["node", "main.js"];
}

#[test]
fn rust_as_a_component() {
    conforms("rust", &fs::read(rust_guest("conformance", "conformance", Some(Flavour::Preview2))).unwrap(), None);
}

fn suite() -> PathBuf {
    repository().join("tests/conformance")
}

fn conforms(language: &str, module: &[u8], native: Option<&[&str]>) {
    let manifest: Value = serde_json::from_slice(&fs::read(suite().join("manifest.json")).unwrap()).unwrap();
    let (server, ungranted) = (Server::start(), Server::start());
    let stalling = stalling::start().origin();
    let origins = [
        ("{origin}", &*server.origin),
        ("{alias}", &server.alias),
        ("{ungranted}", &ungranted.origin),
        ("{stalling}", &stalling),
    ];
    let mut cases = Case::load_all(&suite().join("cases"), &origins);
    cases.retain(|case| !case.except.iter().any(|other| other == language));

    // In `shared` mode the host neither queues calls nor says whose a reverse call is, so the SDK must.
    let settings = format!(
        "mode = 'shared'\ncapabilities = {}\ncredentials = ['API_TOKEN']\nhttp = ['{}', '{}', '{stalling}']",
        manifest["host_capabilities"], server.origin, server.alias
    );
    let project = Project::with_module(module, &settings);
    let mut host = project.host();
    play("in the sandbox", &mut host, &manifest, cases.iter(), &server);
    host.finish();
    assert!(ungranted.take_requests().is_empty());
    sandbox::a_request_uses_its_own_calls_secret(module);
    sandbox::a_large_file_streams_both_ways(module);

    let Some(native) = native else { return };
    let mut command = Command::new(native[0]);
    command.args(&native[1..]).current_dir(suite().join(language)).env("CARGO_TARGET_DIR", shared_folder("projects"));
    let mut guest = Host::start(command.env("no_proxy", "*").env("NO_PROXY", "*"));
    play("natively", &mut guest, &manifest, cases.iter().filter(|case| !case.sandbox_only), &server);
    speaks_the_protocol(&mut guest);
    guest.finish();
}

fn play<'a>(place: &str, host: &mut Host, manifest: &Value, cases: impl Iterator<Item = &'a Case>, server: &Server) {
    // No handshake comes first, as under `anna-app dev`.
    let mut faults: Vec<_> =
        cases.filter_map(|case| case.play(host, server).err().map(|fault| format!("{}: {fault}", case.name))).collect();
    faults.extend(pattern::check("the manifest", manifest, &host.request("describe", json!({}))["result"]).err());
    assert!(faults.is_empty(), "{place}:\n{}", faults.join("\n"));
    overlapping_calls_stay_apart(host);
}

/// An SDK may run them together or in turn.
fn overlapping_calls_stay_apart(host: &mut Host) {
    let keys = ["a", "b", "c"];
    let ids = keys.map(|key| {
        host.begin("invoke", json!({ "tool": "kv_get", "arguments": { "key": key }, "context": { "invoke_id": key } }))
    });
    for _ in keys {
        let call = host.reverse_call();
        assert_eq!(call["params"]["context"]["invoke_id"], call["params"]["key"], "{call}");
        host.reply(&call, json!({ "exists": true, "value": call["params"]["key"] }));
    }
    for (id, key) in ids.into_iter().zip(keys) {
        assert_eq!(host.response(id)["result"]["data"]["value"], key);
    }
}

/// What the host otherwise handles in a guest's stead.
fn speaks_the_protocol(guest: &mut Host) {
    let handshake = guest.request("initialize", json!({ "protocolVersion": "2.0" }))["result"].take();
    assert_eq!(handshake["protocolVersion"], "2.0");
    assert_eq!(handshake["capabilities"]["storage"], json!({ "kv": true, "files": true }));
    for key in ["sampling", "embed", "embeddings"] {
        assert_eq!(handshake["client_capabilities"][key], json!({}), "{key}");
    }
    assert_eq!(guest.request("health", json!({}))["result"]["status"], "ready");
    assert_eq!(guest.request("nonesuch", json!({}))["error"]["code"], -32601);

    // Only the line that is no JSON gets an answer.
    guest.send_bytes("\r\n{\"jsonrpc\":\"2.0\",\"id\":\"late\",\"result\":{}}\n");
    guest.send_bytes("{\"jsonrpc\":\"2.0\",\"method\":\"agent/session.frame\"}\n{broken\n");
    let refusal = guest.next_frame();
    assert_eq!((refusal.get("id"), &refusal["error"]["code"]), (Some(&Value::Null), &json!(-32700)));

    // A call that waits for Anna when stdin closes is still answered.
    let id = guest.begin("invoke", json!({ "tool": "kv_get", "arguments": { "key": "k" } }));
    guest.reverse_call();
    guest.close_stdin();
    assert_eq!(guest.response(id)["result"]["success"], false);
}
