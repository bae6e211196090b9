//! The examples that use no SDK, alone and under Anna's own hosts from PyPI.

use std::fs;

use serde_json::{Value, json};

use crate::support::{
    BINARY, Finished, Flavour, Host, Project, go_guest, in_both_flavours, puppet, repository, rust_guest,
};

in_both_flavours!(the_rust_example_answers_as_it_does_natively);

/// A project with an example's own config.
fn example(name: &str, wasm: &std::path::Path) -> Project {
    let project = Project::new();
    project.write(&format!("{name}.wasm"), fs::read(wasm).unwrap());
    project.write(
        "executa-wasm.toml",
        fs::read(repository().join("examples").join(name).join("executa-wasm.toml")).unwrap(),
    );
    project
}

fn the_rust_example_answers_as_it_does_natively(flavour: Flavour) {
    let project = example("plain-rust", &rust_guest("plain-rust", "plain-rust", Some(flavour)));
    let mut host = project.host();
    let mut native = Host::start(&mut project.program(rust_guest("plain-rust", "plain-rust", None)));
    let bill = json!({ "currency": "€", "cents": 1000, "people": ["A", "B", "C"], "tip_percent": 10.5, "round_up": false, "shares": { "C": 2 } });
    let invoke = |tool: &str, arguments: &Value| ("invoke", json!({ "tool": tool, "arguments": arguments }));
    let nobody = json!({ "currency": "€", "cents": 1, "people": [] });
    for (method, params) in [
        ("describe", json!({})),
        invoke("split_bill", &bill),
        invoke("split_bill", &nobody),
        invoke("split_bill", &json!({})),
        invoke("x", &bill),
    ] {
        assert_eq!(host.request(method, params.clone()), native.request(method, params));
    }
    let payments = host.invoke("split_bill", bill)["result"]["data"]["payments"].take();
    assert_eq!([&payments[0]["pays"], &payments[1]["pays"], &payments[2]["pays"]], ["2.76 €", "2.76 €", "5.53 €"]);
}

#[test]
fn the_go_example_overlaps_calls_from_goroutines() {
    let project = example("plain-go", &go_guest("examples/plain-go"));
    let mut host = project.host();
    let begin = |host: &mut Host, text: &str| {
        let arguments = json!({ "text": text, "languages": ["French", "Dutch"] });
        host.begin("invoke", json!({ "tool": "translate", "arguments": arguments, "context": { "invoke_id": text } }))
    };
    let ids = ["one", "two", "three"].map(|text| (text, begin(&mut host, text)));
    // All six are out before any is answered, and they are answered in reverse.
    let calls: Vec<_> = (0..6).map(|_| host.reverse_call()).collect();
    for call in calls.iter().rev() {
        let text = format!(
            "{} {}",
            call["params"]["systemPrompt"].as_str().unwrap(),
            call["params"]["context"]["invoke_id"].as_str().unwrap()
        );
        host.reply(call, json!({ "content": { "type": "text", "text": text } }));
    }
    for (text, id) in ids {
        let translations = host.response(id)["result"]["data"]["translations"].take();
        assert_eq!(translations[1], json!({ "language": "Dutch", "text": format!("Translate into Dutch. {text}") }));
    }
    host.finish();
}

#[test]
fn annas_own_hosts_drive_the_binary() {
    let project = Project::new();
    project.write("preview1.wasm", puppet(Flavour::Preview1));
    project.write("preview2.wasm", puppet(Flavour::Preview2));
    project.write("plain-go.wasm", fs::read(go_guest("examples/plain-go")).unwrap());
    project
        .write("plain-rust.wasm", fs::read(rust_guest("plain-rust", "plain-rust", Some(Flavour::Preview1))).unwrap());
    let mut pytest = project.program("python");
    pytest
        .args(["-m", "pytest", "--quiet", "-p", "no:cacheprovider"])
        .arg(repository().join("tests/anna/test_hosts.py"));
    Finished::of(pytest.env("EXECUTA_WASM", BINARY)).ok();
}
