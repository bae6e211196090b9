use serde_json::{Value, json};

use super::{case, failures, get};
use crate::support::{Flavour, Project, Server, assert_contains};

fn puppet(settings: &str) -> Project {
    Project::with_puppet(Flavour::Preview1, settings)
}

#[test]
fn each_case_starts_afresh_and_leaves_nothing() {
    let project = puppet("capabilities = ['aps.kv']\nmounts = [{ host = 'out', guest = '/out', write = true }]");
    project.write("out/real.txt", "the author's");
    let steps = json!([
        ["count"], ["list", "/home"], ["list", "/out"], ["call", "storage/get", { "key": "k" }],
        ["write_file", "/home/a", ""], ["write_file", "/out/a", ""], ["call", "storage/set", { "key": "k", "value": 1 }],
    ]);
    let absent = json!({ "$more": true, "result": { "$more": true, "exists": false } });
    let case = case(steps.clone(), json!([]), json!([1, [], [], absent, null, null, "$any"]));
    super::call_steps(&project, &steps, &[]).ok();
    std::fs::remove_file(project.path("out/a")).unwrap();
    project.write("tests/twice.json", json!([case, case]).to_string());
    assert_eq!(project.run(&["test"]).ok(), "passed  twice\npassed  twice\n2 passed\n");
    assert!(!project.path("out/a").exists());
}

#[test]
fn a_request_with_no_mock_reaches_nothing_and_the_shown_step_mends_the_case() {
    let server = Server::start(|_, stream| Server::respond(stream, "200 OK", "real"));
    let project = puppet(&format!("capabilities = ['web.search']\nhttp = ['{}']", server.origin()));
    let steps = json!([get(&format!("{}/a?b=1", server.origin())), ["call", "web/search", { "query": "q" }]]);
    // The tool copes with both failures, and the case fails all the same.
    project.write("tests/a.json", case(steps.clone(), json!([]), json!("$any")).to_string());
    let report = failures(&project, &[]);
    assert_contains(&report, &format!("no mock answers GET {}/a?b=1", server.origin()));
    assert_eq!(server.seen(), [""; 0]);

    let shown: Value = report.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()).collect();
    let in_json: Value = serde_json::from_str(&failures(&project, &["--json"])).unwrap();
    assert_eq!(in_json["cases"][0]["unmocked"][1]["mock"], shown[1]);
    let answered = json!({ "$more": true, "result": "$any" });
    project.write("tests/a.json", case(steps, shown, json!([answered, answered])).to_string());
    project.run(&["test"]).ok();
}

#[test]
fn steps_answer_in_turn_and_each_must_be_used() {
    let project = puppet("http = ['https://api.example.com']");
    let step = |status| json!({ "http": { "url": "https://api.example.com/" }, "response": { "status": status } });
    let status = |status| json!({ "$more": true, "result": { "$more": true, "status": status } });
    let (request, steps) = (get("https://api.example.com/"), json!([step(503), step(200)]));
    let thrice =
        case(json!([request, request, request]), steps.clone(), json!([status(503), status(200), status(200)]));
    project.write("tests/a.json", thrice.to_string());
    project.run(&["test"]).ok();

    project.write("tests/a.json", format!("{:#}", case(json!([request]), steps, json!("$any"))));
    assert_contains(&failures(&project, &[]), "never asked for the step on line 24, https://api.example.com/");
}

#[test]
fn a_step_that_nearly_fits_is_shown_beside_the_request() {
    let project = puppet("capabilities = ['web.search']");
    let step = json!({ "call": "web/search", "params": { "query": "Mars" }, "result": {} });
    let case = case(json!([["call", "web/search", { "query": "Venus" }]]), json!([step]), json!([]));
    project.write("tests/a.json", case.to_string());
    let report = failures(&project, &["--update"]);
    assert_contains(&report, "-   \"query\": \"Mars\"\n    +   \"query\": \"Venus\"");
    assert_eq!(project.read_json("tests/a.json"), case);
}

