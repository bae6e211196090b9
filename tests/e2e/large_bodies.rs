//! Bodies that stream through Python's own clients. tests/node has the same for Node's.

use serde_json::json;

use crate::python_network::{CLIENTS, Survey};

/// Of 64 KiB: 200 MB.
const BLOCKS: usize = 3052;
/// Half the default, so that no whole body fits.
const MEMORY: &str = "128MiB";

#[test]
fn large_and_slow_bodies_stream_through_pythons_clients() {
    let mut survey = Survey::start("python-http", &format!("memory = '{MEMORY}'"));
    let [plain, secure] = ["plain", "secure"].map(|name| survey.origin(name));
    for client in CLIENTS {
        let large = survey.both(json!({ "scenario": "large", "client": client, "origin": plain, "blocks": BLOCKS }));
        assert_eq!([&large["down"][0], &large["up"][0]], [BLOCKS << 16; 2]);
    }
    // One that blocks on its socket, and one that selects.
    for client in ["urllib", "httpx-async"] {
        assert_eq!(survey.both(json!({ "scenario": "slow_upload", "client": client, "origin": secure })), 24 << 20);
    }
}
