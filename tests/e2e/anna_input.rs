//! Whatever Anna sends, each request gets one response and the next line is served.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Flavour, Host, Project, assert_contains, failure, in_both_flavours, outputs};

in_both_flavours!(
    malformed_lines_get_their_json_rpc_error,
    blank_lines_crlf_a_bom_and_a_missing_newline_are_accepted,
    payloads_pass_through_as_raw_json,
    ids_of_every_type_come_back_exactly,
    a_line_over_the_limit_costs_only_its_call,
    an_8_mib_argument_arrives_whole,
    a_thousand_pipelined_invokes_are_answered_in_order,
    a_full_queue_refuses_at_once,
    a_stalled_reader_loses_nothing_and_memory_stays_bounded,
    a_closed_stdout_ends_the_host,
);

fn echo_line(id: &str, arguments: &str) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"invoke","params":{{"tool":"echo","arguments":{arguments}}}}}"#)
}

fn echoed_line(id: &str, data: &str) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{{"success":true,"data":{data}}}}}"#)
}

#[track_caller]
fn still_serves(mut host: Host) {
    assert_eq!(host.invoke("echo", json!({ "a": 1 }))["result"]["data"], json!({ "a": 1 }));
    host.finish();
}

fn malformed_lines_get_their_json_rpc_error(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "");
    let mut host = project.host();
    let deep = echo_line("7", &format!("{}{}", "[".repeat(200_000), "]".repeat(200_000)));
    let unclosed = "[".repeat(200_000);
    for (line, id, code) in [
        (&b"{\"id\":7,\"method\":"[..], Value::Null, -32700),
        (b"hello", Value::Null, -32700),
        (b"{\"id\":7,\"method\":\"health\"} x", Value::Null, -32700),
        (b"{\"id\":7,\"method\":\"\xff\"}", Value::Null, -32700),
        (unclosed.as_bytes(), Value::Null, -32700),
        (b"[{\"id\":7,\"method\":\"health\"}]", Value::Null, -32600),
        (b"42", Value::Null, -32600),
        (b"{}", Value::Null, -32600),
        (b"{\"id\":7}", json!(7), -32600),
        (b"{\"id\":7,\"method\":5}", json!(7), -32600),
        (deep.as_bytes(), json!(7), -32600),
        (b"{\"id\":7,\"method\":\"dance\"}", json!(7), -32601),
        (b"{\"id\":7,\"method\":\"invoke\",\"params\":[]}", json!(7), -32602),
        (b"{\"id\":7,\"method\":\"invoke\",\"params\":{\"context\":1}}", json!(7), -32602),
    ] {
        host.send_bytes([line, b"\n"].concat());
        let response = host.next_frame();
        assert_eq!((&response["id"], &response["error"]["code"]), (&id, &json!(code)), "{response}");
    }
    // Neither a notification nor a reply to nothing is answered.
    host.send(json!({ "method": "invoke", "params": { "tool": "echo", "arguments": {} } }));
    for id in [json!(5), json!("wasm-0-1-3-1"), json!("wasm-99-1-1-1"), json!(null)] {
        host.send(json!({ "id": id, "result": {} }));
    }
    still_serves(host);
}

fn blank_lines_crlf_a_bom_and_a_missing_newline_are_accepted(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "");
    let mut host = project.host();
    host.send_bytes(format!("\u{feff}{}\r\n\r\n \n\n{}", echo_line("1", "{}"), echo_line("2", "{}")));
    host.close_stdin();
    assert_eq!([host.next_line(), host.next_line()], [echoed_line("1", "{}"), echoed_line("2", "{}")]);
    host.await_exit();
}

fn payloads_pass_through_as_raw_json(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "");
    let mut host = project.host();
    let raw = r#"{"z":123456789012345678901234567890, "a":[1.0,1E3,-0,1e999],"a":"\u00e9\ud800\/é"}"#;
    host.send_bytes(echo_line("1", raw) + "\n");
    assert_eq!(host.next_line(), echoed_line("1", raw));

    let error = r#""error":{"message":"no","code":-32201,"data":[2.50]},"trace":1.0"#;
    let id = host.begin_steps(json!([["print", format!("{{\"id\":$ID,{error}}}\n")]]), json!({}));
    assert_eq!(host.next_line(), format!(r#"{{"jsonrpc":"2.0","id":{id},{error}}}"#));

    let params = json!({ "future": [1], "tool": "do", "arguments": { "steps": [["params"]] }, "context": { "invoke_id": "i", "x": 2 } });
    let mut expected = params.clone();
    expected["invoke_id"] = "i".into();
    assert_eq!(outputs(&host.request("invoke", params))[0], expected);
}

fn ids_of_every_type_come_back_exactly(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "");
    let mut host = project.host();
    for id in
        ["0", "-1", "1.50", "9007199254740993", "\"7\"", "\"\\u00e9\"", "\"\"", "null", "true", "[1]", "{\"a\":1}"]
    {
        host.send_bytes(echo_line(id, "{}") + "\n");
        assert_eq!(host.next_line(), echoed_line(id, "{}"));
    }
    assert!(host.steps(json!([["id"]]))[0].as_u64().unwrap() < 100);
    // Two requests under one id are still two requests.
    host.send_bytes(format!("{}\n{}\n", echo_line("1", "1"), echo_line("1", "2")));
    assert_eq!([host.next_line(), host.next_line()], [echoed_line("1", "1"), echoed_line("1", "2")]);
}

