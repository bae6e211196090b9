//! examples/summariser, under its own config.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Host, Project, assert_contains, build_in_place, repository};

#[test]
fn summarises_short_and_long_texts() {
    let (folder, project) = (repository().join("examples/summariser"), Project::new());
    project.write("summariser.wasm", build_in_place(&folder, "summariser.wasm"));
    for file in ["executa-wasm.toml", "mock.jsonl"] {
        project.write(file, fs::read(folder.join(file)).unwrap());
    }
    let called = project.run(&["call", ".", "summarise", "text=It froze.", "--mock", "mock.jsonl"]).json();
    let expected = json!({ "summary": "Ice closed the harbour.", "key_points": ["No ships left."], "parts": 1 });
    assert_eq!(called["data"], expected);

    let mut host = project.host();
    a_long_text_is_read_in_parts(&mut host);

    let id = begin(&mut host, "It froze.");
    answer(&mut host, r#"{"summary": 1}"#);
    assert_contains(host.response(id)["result"]["error"].as_str().unwrap(), "did not answer with a summary");
    for (text, complaint) in [(" \n".to_owned(), "is empty"), ("word ".repeat(30_000), "is too long")] {
        let id = begin(&mut host, &text);
        assert_contains(host.response(id)["error"]["message"].as_str().unwrap(), complaint);
    }
    host.finish();
}

fn a_long_text_is_read_in_parts(host: &mut Host) {
    let text = "word ".repeat(5000);
    let id = begin(host, &text);
    let mut words = 0;
    for step in 1..=2 {
        words += prompt(&answer(host, &format!("Note {step}"))).split(' ').count();
        assert_eq!(host.reverse_call()["params"]["data"], json!({ "step": step, "total": 2 }));
    }
    assert_eq!(words, 5000);
    let last = answer(host, r#"{"summary": "Words.", "key_points": []}"#);
    assert_eq!((prompt(&last), &last["responseFormat"]["type"]), ("Note 1\n\nNote 2", &json!("json_schema")));
    assert_contains(last["systemPrompt"].as_str().unwrap(), "2 sentences");
    assert_eq!(host.response(id)["result"]["data"], json!({ "summary": "Words.", "key_points": [], "parts": 2 }));
}

fn begin(host: &mut Host, text: &str) -> u64 {
    let arguments = json!({ "text": text, "length": "short" });
    host.begin("invoke", json!({ "tool": "summarise", "arguments": arguments, "context": { "invoke_id": "job" } }))
}

/// Plays the model for the next sample, and gives the request's params.
#[track_caller]
fn answer(host: &mut Host, text: &str) -> Value {
    let mut call = host.reverse_call();
    assert_eq!(call["method"], "sampling/createMessage");
    host.reply(&call, json!({ "content": { "type": "text", "text": text } }));
    call["params"].take()
}

fn prompt(params: &Value) -> &str {
    params["messages"][0]["content"]["text"].as_str().unwrap()
}
