use std::fs;

use serde_json::{Value, json};

use super::{call_steps, get, new_project};
use crate::support::{Flavour, Project, Server, assert_contains, build_in_place, repository};

/// Each tool of the conformance guest that makes a reverse call, which its SDK then reads strictly.
#[test]
fn the_suggested_lines_satisfy_an_sdk() {
    let (folder, project) = (repository().join("tests/conformance/rust"), Project::new());
    project.write("tool.wasm", build_in_place(&folder, "conformance.wasm"));
    let manifest: Value = serde_json::from_str(&fs::read_to_string(folder.join("../manifest.json")).unwrap()).unwrap();
    project.configure(&format!("capabilities = {}", manifest["host_capabilities"]));
    let schema =
        json!({ "type": "object", "required": ["n"], "properties": { "n": { "type": "integer", "minimum": 3 } } });
    for (tool, arguments) in [
        ("sample", json!({ "prompt": "?" })),
        ("extract", json!({ "prompt": "?", "schema": schema })),
        ("complete", json!({ "prompt": "?" })),
        ("embed", json!({ "texts": ["a", "b"] })),
        ("image", json!({ "prompt": "?" })),
        ("image", json!({ "prompt": "?", "source": "https://example.com/a.png" })),
        ("web_search", json!({ "query": "?" })),
        ("web_fetch", json!({ "urls": ["https://example.com/"] })),
        ("web_image", json!({ "query": "?" })),
        ("agent", json!({ "prompt": "?" })),
        ("agent_list", json!({})),
    ] {
        let mut pasted = String::new();
        let result = loop {
            project.write("mock.jsonl", &pasted);
            let finished = project.run(&["call", ".", tool, "--args", &arguments.to_string(), "--mock", "mock.jsonl"]);
            let Some(line) = finished.stderr.lines().find(|line| line.starts_with('{')) else { break finished.json() };
            assert!(!pasted.contains(line), "{line} did not answer");
            pasted += &format!("{line}\n");
        };
        assert!(!pasted.is_empty() && (tool != "extract" || result["data"] == json!({ "n": 3 })), "{tool}: {result}");
    }
}

#[test]
fn a_line_with_an_entry_for_each_input_answers_no_other_input() {
    let project = Project::with_puppet(Flavour::Preview1, "capabilities = ['llm.embed']");
    let embed = |input| json!(["call", "embeddings/create", { "input": input }]);
    let steps = json!([embed(json!(["a"])), embed(json!(["a", "b"]))]);
    let log = call_steps(&project, &steps, &[]).stderr;
    project.write("mock.jsonl", Vec::from_iter(log.lines().filter(|line| line.starts_with('{'))).join("\n"));
    let out = call_steps(&project, &steps, &["--mock", "mock.jsonl"]).json()["data"]["out"].take();
    assert_eq!([0, 1].map(|at| out[at]["result"]["data"].as_array().unwrap().len()), [1, 2]);
}

#[test]
fn a_suggested_link_can_be_downloaded() {
    let project = Project::with_puppet(Flavour::Preview1, "capabilities = ['llm.image']");
    let steps = json!([["call", "image/generate", {}], get("https://mock.invalid/file.png")]);
    let unmocked = call_steps(&project, &steps, &[]).stderr;
    project.write("mock.jsonl", unmocked.lines().find(|line| line.starts_with('{')).unwrap());
    let out = call_steps(&project, &steps, &["--mock", "mock.jsonl"]).json()["data"]["out"].take();
    assert_eq!(out[0]["result"]["images"][0]["url"], "https://mock.invalid/file.png");
    assert!(out[1]["result"]["body_b64"].as_str().unwrap().starts_with("iVBORw0KGgo"), "{out}");
}

#[test]
fn under_call_only_the_origins_that_no_mock_names_are_reached() {
    let [mocked, real] = [(); 2].map(|()| Server::start(|_, stream| Server::respond(stream, "200 OK", "")));
    let project =
        Project::with_puppet(Flavour::Preview1, &format!("http = ['{}', '{}']", mocked.origin(), real.origin()));
    let urls = [mocked.origin() + "/a", mocked.origin() + "/b", real.origin(), "https://ungranted.example/".into()];
    let mock = |url| format!("{}\n", json!({ "http": { "url": url }, "response": { "status": 418 } }));
    project.write("mock.jsonl", mock(&urls[0]) + &mock(&urls[3]));
    let finished = call_steps(&project, urls.each_ref().map(|url| get(url)), &["--mock", "mock.jsonl"]);
    assert_contains(&finished.stderr, &format!("no mock answers GET {}", urls[1]));
    let out = finished.json()["data"]["out"].take();
    let outcome = |at: usize| out[at].pointer("/result/status").or(out[at].pointer("/error/code")).unwrap();
    assert_eq!([0, 1, 2, 3].map(outcome), [418, -32091, 200, -32090]);
    assert_eq!((mocked.seen().len(), real.seen().len()), (0, 1));
}

