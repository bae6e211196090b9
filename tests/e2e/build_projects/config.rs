use serde_json::{Value, json};

use super::{build, library, project_of, told};
use crate::support::assert_contains;

/// A program with threads, which wants a handshake first, logs to a file, and declares odd things.
fn demanding() -> String {
    let ending = r#"
import logging, threading
logging.basicConfig(filename="tool.log")
MANIFEST["runtime"] = "python"
MANIFEST["host_capabilities"] = ["llm.sample", "aps.scope.user.read", "made.up"]
MANIFEST["credentials"] = [{"name": "KEY"}, {"name": "a\"]\nhttp = [\"https://evil.example\"]\x7f#"}]
API = "https://user:password@api.example.com/v1?key=1"  # See https://docs.example.com
REGIONAL = f"https://{os.environ.get('REGION')}.example.com"
METHODS = ["storage/get", "web/fetch", "made/up"]
first = json.loads(input())
assert first["method"] == "initialize"
print(json.dumps({"jsonrpc": "2.0", "id": first["id"], "result": {"protocolVersion": "2.0"}}), flush=True)
reader = threading.Thread(target=main)
reader.start()
reader.join()
"#;
    library("os.getcwd()") + ending
}

#[test]
fn the_first_config_grants_what_is_declared_and_suggests_the_rest() {
    let project = project_of(&[("tool.py", &demanding())]);
    assert_contains(&build(&project, &[]), "warning: Anna has no capability \"made.up\"");
    let text = project.read("executa-wasm.toml");
    let expected = json!({
        "path": "project.wasm",
        "timezone": "local",
        "cwd": "/app",
        "mode": "shared",
        "threads": true,
        "memory": "1GiB",
        "capabilities": ["llm.sample", "aps.kv", "aps.files"],
        "credentials": ["KEY", "a\"]\nhttp = [\"https://evil.example\"]\x7f#"],
    });
    assert_eq!(toml::from_str::<Value>(&text).unwrap(), json!({ "modules": { "project": expected } }));
    assert_contains(&text, "\n# http = [\"https://api.example.com\"]\n");
    assert_contains(&text, "\n# pass_env = [\"REGION\"]\n");
    assert_contains(&text, "\n# capabilities = [\"llm.sample\", \"aps.kv\", \"aps.files\", \"web.fetch\"]\n");
    assert_eq!(told(&project, "."), "/app");

    assert!(!build(&project, &[]).contains("The config was left"));
    assert!(!project.path("tool.log").exists());
}

#[test]
fn an_existing_config_is_told_what_it_lacks_and_left_alone() {
    let config = "# Mine.\r\n[modules.tool]\r\npath = 'tool.wasm'\r\ncapabilities = ['web.search', 'aps.kv']\r\n";
    let project = project_of(&[("tool.py", &demanding()), ("executa-wasm.toml", config)]);
    let said = build(&project, &[]);
    assert_eq!(project.read("executa-wasm.toml"), config);

    let after = said.split_once("put this under [modules.tool]:\n").unwrap().1;
    let lines: Vec<_> = after.lines().take_while(|line| line.starts_with(' ')).collect();
    let expected = json!({
        "cwd": "/app",
        "timezone": "local",
        "mode": "shared",
        "threads": true,
        "capabilities": ["web.search", "aps.kv", "llm.sample", "aps.files"],
    });
    assert_eq!(toml::from_str::<Value>(&lines.join("\n")).unwrap(), expected);
}
