//! tests/projects/js-released: a project that version 0.1.0 made, whose answers here are that version's.

use std::fs;

use serde_json::json;

use super::{build, project_of};
use crate::support::{Finished, Project, Server, repository};

fn released() -> Project {
    let project = Project::new();
    let source = repository().join("tests/projects/js-released/.");
    Finished::of(project.program("cp").arg("-R").arg(source).arg(".")).ok();
    project
}

#[test]
fn it_builds_as_a_bundle_for_browsers_and_behaves_as_it_did() {
    let (project, server) =
        (released(), Server::start(|request, stream| Server::respond(stream, "200 OK", &request.body)));
    project.edit("executa-wasm.toml", "mode =", &format!("http = [\"{}\"]\nmode =", server.origin()));
    project.edit("package.json", "\"type\"", "\"bin\": \"letters.ts\", \"type\"");
    build(&project, &[]);
    assert!(!project.run(&["inspect", "released.wasm"]).ok().contains("/app"));

    let mut host = project.host();
    for (tool, text, data) in [
        ("greet", "Zoë", json!({ "message": "Hello, Zoë!", "letters": 3, "build": "browser" })),
        ("post", &server.origin(), json!({ "body": "é" })),
        ("post", &Server::start(|_, _| Ok(())).origin(), json!({ "refused": "HTTP_REFUSED" })),
    ] {
        assert_eq!(host.invoke(tool, json!({ "text": text }))["result"]["data"], data);
    }
    host.await_log("greeting Zoë");
    let id = host.begin("invoke", json!({ "tool": "ask", "arguments": { "text": "?" } }));
    let call = host.reverse_call();
    host.reply(&call, json!({ "content": { "type": "text", "text": "!" } }));
    assert_eq!(host.response(id)["result"]["data"]["answer"], "!");
    host.module_where("released", |module| module["starts"] == 1);
}

#[test]
fn it_may_start_to_use_nodes_modules() {
    let project = released();
    let letters = fs::read_to_string(project.path("letters.ts")).unwrap().replace("?? 0", "?? sep.length");
    project.write("letters.ts", format!("import {{ sep }} from 'node:path';\n{letters}"));
    project.edit(
        "main.js",
        "{ greeting } from \"./words.json\";",
        "words from \"./words.json\"; const { greeting } = words;",
    );
    build(&project, &[]);
    let data = project.run(&["call", ".", "greet", "text=1"]).json()["data"].take();
    assert_eq!(data, json!({ "message": "Hello, 1!", "letters": 1, "build": "node" }));
}

#[test]
fn a_program_may_read_and_write_through_wasis_own_interfaces() {
    let program = r#"
        import { getEnvironment } from "wasi:cli/environment@0.2.0";
        import { getStdin } from "wasi:cli/stdin@0.2.0";
        import { getStdout } from "wasi:cli/stdout@0.2.0";
        const [stdin, stdout] = [getStdin(), getStdout()];
        const manifest = { version: "1.0.0", description: "A tool.", tools: [{ name: "home", description: "Tells." }] };
        const data = { home: Object.fromEntries(getEnvironment()).HOME };
        try {
          for (let line = ""; ; ) {
            line += new TextDecoder().decode(stdin.blockingRead(1n));
            if (!line.endsWith("\n")) continue;
            const { id, method } = JSON.parse(line);
            const result = method === "invoke" ? { success: true, data } : manifest;
            stdout.blockingWriteAndFlush(new TextEncoder().encode(JSON.stringify({ jsonrpc: "2.0", id, result }) + "\n"));
            line = "";
          }
        } catch (error) {
          console.error("stdin is", error.payload.tag);
        }"#;
    let project = project_of(&[("package.json", "{}"), ("main.js", program)]);
    build(&project, &[]);
    let mut host = project.host();
    assert_eq!(host.invoke("home", json!({}))["result"]["data"]["home"], "/home");
    host.close_stdin();
    host.await_log("stdin is closed");
}