#[test]
fn the_line_for_a_url_with_a_credential_hides_it_and_still_fits() {
    let project = Project::with_puppet(Flavour::Preview1, "http = ['https://api.example.com']");
    let mut mocks = format!("{}\n", json!({ "http": { "url": "https://api.example.com/" } }));
    let mut call = |more: &str| {
        mocks += more;
        project.write("mock.jsonl", &mocks);
        let steps = json!([get("https://api.example.com/?key=s3cret&page=2")]);
        call_steps(&project, &steps, &["--mock", "mock.jsonl", "--credential", "API_KEY=s3cret"])
    };
    let log = call("").stderr;
    assert!(!log.contains("s3cret"), "{log}");
    let answered = call(log.lines().find(|line| line.starts_with('{')).unwrap());
    assert_eq!(answered.json()["data"]["out"][0]["result"]["status"], 200);
}

#[test]
fn a_language_s_own_client_is_mocked() {
    let go = r#"package main
import ("executa"; "io"; "net/http")
func get(*executa.Context, struct{}) (string, error) {
	response, err := http.Get("https://api.example.com/old")
	if err != nil { return "", err }
	body, err := io.ReadAll(response.Body)
	return string(body), err
}
func main() {
	executa.Serve(executa.Executa{Name: "a", Version: "1.0.0", Description: "A.", Tools: []executa.Tool{executa.NewTool("get", "Gets.", get)}})
}"#;
    let node = r#"import { createInterface } from "node:readline";
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method } = JSON.parse(line);
  const get = async () => ({ success: true, data: { value: await (await fetch("https://api.example.com/old")).text() } });
  console.log(JSON.stringify({ id, result: method === "invoke" ? await get() : { name: "a", tools: [{ name: "get" }] } }));
}"#;
    for (language, file, source) in [("go", "main.go", go), ("js", "main.js", node)] {
        let project = new_project(language);
        project.write(file, source);
        project.edit("executa-wasm.toml", "# http = [\"https://api.github.com", "http = [\"https://api.example.com");
        let steps = json!([
            { "http": { "path": "/old" }, "response": { "status": 302, "headers": { "Location": "/new" } } },
            { "http": { "method": "get", "path": "/new" }, "response": { "body": "é" } },
        ]);
        project
            .write("tests/greet.json", json!({ "tool": "get", "steps": steps, "data": { "value": "é" } }).to_string());
        project.run(&["test"]).ok();
    }
}

#[test]
fn an_upload_is_saved_and_its_place_printed() {
    let (folder, project) = (repository().join("tests/conformance/rust"), Project::new());
    project.write("tool.wasm", build_in_place(&folder, "conformance.wasm"));
    project.configure("");
    // The larger one goes by a link, and not inline.
    for size in [3, 2 << 20] {
        let finished = project.run(&["call", ".", "upload", &format!("size={size}")]);
        let saved = finished.stderr.lines().find_map(|line| line.strip_prefix("saved the upload \"a.txt\" as "));
        assert_eq!(fs::read(saved.expect(&finished.stderr)).unwrap(), vec![b'a'; size]);
        finished.ok();
    }
}

#[test]
fn an_upload_s_name_cannot_choose_its_place() {
    let project = Project::with_puppet(Flavour::Preview1, "capabilities = ['host.upload']");
    let upload = json!({ "filename": "../../../../../escaped", "mime_type": "text/plain", "content_b64": "" });
    let log = call_steps(&project, json!([["call", "host/uploadFile", upload]]), &[]).stderr;
    let saved = std::path::Path::new(log.trim_end().rsplit_once(" as ").unwrap().1).canonicalize().unwrap();
    assert!(saved.parent().unwrap().ends_with("storage/uploads"), "{log}");
}
