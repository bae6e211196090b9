use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use super::{c_project, greeting};
use crate::support::{Finished, assert_contains};

#[test]
fn any_text_comes_back_as_it_was_sent() {
    let project = c_project();
    project.run(&["build", "hello"]).ok();
    let call = |arguments: &str| project.run(&["call", "hello", "greet", "--args", arguments]);
    let ascii: String = ('\0'..='\x7f').collect();
    for name in ["", &ascii, "%s%n \\u0041 é€😀", &"long ".repeat(20_000)] {
        assert_eq!(call(&json!({ "name": name }).to_string()).json(), greeting(name));
    }
    let escaped = r#"{"decoy": {"name": "}"}, "n\u0061me": "\u00e9\u20ac\ud83d\ude00\/ \ud83d"}"#;
    assert_eq!(call(escaped).json(), greeting("é€😀/ \u{fffd}"));
    for arguments in ["{}", r#"{"name": null}"#, r#"{"name": 7}"#] {
        let refused = call(arguments);
        assert_contains(&refused.stdout, "-32602");
        assert_contains(&refused.failed(1), "`name`");
    }
}

/// The host never passes a malformed line on, so this runs natively, where sanitizers can watch too.
#[test]
fn malformed_lines_are_answered_and_never_read_past() {
    let project = c_project();
    let flags = ["-fsanitize=undefined", "-fsanitize-undefined-trap-on-error", "-o", "native"];
    Finished::of(project.program("cc").args(flags).args(["hello/main.c", "hello/json.c"])).ok();

    let valid = r#"{"id":"a\"b","x":[-1.5e+3,{},[],true,null,"\u00e9"],"method":"nope"}"#;
    let mut malformed: Vec<_> = (1..valid.len()).map(|end| valid[..end].to_owned()).collect();
    malformed.extend(["[1,]", "{\"a\":1,}", "01", "1.", "\"\\x\"", "{} {}", &"[".repeat(10_000)].map(str::to_owned));
    let input = format!("{}\n \r\n{{\"method\":\"notification\"}}\n{valid}", malformed.join("\n"));
    let mut tool =
        project.program(project.path("native")).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    tool.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = tool.wait_with_output().unwrap();
    assert!(output.status.success());

    let answers = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>().map(Result::unwrap);
    let answers: Vec<_> = answers.map(|answer| json!([answer["id"], answer["error"]["code"]])).collect();
    let mut expected = vec![json!([null, -32700]); malformed.len()];
    expected.push(json!(["a\"b", -32601]));
    assert_eq!(answers, expected);
}
