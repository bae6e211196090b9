//! What a guest sees of credentials, tokens and the environment, and what the log shows.

use serde_json::{Value, json};

use crate::support::{Flavour, Host, Project, assert_contains, failure, in_both_flavours, outputs};

const SECRET: &str = "s3cr3t\"é/ü\\+=";

in_both_flavours!(credential_values_never_reach_the_log_or_an_error, the_environment_holds_only_what_the_config_gives);

fn context_seen(host: &mut Host, context: Value) -> Value {
    let id = host.begin_steps(json!([["params"]]), context);
    outputs(&host.response(id))[0]["context"].take()
}

#[test]
fn only_listed_credentials_arrive_and_tokens_are_placeholders() {
    let context = json!({
        "invoke_id": "i",
        "credentials": { "API_KEY": "declared", "LISTED": "listed", "OTHER": "other" },
        "sampling_token": "jwt.1",
        "storage_token": "jwt.2",
        "future_token": "jwt.3",
    });
    let project = Project::with_puppet(Flavour::Preview1, "");
    assert_eq!(context_seen(&mut project.host(), context.clone())["credentials"], json!({ "API_KEY": "declared" }));

    project.configure("credentials = ['LISTED']");
    let mut host = project.host();
    host.request("initialize", json!({ "protocolVersion": "2.0", "background_token": "jwt.0" }));
    for _ in 0..2 {
        let seen = context_seen(&mut host, context.clone());
        assert_eq!(seen["credentials"], json!({ "LISTED": "listed" }));
        assert!(seen["future_token"].is_string() && !seen.to_string().contains("jwt"), "{seen}");
    }
    let top_level = json!({ "tool": "do", "arguments": { "steps": [["params"], ["initialize"]] }, "storage_token": "jwt.4", "credentials": { "OTHER": "jwt.5" } });
    assert!(!outputs(&host.request("invoke", top_level)).to_string().contains("jwt"));
    assert_eq!(context_seen(&mut host, json!({ "credentials": ["other"] })).get("credentials"), None);
    let log = host.finish();
    assert_contains(&log, r#"under [modules.tool]: credentials = ["LISTED", "API_KEY"]"#);
    assert_eq!(log.lines().count(), 1);
}

fn credential_values_never_reach_the_log_or_an_error(flavour: Flavour) {
    let project =
        Project::with_puppet(flavour, "env = { PLAIN = 'ordinary-value' }\ncapabilities = ['credentials/getToken']");
    let mut host = project.host();
    let context = json!({ "credentials": { "API_KEY": SECRET } });
    let (first, second) = SECRET.split_at(4);
    let echo = host.begin_steps(json!([["eprint_params"]]), context.clone());
    host.response(echo);
    let steps = json!([
        ["eprint", format!("split:{first}")],
        ["sleep", 1],
        ["eprint", format!("{second}:\n")],
        ["eprint", "python:s3cr3t\\\"\\u00e9/\\u00fc\\\\+=:\n"],
        ["eprint", format!("{}{SECRET}\n", "x".repeat(4090))],
        ["print", format!("stdout:{SECRET}:\n{}{SECRET}\n", "x".repeat(4090))],
        ["log", ["env"]],
        ["panic", format!("bad key {SECRET}")],
    ]);
    let id = host.begin_steps(steps, context);
    assert_contains(&failure(&host.response(id), "GUEST_TRAP"), "bad key [masked]");
    let id = host.begin_steps(json!([["log", ["call", "credentials/getToken", {}]]]), json!({}));
    let call = host.reverse_call();
    host.reply(&call, json!({ "access_token": "ya29.live" }));
    host.response(id);
    let health = host.request("health", json!({})).to_string();
    let log = host.finish();
    for masked in
        ["\"API_KEY\":\"[masked]\"", "split:[masked]:", "python:[masked]:", "stdout:[masked]:", "ordinary-value"]
    {
        assert_contains(&log, masked);
    }
    assert!(!log.contains("s3cr") && !log.contains("ya29") && !health.contains("s3cr"), "{log}");
}

#[test]
fn a_fixed_key_stays_masked_however_many_tokens_rotate() {
    let project = Project::with_puppet(Flavour::Preview1, "");
    let mut host = project.host();
    let token = |number: usize, length: usize| format!("eyJ{number}.{}", "rotating".repeat(length / 8));
    let key_file: String = (0..500).map(|line| format!("private{line:057}\n")).collect();
    let rotating = (0..600).map(|number| token(number, 8000));
    for value in [SECRET.to_owned(), key_file].into_iter().chain(rotating).chain([token(0, 100_000)]) {
        let id = host.begin_steps(json!([]), json!({ "credentials": { "API_KEY": value } }));
        outputs(&host.response(id));
    }
    let text = format!("{SECRET}, private{:057}, {}.\nlong: {}\nend\n", 250, token(599, 8000), token(0, 100_000));
    host.steps(json!([["eprint", text]]));
    assert_contains(&host.finish(), "[tool] [masked], [masked], [masked].\n[tool] long: [masked]\n[tool] end\n");
}

fn the_environment_holds_only_what_the_config_gives(flavour: Flavour) {
    let settings = "env = { LANG = 'C.UTF-8', LEVEL = 'default' }\npass_env = ['NO_COLOR', 'LEVEL', 'UNSET']\nargs = ['--flag', 'two words']";
    let project = Project::with_puppet(flavour, settings);
    let mut host =
        Host::start(project.command().arg("run").envs([("NO_COLOR", "1"), ("LEVEL", "mine"), ("AWS_SECRET", "no")]));
    let expected = json!({ "HOME": "/home", "PWD": "/home", "TMPDIR": "/tmp", "LANG": "C.UTF-8", "LEVEL": "mine", "NO_COLOR": "1" });
    assert_eq!(host.steps(json!([["env"], ["args"]])), json!([expected, ["tool", "--flag", "two words"]]));
}
