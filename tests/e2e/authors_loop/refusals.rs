use serde_json::json;

use super::{call_steps, new_project};
use crate::support::{Flavour, Project, assert_contains, bind_loopback};

#[test]
fn a_refused_file_is_logged_once_with_a_line_that_allows_it() {
    for flavour in [Flavour::Preview1, Flavour::Preview2] {
        let project = Project::with_puppet(flavour, "mounts = [{ host = 'data', guest = '/data' }]");
        project.write("data/a", "");
        let outside = project.outside("notes/a.txt");
        project.write("../notes/a.txt", "text");
        // Inside the guest, the machine's temporary folder is hidden by its own.
        let read = json!(["read_file", "/notes/a.txt"]);
        let log = call_steps(&project, json!([read, read, ["read_file", "/home/absent"]]), &[]).stderr;
        assert_eq!(log.lines().count(), 1, "{log}");
        let line = &log[log.find("mounts = ").unwrap()..];
        project.configure(&line.replace("host = \"/notes\"", &format!("host = {:?}", outside.parent().unwrap())));
        assert_eq!(call_steps(&project, json!([read]), &[]).json()["data"]["out"], json!(["text"]));

        let write = json!([["write_file", "/data/b", "new"]]);
        let log = call_steps(&project, &write, &[]).stderr;
        assert_contains(&log, "which is read-only");
        project.configure(&log[log.find("mounts = ").unwrap()..]);
        call_steps(&project, &write, &[]).ok();
        assert_eq!(project.read("data/b"), "new");
    }
}

#[test]
fn a_refused_socket_is_logged_once() {
    let (project, (port, _listeners)) = (Project::with_puppet(Flavour::Preview2, ""), bind_loopback());
    let connect = json!(["socket", format!("127.0.0.1:{port}")]);
    let log = call_steps(&project, json!([connect, connect]), &[]).stderr;
    assert_eq!((log.lines().count(), log.contains("socket")), (1, true), "{log}");
}

#[test]
fn each_language_s_refusals_are_logged_though_the_tool_hides_them() {
    let (port, _listeners) = bind_loopback();
    let python = format!(
        "    for attempt in [lambda: open('/data/a'), lambda: __import__('socket').create_connection(('127.0.0.1', {port})).send(b'\\0\\n')] * 2:\n        \
         with __import__('contextlib').suppress(OSError): attempt()\n    return"
    );
    let go = format!("for range 2 {{ os.ReadFile(\"/data/a\"); net.Dial(\"tcp\", \"127.0.0.1:{port}\") }}\nreturn map");
    let node = format!(
        "import fs from 'node:fs';\nimport net from 'node:net';\nfor (const _ of [1, 2]) {{\n\
         try {{ fs.readFileSync('/data/a'); }} catch {{}}\ntry {{ net.connect({port}, '127.0.0.1').on('error', () => {{}}); }} catch {{}}\n}}\nimport "
    );
    let missing_import = "try:\n    import absent\nexcept ImportError:\n    pass\nfrom executa";
    for (language, file, edits) in [
        ("python", "main.py", vec![("    return", &*python), ("from executa", missing_import)]),
        ("go", "main.go", vec![("return map", &go), ("import \"executa\"", "import (\"executa\"; \"net\"; \"os\")")]),
        ("js", "main.js", vec![("import ", &node)]),
    ] {
        let project = new_project(language);
        project.run(&["build"]).ok();
        assert_eq!(project.run(&["call", ".", "greet", "name=Ada"]).stderr, "", "{language}");
        edits.iter().for_each(|(old, new)| project.edit(file, old, new));
        project.run(&["build"]).ok();
        let log = project.run(&["call", ".", "greet", "name=Ada"]).stderr;
        assert_contains(&log, r#"mounts = [{ host = "/data", guest = "/data" }]"#);
        assert_eq!(log.lines().count(), 2, "{language}: {log}");
    }
}
