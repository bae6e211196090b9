//! Files that are no usable module, and modules that only text format can express.

use serde_json::json;

use crate::support::{Flavour, Project, assert_contains, failure, in_both_flavours, puppet};

in_both_flavours!(an_unusable_file_is_explained_and_the_next_one_serves, two_memories_and_a_table_share_one_limit);

fn wasm(text: &str) -> Vec<u8> {
    wat::parse_str(text).unwrap()
}

fn an_unusable_file_is_explained_and_the_next_one_serves(flavour: Flavour) {
    let good = puppet(flavour);
    let mut cases = vec![
        (Vec::new(), "it is empty"),
        (good[..good.len() / 2].to_vec(), "cut short"),
        (b"#!/bin/sh\necho hello\n".to_vec(), "not WebAssembly"),
        ([&good[..8], b"\x01\x01\xff"].concat(), "not valid WebAssembly"),
    ];
    let importing = |module: &str, name: &str| {
        wasm(&format!("(module (import {module:?} {name:?} (func)) (func (export \"_start\")))"))
    };
    cases.extend(match flavour {
        Flavour::Preview1 => vec![
            (wasm("(module (func (export \"add\")))"), "no entry point (`_start`), so it is a library"),
            (
                importing("gojs", "runtime.wasmExit"),
                "gojs::runtime.wasmExit, which the host does not provide: it looks built with GOOS=js",
            ),
            (importing("__wbindgen_placeholder__", "x"), "wasm-bindgen"),
            (importing("env", "emscripten_memcpy_js"), "Emscripten"),
            (importing("wasi", "thread-spawn"), "no threads"),
            (importing("env", "sqlite3_open"), "env::sqlite3_open"),
            (importing("wasi_snapshot_preview1", "sock_open"), "sock_open"),
        ],
        Flavour::Preview2 => vec![
            (wasm("(component)"), "no entry point (an export of `wasi:cli/run` 0.2)"),
            (
                wasm("(component (import \"acme:db/query\" (instance (export \"run\" (func)))))"),
                "imports acme:db/query",
            ),
        ],
    });
    for (bytes, cause) in cases {
        let project = Project::with_module(&bytes, "");
        assert_contains(&project.run(&["describe"]).failed(1), cause);
        let mut host = project.host();
        let message = failure(&host.try_steps(json!([])), "MODULE_UNAVAILABLE");
        assert_contains(&message, cause);
        assert_contains(&message, "tool.wasm");
        assert_eq!(host.request("health", json!({}))["result"]["status"], "error");
        project.replace("tool.wasm", &good);
        host.health_where(|health| health["status"] == "ready");
        assert_eq!(host.steps(json!([["count"]])), json!([1]));
    }
}

fn two_memories_and_a_table_share_one_limit(flavour: Flavour) {
    // 6 MiB, 6 MiB and 4 MB: any two fit in 14 MiB.
    let body = r#"(memory 1) (memory 1) (table 1 funcref)
        (func (export "_start") (export "run")
          (if (i32.lt_s (memory.grow 0 (i32.const 96)) (i32.const 0)) (then unreachable))
          (if (i32.lt_s (memory.grow 1 (i32.const 96)) (i32.const 0)) (then unreachable))
          (if (i32.lt_s (table.grow (ref.null func) (i32.const 500000)) (i32.const 0)) (then unreachable)))
        (func (export "run-ok") (result i32) (call 0) (i32.const 0))"#;
    let text = match flavour {
        Flavour::Preview1 => format!("(module {body})"),
        Flavour::Preview2 => format!(
            r#"(component (core module $m {body}) (core instance $i (instantiate $m))
                 (func $run (result (result)) (canon lift (core func $i "run-ok")))
                 (instance $cli (export "run" (func $run))) (export "wasi:cli/run@0.2.0" (instance $cli)))"#
        ),
    };
    let project = Project::with_module(&wasm(&text), "memory = '14MiB'");
    failure(&project.host().try_steps(json!([])), "GUEST_MEMORY_LIMIT");
    project.configure("memory = '17MiB'");
    assert_contains(&failure(&project.host().try_steps(json!([])), "GUEST_EXITED"), "status 0");
}

#[test]
fn wild_pointers_in_stdio_calls_are_the_guests_own_trouble() {
    // Exits with the sum of the error numbers: EFAULT is 21.
    let text = r#"(module
        (import "wasi_snapshot_preview1" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
        (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
        (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
        (memory (export "memory") 1) (data (i32.const 0) "\ff\ff\ff\ff\ff\ff\ff\ff")
        (func (export "_start") (call $exit (i32.add (i32.add (i32.add (i32.add
          (call $read (i32.const 0) (i32.const 0) (i32.const 1) (i32.const 8))
          (call $read (i32.const 0) (i32.const -1) (i32.const -1) (i32.const 8)))
          (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8)))
          (call $write (i32.const 2) (i32.const 16) (i32.const 1) (i32.const 65534)))
          (i32.const 100)))))"#;
    let project = Project::with_module(&wasm(text), "");
    assert_contains(&failure(&project.host().try_steps(json!([])), "GUEST_EXITED"), "status 184");
}
