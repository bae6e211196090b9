//! What an SDK must do in the sandbox that no case can say.

use std::fs;

use serde_json::json;

use crate::support::{Project, Server};

const LARGE_FILE_BYTES: usize = 200_000_000;

/// One call downloads the file and uploads it again, with too little memory to hold it.
pub fn a_large_file_streams_both_ways(module: &[u8]) {
    let project = Project::with_module(module, "memory = '128MiB'");
    let stored = |arguments: &[&str]| {
        let finished = project.run(&[&["call", "."], arguments].concat());
        let place = finished.stderr.lines().find_map(|line| Some(line.split_once("\" as ")?.1.to_owned()));
        finished.ok();
        place.unwrap()
    };
    // No piece's size is a multiple of this period, so one that is lost or repeated shows.
    let mut content = (0..251).collect::<Vec<u8>>().repeat(LARGE_FILE_BYTES.div_ceil(251));
    content.truncate(LARGE_FILE_BYTES);
    fs::write(stored(&["file_write", "path=a", "text="]), &content).unwrap();
    let copy = stored(&["file_copy", "source=a", "target=b", &format!("size={LARGE_FILE_BYTES}")]);
    assert!(fs::read(copy).unwrap() == content, "the copy differs");
}

/// Whether the SDK runs calls together or in turn, one with another secret is held during the request.
pub fn a_request_uses_its_own_calls_secret(module: &[u8]) {
    let api = Server::start(|_, stream| Server::respond(stream, "204 No Content\r\nconnection: close", ""));
    let origin = api.origin();
    let settings = format!("mode = 'shared'\nhttp = ['{origin}']\nsecrets = {{ API_TOKEN = ['{origin}'] }}");
    let project = Project::with_module(module, &settings);
    let mut host = project.host();
    let mut begin = |name: &str, tool: &str, arguments| {
        let context = json!({ "invoke_id": name, "credentials": { "API_TOKEN": format!("secret-of-{name}") } });
        host.begin("invoke", json!({ "tool": tool, "arguments": arguments, "context": context }))
    };
    let before = begin("ann", "kv_get", json!({ "key": "k" }));
    let request = begin("bob", "http", json!({ "url": origin, "method": "POST", "body_hex": "01" }));
    let after = begin("cat", "kv_get", json!({ "key": "k" }));

    let first = host.reverse_call();
    host.reply(&first, json!({ "exists": false }));
    let answer = host.response(request);
    assert_eq!(answer["result"]["data"]["status"], 204, "{answer}");
    let seen = api.next_request();
    assert_eq!((seen.header("authorization"), &seen.body[..]), ("secret-of-bob", &[1][..]));
    assert!(api.seen().is_empty());

    let second = host.reverse_call();
    host.reply(&second, json!({ "exists": false }));
    for id in [before, after] {
        assert_eq!(host.response(id)["result"]["success"], true);
    }
    host.finish();
}