#[test]
fn update_changes_only_the_results_that_differ() {
    let project = puppet("");
    let file = |first: &str, second: &str, third: &str| {
        let text = format!(
            "[\n  {{\"tool\": \"echo\", \"arguments\": {{\"n\": 1.50, \"id\": 7}},\n   {first}, \"_why\": \"é\"}},\n  \
             {{ {second}, \"tool\":\"echo\" }},\n  {{\n    \"tool\": \"echo\"{third}\n  }}\n]\n"
        );
        text.replace('\n', "\r\n")
    };
    project.write("tests/a.json", file(r#""data" : {"id": "$any", "n": 2}"#, r#""error": {}"#, ""));
    let report: Value = serde_json::from_str(&failures(&project, &["--json"])).unwrap();
    assert_eq!((&report["failed"], &report["cases"][1]["line"]), (&json!(3), &json!(4)));
    assert_eq!(report["cases"][0]["actual"], json!({ "data": { "id": "$any", "n": 1.5 } }));

    assert_contains(&project.run(&["test", "--update"]).ok(), "0 passed, 3 updated");
    let updated = file(r#""data": {"id": "$any", "n": 1.5}"#, r#""data": {}"#, ",\n    \"data\": {}");
    assert_eq!(project.read("tests/a.json"), updated);
    assert_contains(&project.run(&["test"]).ok(), "3 passed");
}

#[test]
fn a_crash_or_a_deadline_fails_only_its_own_case() {
    let project = puppet("");
    let late = json!({ "$more": true, "data": { "$more": true, "errorCode": "GUEST_TIMEOUT" } });
    let cases = json!([
        { "name": "crash", "tool": "do", "arguments": { "steps": [["panic", "boom"]] }, "data": {} },
        { "name": "late", "tool": "do", "arguments": { "steps": [["spin"]] }, "deadline_in_s": 0.1, "error": late },
        { "name": "fine", "tool": "echo", "data": {} },
    ]);
    project.write("tests/a.json", cases.to_string());
    let report = failures(&project, &[]);
    assert_contains(&report, "GUEST_TRAP");
    assert_contains(&report, "passed  late\npassed  fine\n2 passed, 1 failed");
    failures(&project, &["--update"]);
    assert_eq!(project.read_json("tests/a.json"), cases);
    assert_eq!(project.run(&["test", "--only", "fin"]).ok(), "passed  fine\n1 passed\n");
    assert_contains(&project.run(&["test", "--only", "absent"]).failed(2), "no case");
}

#[test]
fn a_case_reads_the_same_however_it_was_saved() {
    let project = puppet("");
    let text = "{\n\t\"tool\": \"echo\",\n\t\"arguments\": {\"a\": \"é\"},\n\t\"data\": {\"a\": \"\\u00e9\"}\n}";
    let windows = format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"));
    project.write("tests/plain.json", text);
    project.write("tests/windows.JSON", &windows);
    project.write("tests/wide.json", Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes)));
    project.write("tests/._plain.json", [0, 5, 22, 7]);
    project.write("tests/data/other.json", "[1]");
    assert_contains(&project.run(&["test"]).ok(), "3 passed\n");
}

#[test]
fn a_malformed_case_names_its_file_and_line_and_nothing_runs() {
    let project = puppet("");
    project.write("tests/a.json", r#"{"tool": "echo", "data": {}}"#);
    for (text, complaint) in [
        ("{\"tool\": \"echo\",\n\"steps\": [\n{\"call\": \"a/b\", \"reslut\": 1}]}", "line 3: unknown key `reslut`"),
        ("[\n{\"data\": 1}]", "line 2: the case lacks `tool`"),
        ("{\n// why\n}", "line 2: JSON allows no comments"),
        ("[1, 2]", "line 1: a case must be a JSON object"),
        ("", "line 1: the file is empty"),
    ] {
        project.write("tests/b.json", text);
        let finished = project.run(&["test"]);
        assert_eq!(finished.stdout, "");
        assert_contains(&finished.failed(2), &format!("tests/b.json: {complaint}"));
    }
}

#[test]
fn with_no_cases_it_says_how_to_record_one() {
    let project = puppet("");
    assert_contains(&project.run(&["test"]).failed(1), "executa-wasm call . TOOL KEY=VALUE --record");
    project.write("tests/empty.json", "[]");
    assert_contains(&project.run(&["test"]).failed(1), "has no cases");
    assert_contains(&project.run(&["test", "absent"]).failed(2), "not a folder");
}

#[test]
fn an_unsigned_build_is_tested_under_a_config_with_trust() {
    let project = puppet("");
    let key = project.run(&["keygen", "release.key", "--no-password"]).ok();
    project.configure(&format!("[trust]\nkeys = ['{}']", key.trim()));
    project.write("tests/a.json", r#"{"tool": "echo", "data": {}}"#);
    project.run(&["test"]).ok();
    project.run(&["call", ".", "echo"]).failed(1);
}

#[test]
fn many_cases_keep_their_own_mocks_and_their_order() {
    let project = puppet("capabilities = ['web.search']");
    let numbered = |number: usize| {
        let reply = json!({ "$more": true, "result": number });
        let mut case = case(
            json!([["call", "web/search", {}]]),
            json!([{ "call": "web/search", "result": number }]),
            json!([reply]),
        );
        case["name"] = number.to_string().into();
        case
    };
    project.write("tests/a.json", Value::from_iter((0..51).map(numbered)).to_string());
    let expected = String::from_iter((0..51).map(|number| format!("passed  {number}\n")));
    assert_eq!(project.run(&["test"]).ok(), expected + "51 passed\n");
}
