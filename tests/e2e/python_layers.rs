//! A Python module as an interpreter and its files: what an edit costs, and what a build leaves of itself.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Finished, Host, Project, assert_contains, failure};
use crate::trust::keygen;

/// Answers with the value of the expression that it is sent.
const PLUGIN: &str = r#"import json, os, random, sys, time, uuid
from pathlib import Path
MANIFEST = {"version": "1.0.0", "description": "A tool.", "tools": [{"name": "eval", "description": "Tells."}]}
for request in map(json.loads, sys.stdin):
    result = MANIFEST
    if request["method"] == "invoke":
        result = {"success": True, "data": {"value": eval(request["params"]["arguments"]["code"])}}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}))
"#;

fn built(files: &[(&str, &str)]) -> Project {
    let project = Project::new();
    [("plugin.py", PLUGIN)].iter().chain(files).for_each(|(path, text)| _ = project.write(path, text));
    project.run(&["build"]).ok();
    project
}

#[track_caller]
fn eval(host: &mut Host, code: &str) -> Value {
    let mut response = host.invoke("eval", json!({ "code": code }));
    assert_eq!(response["result"]["success"], true, "{response}");
    response["result"]["data"]["value"].take()
}

#[test]
fn an_edit_compiles_nothing_and_is_swapped_in() {
    let project = built(&[("words.py", "WORD = 'old'")]);
    let mut host = Host::start(project.command().arg("run").env("EXECUTA_WASM_LOG", "debug"));
    assert_eq!(eval(&mut host, "Path('words.py').write_text('WORD = 1') and __import__('words').WORD"), "old");

    project.write("words.py", "WORD = 'new'");
    let rebuilt = Finished::of(project.command().arg("build").env("EXECUTA_WASM_LOG", "debug"));
    assert!(!rebuilt.stderr.contains("componentize-py") && !rebuilt.stderr.contains("compiled"), "{}", rebuilt.stderr);
    host.module_where("project", |module| module["swaps"] == 1);
    assert_eq!(eval(&mut host, "__import__('words').WORD"), "new");

    // Code comes from the module alone.
    let planted = "Path('planted.py').write_text('1') and __import__('importlib.util').util.find_spec('planted')";
    assert_eq!(eval(&mut host, planted), Value::Null);
}

#[test]
fn an_unchanged_project_keeps_its_bytes_and_signature_also_with_an_empty_cache() {
    let project = built(&[]);
    keygen(&project, "release.key");
    project.run(&["sign", "project.wasm", "--key", "release.key"]).ok();
    let signed = fs::read(project.path("project.wasm")).unwrap();
    project.run(&["build"]).ok();
    let cold = Finished::of(project.command().arg("build").env("EXECUTA_WASM_CACHE_DIR", project.outside("cache")));
    assert_contains(&cold.stderr, "componentize-py");
    assert!(!cold.stderr.contains("as it was profiled"), "run `make python-profile`: {}", cold.stderr);
    cold.ok();
    assert!(fs::read(project.path("project.wasm")).unwrap() == signed);

    let mut damaged = signed.clone();
    let inside_the_snapshot = memchr::memmem::find(&signed, b"maximum recursion depth exceeded").unwrap();
    damaged[inside_the_snapshot] ^= 1;
    project.write("project.wasm", &damaged);
    project.run(&["build"]).ok();
    assert!(fs::read(project.path("project.wasm")).unwrap() != damaged);
}

#[test]
fn nothing_of_the_builds_moment_shows() {
    let project = built(&[]);
    let chance = "[random.random(), uuid.uuid4().hex, os.urandom(8).hex(), __import__('tempfile').mktemp()]";
    let [first, second] = [(); 2].map(|()| eval(&mut project.host(), chance));
    assert!((0..4).all(|at| first[at] != second[at]), "{first} {second}");

    assert_eq!(eval(&mut project.host(), "sys.flags.hash_randomization"), 0);

    let mut host = Host::start(project.command().arg("run").env("TZ", "Asia/Tokyo"));
    let environment = json!({ "HOME": "/home", "PWD": "/app", "TMPDIR": "/tmp", "TZ": "Asia/Tokyo" });
    assert_eq!(eval(&mut host, "dict(os.environ)"), environment);
    assert_eq!(eval(&mut host, "[sys.argv, os.getcwd(), time.timezone]"), json!([["/app/plugin.py"], "/app", -32400]));
}

#[test]
fn a_module_beside_the_script_wins_over_a_preloaded_one() {
    let project = built(&[("secrets.py", "KEY = 'mine'"), ("queue/__init__.py", "KEY = 'mine too'")]);
    let keys = eval(&mut project.host(), "[__import__(name).KEY for name in ('secrets', 'queue')]");
    assert_eq!(keys, json!(["mine", "mine too"]));
}

#[test]
fn a_package_in_a_folder_of_another_name_is_found() {
    let pyproject = "[project]\nname = 'p'\nversion = '1'\n[tool.setuptools.package-dir]\nfruit = 'lib'";
    let project = built(&[("pyproject.toml", pyproject), ("lib/__init__.py", ""), ("lib/pear.py", "RIPE = True")]);
    assert_eq!(eval(&mut project.host(), "__import__('fruit.pear').pear.RIPE"), true);
}

#[test]
fn a_program_ends_as_it_does_natively() {
    let project = built(&[]);
    let mut host = project.host();
    let leave_open = "globals().update(log=open('log', 'w')) or log.write('unflushed')";
    eval(&mut host, &format!("[{leave_open}, __import__('atexit').register(log.write, ' and late') and 0]"));
    host.finish();
    let mut host = project.host();
    assert_eq!(eval(&mut host, "Path('log').read_text()"), "unflushed and late");

    failure(&host.invoke("eval", json!({ "code": "json.loads('{')" })), "GUEST_EXITED");
    assert_contains(&host.await_log("File \""), "/app/plugin.py\", line 7");
    host.await_log("return _default_decoder.decode(s)");
}

#[test]
fn a_syntax_error_stops_the_build_only_where_the_program_would_meet_it() {
    let project = built(&[("template.py", "def {{ name }}():")]);
    let before = fs::read(project.path("project.wasm")).unwrap();
    project.write("plugin.py", format!("def later():\n    import template\n{PLUGIN}"));
    let complaint = project.run(&["build"]).failed(1);
    for part in ["template.py is not valid Python 3.14", "line 1", "SyntaxError"] {
        assert_contains(&complaint, part);
    }

    project.write("template.py", b"NAME = 'caf\xe9'");
    assert_contains(&project.run(&["build"]).failed(1), "save it as UTF-8");
    assert!(fs::read(project.path("project.wasm")).unwrap() == before);
}

#[test]
fn a_package_that_needs_its_native_code_stops_the_build_unless_it_is_optional() {
    let project = built(&[("requirements.txt", "orjson==3.11.4")]);
    project.write("plugin.py", format!("def later():\n    import orjson\n{PLUGIN}"));
    assert_contains(&project.run(&["build"]).failed(1), "needs the native code of orjson 3.11.4");
    project
        .write("plugin.py", format!("try:\n    import orjson\nexcept ImportError:\n    orjson = 'absent'\n{PLUGIN}"));
    project.run(&["build"]).ok();
    assert_eq!(eval(&mut project.host(), "orjson"), "absent");
}
