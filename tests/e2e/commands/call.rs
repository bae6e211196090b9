use serde_json::{Value, json};

use super::{call_steps, outputs};
use crate::support::{Finished, Flavour, Project, assert_contains, puppet_variant};

fn puppet() -> Project {
    Project::with_puppet(
        Flavour::Preview1,
        r#"capabilities = ["llm.sample", "llm.agent.auto", "web.search", "aps.kv"]"#,
    )
}

fn typed_echo() -> Project {
    let types = ["string", "integer", "number", "boolean", "array", "object"];
    let parameters = types.map(|kind| json!({ "name": kind, "type": kind }));
    let manifest = json!({ "tools": [{ "name": "echo", "parameters": parameters }] });
    Project::with_module(&puppet_variant(Flavour::Preview1, json!({ "manifest": manifest })), "")
}

fn without_spaces(text: String) -> String {
    text.split_whitespace().collect()
}

#[test]
fn values_are_typed_by_the_manifest_and_keep_their_spelling() {
    let pairs =
        "string=007 integer=12345678901234567890123 number=1.50 boolean=true array=a array=1 object={\"z\":1,\"a\":2}";
    let printed = typed_echo().run(&[vec!["call", "tool.wasm", "echo"], pairs.split(' ').collect()].concat()).ok();
    let data = r#"{"string":"007","integer":12345678901234567890123,"number":1.50,"boolean":true,"array":["a","1"],"object":{"z":1,"a":2}}"#;
    assert_eq!(without_spaces(printed), format!(r#"{{"success":true,"data":{data}}}"#));
}

#[test]
fn a_pair_overrides_a_member_of_args_wherever_that_comes_from() {
    let project = typed_echo();
    let text = "{\r\n  \"integer\": 1,\r\n  \"extra\": [\r\n\"é\"]\r\n}\r\n";
    project.write("utf-8.json", format!("\u{feff}{text}"));
    project
        .write("utf-16.json", format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    for arguments in [text, "@utf-8.json", "@utf-16.json"] {
        let printed = project.run(&["call", ".", "echo", "--args", arguments, "integer=2"]).json();
        assert_eq!(printed["data"], json!({ "integer": 2, "extra": ["é"] }));
    }
}

#[test]
fn a_mistake_on_the_command_line_exits_with_2_and_calls_nothing() {
    let project = typed_echo();
    project.write("typo.jsonl", "\n{\"ns\":\"web\",\"method\":\"search\",\"reslut\":{}}");
    project.write("latin-1.jsonl", b"{\"ns\":\"caf\xe9\"}");
    for (arguments, complaint) in [
        (&["integer=1.5"][..], "bad value for `integer`: `1.5` is not an integer"),
        (&["strnig=a"], "no parameter `strnig`; it takes string, integer"),
        (&["Ada"], "write it as KEY=VALUE"),
        (&["{\"string\":\"a=b\"}"], "put --args before"),
        (&["--args", "{string: 1}"], "--args is not valid JSON"),
        (&["--args", "{'string': 1}"], "JSON needs straight double quotes"),
        (&["--args", "[]"], "--args must be one JSON object"),
        (&["--args", "@absent.json"], "cannot read absent.json"),
        (&["--mock", "typo.jsonl"], "typo.jsonl: the mock on line 2: unknown key `reslut`"),
        (&["--mock", "latin-1.jsonl"], "save it as UTF-8"),
        (&["--credential", "a-secret-with-no-name"], "--credential or --setting number 1 is neither"),
    ] {
        let finished = project.run(&[&["call", ".", "echo"], arguments].concat());
        assert_eq!(finished.stdout, "");
        let stderr = finished.failed(2);
        assert_contains(&stderr, complaint);
        assert!(!stderr.contains("a-secret"));
    }
}

#[test]
fn every_kind_of_failure_exits_with_1_and_is_printed() {
    let project = puppet();
    let answer = |member: &str| json!([["print", format!("{{\"id\":$ID,{member}}}\n")], ["no_answer"]]);
    for (steps, pointer, printed, cause) in [
        (answer(r#""result":{"success":false,"error":"no luck"}"#), "/success", json!(false), "no luck"),
        (answer(r#""result":{"data":1}"#), "/data", json!(1), r#"lacks "success": true"#),
        (answer(r#""error":{"code":-32602,"message":"bad\u001b"}"#), "/error/code", json!(-32602), "bad \n"),
        (json!([["panic", "boom"]]), "/error/data/errorCode", json!("GUEST_TRAP"), "boom"),
    ] {
        let finished = call_steps(&project, steps, &[]);
        assert_eq!(serde_json::from_str::<Value>(&finished.stdout).unwrap().pointer(pointer), Some(&printed));
        assert_contains(&finished.failed(1), cause);
    }
    let unknown = project.run(&["call", ".", "nope", "--args", r#"{"steps":[["exit",1]]}"#]);
    assert_contains(&unknown.failed(1), "the manifest's tools are echo, do, hasty");
}

#[test]
fn a_large_result_is_printed_and_not_pointed_to() {
    let printed = outputs(call_steps(&puppet(), json!([["big", 3 << 20]]), &[]));
    assert_eq!(printed[0].as_str().unwrap().len(), 3 << 20);
}

#[test]
fn credentials_reach_the_tool_and_stay_out_of_stderr() {
    let project = puppet();
    let steps = json!({ "steps": [["params"], ["eprint_params"], ["progress", { "key": "se=cret" }]] }).to_string();
    for credential in ["API_KEY=se=cret", "API_KEY"] {
        let mut call = project.command();
        call.args(["call", ".", "do", "--args", &steps, "--credential", credential, "--credential", "UNDECLARED=x"]);
        let finished = Finished::of(call.env("API_KEY", "se=cret"));
        assert!(!finished.stderr.contains("se=cret"), "{}", finished.stderr);
        assert_eq!(outputs(finished)[0]["context"]["credentials"], json!({ "API_KEY": "se=cret" }));
    }
}

#[test]
fn progress_goes_to_stderr_in_order() {
    let finished = call_steps(&puppet(), json!([["progress", { "step": 1 }], ["progress", { "step": 2 }]]), &[]);
    assert_contains(&finished.stderr, "progress: {\"step\":1}\nprogress: {\"step\":2}\n");
    assert_eq!(outputs(finished), json!([null, null]));
}

#[test]
fn mocks_answer_in_the_order_of_their_files_and_lines() {
    let project = puppet();
    let first = [
        json!({ "ns": "web", "method": "search", "match": { "queryIncludes": "Mars" }, "result": "red" }),
        json!({ "ns": "llm", "method": "complete", "result": "sampled" }),
        json!({ "ns": "storage", "method": "set", "error": { "code": -32024, "message": "full" } }),
    ];
    project.write("first.jsonl", first.map(|line| format!("{line}\r\n")).concat());
    project.write("second.jsonl", r#"{"ns":"web","method":"search","result":"other"}"#);
    let steps = json!([
        ["call", "web/search", { "query": "Is Mars red?" }],
        ["call", "web/search", { "query": "Venus" }],
        ["call", "sampling/createMessage", {}],
        ["call", "storage/set", { "key": "k", "value": 1 }],
    ]);
    let replies = outputs(call_steps(&project, steps, &["--mock", "first.jsonl", "--mock", "second.jsonl"]));
    assert_eq!([0, 1, 2].map(|index| &replies[index]["result"]), ["red", "other", "sampled"]);
    assert_eq!(replies[3]["error"], json!({ "code": -32024, "message": "full" }));
}

#[test]
fn a_mocked_agent_run_streams_its_events() {
    let project = puppet();
    let events = json!([{ "payload": { "event": "delta", "text": "Hi" } }, { "payload": { "event": "final" } }]);
    project.write("mock.jsonl", json!({ "ns": "agent", "method": "session.run", "events": events }).to_string());
    let steps = json!([["call", "agent/session.run", { "run_id": "r", "stream": true }]]);
    let reply = outputs(call_steps(&project, steps, &["--mock", "mock.jsonl"]))[0].take();
    let frames = json!([{ "event": "delta", "text": "Hi", "seq": 0 }, { "event": "final", "seq": 1 }]);
    assert_eq!((&reply["result"]["frames"], &reply["result"]["final"]), (&frames, &frames[1]));
    let streamed: Value =
        reply["notifications"].as_array().unwrap().iter().map(|n| n["params"]["frame"].clone()).collect();
    assert_eq!(streamed, frames);
}

#[test]
fn an_unmocked_call_names_a_line_that_then_answers_it() {
    let project = puppet();
    let steps = json!([["call", "sampling/createMessage", { "maxTokens": 5 }]]);
    let unmocked = call_steps(&project, steps.clone(), &[]);
    assert_contains(&unmocked.stderr, r#"no mock answers sampling/createMessage {"maxTokens":5"#);
    project.write("mock.jsonl", unmocked.stderr.lines().find(|line| line.starts_with('{')).unwrap());
    assert_eq!(outputs(unmocked)[0]["error"]["data"]["errorCode"], "NOT_MOCKED");
    let mocked = outputs(call_steps(&project, steps, &["--mock", "mock.jsonl"]));
    assert_eq!(mocked[0]["result"]["content"], json!({ "type": "text", "text": "A reply." }));
}

#[test]
fn a_storage_mock_that_does_not_fit_is_passed_over_aloud() {
    let project = puppet();
    project.write("mock.jsonl", r#"{"ns":"storage","method":"get","match":{"key":"a"},"result":{}}"#);
    let finished = call_steps(&project, json!([["call", "storage/get", { "key": "A" }]]), &["--mock", "mock.jsonl"]);
    assert_contains(&finished.stderr, "no mock's `match` fits a storage/get, so local storage answered it");
    assert_eq!(outputs(finished)[0]["result"]["exists"], false);
}

#[test]
fn a_mock_does_not_widen_the_config() {
    let project = puppet();
    project.write("mock.jsonl", r#"{"ns":"web","method":"fetch","result":{}}"#);
    let replies = outputs(call_steps(&project, json!([["call", "web/fetch", {}]]), &["--mock", "mock.jsonl"]));
    assert_eq!(replies[0]["error"]["code"], -32521);
}

#[cfg(unix)]
#[test]
fn ctrl_c_stops_the_tool_and_leaves_no_temporary_file() {
    use std::io::{BufRead, BufReader};
    use std::os::unix::process::{CommandExt, ExitStatusExt};
    use std::process::Stdio;

    use rustix::process::{Pid, Signal, kill_process};

    let project = Project::with_puppet(Flavour::Preview1, "");
    let steps = json!({ "steps": [
        ["write_file", "/tmp/draft", "text"], ["call", "files/upload_begin", { "path": "a" }], ["progress", 1], ["spin"],
    ] });
    let mut command = project.command();
    command.args(["call", ".", "do", "--args", &steps.to_string()]).stdout(Stdio::piped()).stderr(Stdio::piped());
    // SAFETY: `signal` may be called after a fork. Tests that run as a background job would pass on an ignored SIGINT.
    unsafe { command.pre_exec(|| Ok(_ = libc::signal(libc::SIGINT, libc::SIG_DFL))) };
    let mut call = command.spawn().unwrap();
    let mut stderr = BufReader::new(call.stderr.take().unwrap()).lines();
    assert!(stderr.any(|line| line.unwrap() == "progress: 1"));
    let temporary = || {
        let names = walkdir::WalkDir::new(project.state()).into_iter().map(|entry| entry.unwrap().into_path());
        names.filter(|path| path.ends_with("draft") || path.to_string_lossy().contains("/upload-")).count()
    };
    assert_eq!(temporary(), 2);

    kill_process(Pid::from_child(&call), Signal::INT).unwrap();
    let finished = call.wait_with_output().unwrap();
    assert_eq!((finished.status.signal(), finished.stdout), (Some(libc::SIGINT), Vec::new()));
    assert_eq!(temporary(), 0);
}