fn a_line_over_the_limit_costs_only_its_call(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "");
    let mut host = project.host();
    host.send_bytes(echo_line("77", &format!("\"{}\"", "x".repeat(100 << 20))) + "\n");
    let error = host.response(77)["error"].take();
    assert_eq!(error["code"], -32600);
    assert_contains(error["message"].as_str().unwrap(), "longer than 16 MiB");

    let id = host.begin_steps(json!([["call", "storage/get", {}]]), json!({}));
    let call = host.reverse_call();
    host.send_bytes(format!("{{\"id\":{},\"result\":\"{}\"}}\n", call["id"], "x".repeat(17 << 20)));
    assert_eq!(outputs(&host.response(id))[0]["error"]["code"], -32600);
    #[cfg(target_os = "linux")]
    assert!(host.peak_memory() < 150, "{}", host.peak_memory());
    still_serves(host);
}

fn an_8_mib_argument_arrives_whole(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "");
    let mut host = project.host();
    let text = "0123456789abcdef".repeat(1 << 19);
    host.steps(json!([["write_file", "/home/big", text]]));
    assert!(std::fs::read_to_string(project.home("tool").join("big")).unwrap() == text);
}

fn a_thousand_pipelined_invokes_are_answered_in_order(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "");
    let mut host = project.host();
    let ids: Vec<_> = (0..1000).map(|_| host.begin_steps(json!([["count"]]), json!({}))).collect();
    host.close_stdin();
    for id in ids {
        let response = host.next_frame();
        assert_eq!((&response["id"], outputs(&response)), (&json!(id), json!([id])));
    }
    host.await_exit();
}

fn a_full_queue_refuses_at_once(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "");
    let mut host = project.host();
    let blocker = host.begin_steps(json!([["call", "storage/get", {}]]), json!({}));
    let call = host.reverse_call();
    let padding = "x".repeat(15 << 20);
    for id in 11..=15 {
        host.send_bytes(echo_line(&id.to_string(), &format!("{{}},\"padding\":\"{padding}\"")) + "\n");
    }
    assert_contains(&failure(&host.response(15), "HOST_BUSY"), "64 MiB");
    host.reply(&call, json!({}));
    for id in [blocker, 11, 12, 13, 14] {
        assert_eq!(host.response(id)["result"]["success"], true);
    }
    still_serves(host);
}

fn a_stalled_reader_loses_nothing_and_memory_stays_bounded(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "");
    let mut command = project.command();
    command.arg("run").env("EXECUTA_WASM_LOG", "debug");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut stdin, stdout) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    // 200 MiB of answers are asked for.
    let body = json!(["print_many", "x".repeat(1024), 1024]);
    let arguments =
        json!({ "steps": [["print", "{\"id\":$ID,\"result\":\""], body, ["print", "\"}\n"], ["no_answer"]] });
    for id in 0..200 {
        writeln!(
            stdin,
            "{}",
            json!({ "id": id, "method": "invoke", "params": { "tool": "do", "arguments": arguments } })
        )
        .unwrap();
    }
    assert!(
        BufReader::new(child.stderr.take().unwrap()).lines().any(|line| line.unwrap().contains("Anna is not reading"))
    );
    // The host goes on reading, or an Anna that is itself stuck writing would never come back.
    (0..100).for_each(|_| writeln!(stdin, "{}", " ".repeat(1 << 20)).unwrap());
    #[cfg(target_os = "linux")]
    assert!(crate::support::peak_memory(child.id()) < 120);
    drop(stdin);
    let sizes: Vec<_> = BufReader::new(stdout).lines().map(|line| line.unwrap().len() >> 20).collect();
    assert_eq!(sizes, [1; 200]);
    assert!(child.wait().unwrap().success());
}

fn a_closed_stdout_ends_the_host(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "");
    let mut command = project.command();
    let mut child =
        command.arg("run").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let mut stdin = child.stdin.take().unwrap();
    // Until the host has gone: another test's child may hold the read end for a moment.
    while writeln!(stdin, "{}", echo_line("1", "{}")).is_ok() {}
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    assert_contains(&String::from_utf8_lossy(&output.stderr), "stdout is closed");
}

#[cfg(target_os = "linux")]
#[test]
fn only_a_large_frame_widens_the_pipes() {
    use std::os::fd::AsRawFd;

    let project = Project::with_puppet(Flavour::Preview1, "");
    let mut child = project.command().arg("run").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut stdin, mut stdout) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
    let pipes = [stdin.as_raw_fd(), stdout.get_ref().as_raw_fd()];
    // SAFETY: the command takes and gives only numbers.
    let sizes = || pipes.map(|fd| unsafe { libc::fcntl(fd, libc::F_GETPIPE_SZ) });
    let mut echo = |bytes: usize| {
        let line = echo_line("1", &json!({ "text": "x".repeat(bytes) }).to_string()) + "\n";
        stdin.write_all(line.as_bytes()).unwrap();
        assert!(stdout.read_line(&mut String::new()).unwrap() > bytes);
    };
    let usual = sizes();
    echo(1000);
    assert_eq!(sizes(), usual);
    echo(1 << 20);
    assert_eq!(sizes(), usual.map(|size| size.max(512 << 10)));
    drop(stdin);
    assert!(child.wait().unwrap().success());
}
