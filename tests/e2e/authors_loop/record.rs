use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;

use super::{call_steps, failures, get, new_project};
use crate::support::{Flavour, Project, Server, assert_contains};

const RECORD: [&str; 2] = ["--record", "tests/a.json"];

#[test]
fn a_recording_replays_offline_through_every_door() {
    for (flavour, door) in [(Flavour::Preview1, "stream_http"), (Flavour::Preview2, "wasi_http")] {
        let server = Server::start(|request, stream| match request.line.as_str() {
            "GET /binary" => Server::respond(stream, "200 OK\r\nset-cookie: session=1", [0, 255, 1]),
            _ => Server::respond(stream, "201 Created", &request.body),
        });
        let project =
            Project::with_puppet(flavour, &format!("capabilities = ['aps.kv']\nhttp = ['{}']", server.origin()));
        let post = |body| json!([door, { "method": "POST", "url": format!("{}/echo", server.origin()), "body": body }]);
        let steps = json!([
            post(r#"{"b":1.50,"a":"$any"}"#), post("{ \"spaced\": 1 }"), get(&format!("{}/binary", server.origin())),
            ["call", "storage/set", { "key": "k", "value": 1 }],
        ]);
        call_steps(&project, &steps, &RECORD).ok();
        assert_eq!(server.seen().len(), 3);
        let case = project.read_json("tests/a.json");
        assert_eq!(case["steps"][2]["response"], json!({ "status": 200, "body_hex": "00ff01" }));
        assert_eq!(case["steps"][3]["call"], "storage/set");

        // The puppet returns the very headers, of which a recording keeps only some.
        project.run(&["test", "--update"]).ok();
        let out = project.read_json("tests/a.json")["data"]["out"].take();
        assert_eq!([0, 1].map(|at| &out[at]["body"]), [r#"{"b":1.50,"a":"$any"}"#, "{ \"spaced\": 1 }"]);
        assert_eq!(out[3], case["data"]["out"][3]);
        assert_eq!(server.seen(), [""; 0]);
    }
}

#[test]
fn no_credential_is_recorded_and_the_case_still_replays() {
    let secret = "s3cr\"et/é+key";
    let in_url = "s3cr%22et%2F%C3%A9%2Bkey";
    let login = BASE64_STANDARD.encode(format!("me:{secret}"));
    let server = Server::start(|request, stream| {
        let echo =
            format!("{} {} {}", request.line, request.header("authorization"), String::from_utf8_lossy(&request.body));
        Server::respond(stream, &format!("200 OK\r\nx-echo: {}", request.line), echo)
    });
    let settings = format!("capabilities = ['aps.kv', 'credentials/getToken']\nhttp = ['{}']", server.origin());
    let project = Project::with_puppet(Flavour::Preview1, &settings);
    project.write("mock.jsonl", r#"{"ns":"credentials","method":"getToken","result":{"access_token":"s3cr-token"}}"#);
    let request = json!({
        "method": "POST", "url": format!("{}/?key={in_url}", server.origin()), "body": json!({ "key": secret }).to_string(),
        "headers": [["authorization", format!("Basic {login}")]],
    });
    let steps = json!([
        ["call", "credentials/getToken", {}], ["call", "storage/set", { "key": "k", "value": secret }],
        ["value", secret], ["stream_http", request],
    ]);
    call_steps(
        &project,
        &steps,
        &[&RECORD[..], &["--mock", "mock.jsonl", "--credential", &format!("API_KEY={secret}")]].concat(),
    )
    .ok();
    let recorded = project.read("tests/a.json");
    assert!(!recorded.contains("s3cr") && !recorded.contains(&login), "{recorded}");
    assert_eq!(project.read_json("tests/a.json")["credentials"], json!({ "API_KEY": "recorded-API_KEY" }));
    // It would refuse a case whose steps no longer fit.
    project.run(&["test", "--update"]).ok();
}

#[test]
fn what_varies_is_shown_at_once() {
    let project = Project::with_puppet(Flavour::Preview1, "");
    call_steps(&project, json!([["write_file", "/home/earlier", ""]]), &[]).ok();
    let finished = call_steps(&project, json!([["list", "/home"]]), &RECORD);
    assert_contains(&finished.stderr, "the case fails when it is replayed");
    assert_contains(&finished.stderr, "\"earlier\"");
    finished.ok();
    failures(&project, &[]);
}

#[test]
fn a_failure_is_recorded_too_but_not_one_for_want_of_a_mock() {
    let project = Project::with_puppet(Flavour::Preview1, "capabilities = ['web.search']");
    let unmocked = call_steps(&project, json!([["call", "web/search", {}]]), &RECORD);
    assert_contains(&unmocked.failed(1), "nothing was recorded");
    assert!(!project.path("tests").exists());

    let refusal = json!([["print", "{\"id\":$ID,\"error\":{\"code\":-32602,\"message\":\"no\"}}\n"], ["no_answer"]]);
    call_steps(&project, &refusal, &RECORD).failed(1);
    assert_eq!(project.read_json("tests/a.json")["error"], json!({ "code": -32602, "message": "no" }));
    project.run(&["test"]).ok();
}

#[test]
fn no_other_file_is_replaced_and_then_no_call_is_made() {
    let project = Project::with_puppet(Flavour::Preview1, "");
    let two = r#"[{"tool": "a"}, {"tool": "b"}]"#;
    project.write("tests/a.json", two);
    for options in [RECORD, ["--record", "executa-wasm.toml"], ["--profile", "tests/a.json"], ["--record", "tests"]] {
        let finished = call_steps(&project, json!([]), &options);
        assert_eq!(finished.stdout, "");
        assert_contains(&finished.failed(2), "name another");
    }
    assert_eq!(project.read("tests/a.json"), two);
}

#[test]
fn a_tool_that_times_out_unpacks_or_parses_its_credentials_replays_as_it_ran() {
    let server = Server::start(|request, stream| match request.line.as_str() {
        "GET /silent" => stream.read(&mut [0]).map(drop),
        _ => {
            let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
            std::io::Write::write_all(&mut packed, b"plain")?;
            Server::respond(stream, "200 OK\r\ncontent-encoding: gzip", packed.finish()?)
        }
    });
    let project = new_project("python");
    let body = r#"    import gzip, urllib.request
    assert int(ctx.credentials["ID"])
    name = gzip.decompress(urllib.request.urlopen(ctx.credentials["HOOK"], rb'["\ud83d", 1e400]').read()).decode()
    try:
        urllib.request.urlopen("ORIGIN/silent", timeout=0.2)
    except TimeoutError:
        name += " and late"
    return"#;
    project.edit("main.py", "    return", &body.replace("ORIGIN", &server.origin()));
    project.edit("main.py", "import Executa", "import Context, Executa");
    project.edit("main.py", "def greet(", "def greet(ctx: Context, ");
    project.edit(
        "executa-wasm.toml",
        "credentials = []",
        &format!("http = ['{}']\ncredentials = ['ID', 'HOOK']", server.origin()),
    );
    project.run(&["build"]).ok();
    let record = |hook: &str| {
        let credentials = ["--credential", "ID=987654321", "--credential", &format!("HOOK={}{hook}", server.origin())];
        project.run(&[&["call", ".", "greet", "name=A", "--record", "tests/greet.json"], &credentials[..]].concat())
    };
    let finished = record("/hooks/s3cret");
    assert_eq!(finished.stderr, "Recorded tests/greet.json\n");
    assert_eq!(finished.json()["data"]["message"], "Hello, plain and late!");
    let recorded = project.read("tests/greet.json");
    assert!(!recorded.contains("s3cret") && !recorded.contains("987654321"), "{recorded}");
    project.run(&["test"]).ok();
    assert_contains(&record("").failed(1), "a credential is the origin of a request");
}
