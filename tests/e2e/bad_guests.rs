//! Whatever a guest does costs only the calls that its instance holds.

use serde_json::{Value, json};

use crate::modes::begin_hasty;
use crate::support::{
    Flavour, Host, Project, assert_contains, failure, in_both_flavours, in_millis, manifest, outputs, puppet, sealed,
};

/// Well above what the host needs, and well below what any of these guests throws at it.
#[cfg(target_os = "linux")]
const MEMORY_BOUND_MIB: u64 = 200;

in_both_flavours!(
    spinners_outnumbering_the_cores_leave_health_answering,
    a_sleeper_is_dropped,
    a_guest_that_never_reads_stdin_times_out,
    a_guest_that_stops_reading_stdin_is_replaced,
    exhausted_memory_names_the_limit,
    a_guest_may_survive_a_refused_allocation,
    a_stack_overflow_is_a_trap,
    a_panic_comes_with_its_text,
    a_thread_is_explained,
    an_exit_gives_the_status_and_the_requests_size,
    a_call_that_was_read_never_runs_again,
    banners_and_invalid_utf8_go_to_the_log,
    a_broken_answer_fails_its_call_at_once,
    stdout_with_no_newline_is_cut_off,
    floods_of_lines_are_rate_limited,
    a_second_or_unknown_answer_is_dropped,
    reverse_calls_with_no_reading_of_replies_end_the_guest,
    burning_cpu_with_no_call_ends_the_guest,
    a_guest_that_exits_while_idle_is_started_again,
    a_guest_that_dies_at_start_is_backed_off,
    a_guest_that_exits_after_its_handshake_is_not_restarted_in_a_loop,
    padding_and_huge_messages_do_not_stay_in_the_host,
);

/// A host whose guest is compiled and running, so that deadlines measure the guest alone.
fn warm(project: &Project) -> Host {
    let mut host = project.host();
    assert_eq!(host.steps(json!([["count"]])), json!([1]));
    host
}

/// Checks that the next call works and that the host stayed small, and gives its log.
#[track_caller]
fn recovers(mut host: Host) -> String {
    assert_eq!(host.steps(json!([["value", "fine"]])), json!(["fine"]));
    #[cfg(target_os = "linux")]
    assert!(host.peak_memory() < MEMORY_BOUND_MIB, "{} MiB", host.peak_memory());
    host.finish()
}

#[track_caller]
fn fails(flavour: Flavour, settings: &str, steps: Value, error_code: &str) -> String {
    let project = Project::with_puppet(flavour, settings);
    let mut host = warm(&project);
    let message = failure(&host.try_steps(steps), error_code);
    assert_contains(&message, "module \"tool\"");
    recovers(host);
    message
}

fn spinners_outnumbering_the_cores_leave_health_answering(flavour: Flavour) {
    let count = std::thread::available_parallelism().unwrap().get() + 2;
    let project = Project::with_puppet(flavour, &format!("mode = 'pool'\ninstances = {}", count + 1));
    let mut host = warm(&project);
    let spin = json!([["progress", {}], ["spin"]]);
    let ids: Vec<_> = (0..count).map(|_| host.begin_steps(spin.clone(), json!({}))).collect();
    ids.iter().for_each(|_| drop(host.reverse_call()));
    let health = host.request("health", json!({}));
    assert_eq!(health["result"]["status"], "ready");
    assert_eq!(health["result"]["details"]["modules"]["tool"]["running"], count);
    let late = host.begin_steps(json!([["spin"]]), in_millis(300));
    assert_contains(&failure(&host.response(late), "GUEST_TIMEOUT"), "before Anna's deadline");
    assert_eq!(host.steps(json!([["value", 1]])), json!([1]));
}

fn a_sleeper_is_dropped(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "");
    let mut host = warm(&project);
    let id = begin_hasty(&mut host, json!([["sleep", 3_600_000]]));
    failure(&host.response(id), "GUEST_TIMEOUT");
    host.await_log("did not unwind");
    assert_eq!(host.steps(json!([["count"]])), json!([1]));
    recovers(host);
}

fn a_guest_that_never_reads_stdin_times_out(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "timeout = 1\nargs = ['[[\"sleep\", 3600000]]']");
    let mut host = project.host();
    assert_contains(&failure(&host.try_steps(json!([])), "GUEST_TIMEOUT"), "`initialize`");
    host.finish();
}

fn a_guest_that_stops_reading_stdin_is_replaced(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "");
    let mut host = warm(&project);
    host.steps(json!([["answer"], ["sleep", 3_600_000]]));
    let id = begin_hasty(&mut host, json!([["value", "x".repeat(1 << 20)]]));
    assert_contains(&failure(&host.response(id), "GUEST_TIMEOUT"), "never read the request");
    recovers(host);
}

fn exhausted_memory_names_the_limit(flavour: Flavour) {
    let message =
        fails(flavour, "memory = '32MiB'", json!([["forever", [["allocate", 1 << 20]]]]), "GUEST_MEMORY_LIMIT");
    assert_contains(&message, "32.0 MiB; raise `memory` under [modules.tool]");
}

fn a_guest_may_survive_a_refused_allocation(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "memory = '32MiB'");
    let mut host = warm(&project);
    assert_eq!(host.steps(json!([["try_allocate", 64 << 20], ["try_allocate", 8 << 20]])), json!([false, true]));
    failure(&host.try_steps(json!([["panic", "unrelated"]])), "GUEST_TRAP");
}

fn a_stack_overflow_is_a_trap(flavour: Flavour) {
    assert_contains(&fails(flavour, "", json!([["recurse"]]), "GUEST_TRAP"), "stack overflow");
}

fn a_panic_comes_with_its_text(flavour: Flavour) {
    let steps = json!([["eprint_many", "chatter\n", 50], ["panic", "the fridge is empty"]]);
    assert_contains(&fails(flavour, "", steps, "GUEST_TRAP"), "the fridge is empty");
}

fn a_thread_is_explained(flavour: Flavour) {
    assert_contains(&fails(flavour, "", json!([["thread"]]), "GUEST_TRAP"), "the sandbox has no threads");
}

fn an_exit_gives_the_status_and_the_requests_size(flavour: Flavour) {
    assert_contains(
        &fails(flavour, "", json!([["exit", 0]]), "GUEST_EXITED"),
        "status 0 before answering a request of 100 bytes",
    );
    // Rust's preview 2 library reports only success or failure.
    let status = if flavour == Flavour::Preview1 { "status 3" } else { "status 1" };
    assert_contains(&fails(flavour, "", json!([["exit", 3]]), "GUEST_EXITED"), status);
}

fn a_call_that_was_read_never_runs_again(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "");
    let mut host = project.host();
    let crash = host.begin_steps(json!([["append", "/home/runs", "x", 1], ["exit", 0]]), json!({}));
    let next = host.begin_steps(json!([["read_file", "/home/runs"]]), json!({}));
    failure(&host.response(crash), "GUEST_EXITED");
    assert_eq!(outputs(&host.response(next)), json!(["x"]));
}

fn banners_and_invalid_utf8_go_to_the_log(flavour: Flavour) {
    let project = Project::with_puppet(flavour, r#"args = ['[["print", "Welcome!\n"]]']"#);
    let mut host = warm(&project);
    let noise = json!([["bytes", [255, 254, 10]], ["print", "{\"level\":1}\n[1]\n\n"], ["eprint", "\u{1b}[2Jred\r\n"]]);
    host.steps(noise);
    let log = recovers(host);
    for line in [
        "[tool] stdout: Welcome!\n",
        "[tool] stdout: \u{fffd}\u{fffd}\n",
        "stdout: {\"level\":1}\n",
        "[tool]  [2Jred\n",
    ] {
        assert_contains(&log, line);
    }
}

fn a_broken_answer_fails_its_call_at_once(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "");
    let mut host = warm(&project);
    let deep = format!("{{\"id\":$ID,\"result\":{}{}}}\n", "[".repeat(600), "]".repeat(600));
    for (steps, cause) in [
        (json!([["print", "{\"id\":$ID,\"result\":\""], ["bytes", [255, 34, 125, 10]]]), "not valid JSON in UTF-8"),
        (json!([["print", "{\"id\":$ID}\n"]]), "neither `result` nor `error`"),
        (json!([["print", "{\"id\":$ID,\"error\":\"oops\"}\n"]]), "integer `code`"),
        (json!([["print", "{\"id\":$ID,\"result\":1,\"error\":{\"code\":1,\"message\":\"\"}}\n"]]), "both"),
        (json!([["print", deep]]), "nested"),
        (json!([["print", "{\"id\":null,\"error\":{\"code\":-32700,\"message\":\"too deep\"}}\n"]]), "too deep"),
    ] {
        assert_contains(&failure(&host.try_steps(steps), "GUEST_PROTOCOL"), cause);
    }
    let relaxed = host.try_steps(json!([["print", "{\"id\":$ID.0,\"result\":7,\"error\":null}\n"]]));
    assert_eq!((&relaxed["result"], relaxed.get("error")), (&json!(7), None));
    assert_eq!(host.steps(json!([["count"]])), json!([2]));
}

fn stdout_with_no_newline_is_cut_off(flavour: Flavour) {
    let flood = json!(["forever", [["print_many", "xxxxxxxx", 1 << 16]]]);
    assert_contains(&fails(flavour, "", json!([flood]), "GUEST_PROTOCOL"), "16 MiB to stdout with no newline");
    fails(flavour, "", json!([["print", "{\"id\":$ID,\"result\":\""], flood]), "RESULT_TOO_LARGE");
}

fn floods_of_lines_are_rate_limited(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "");
    let mut host = warm(&project);
    let line = format!("{}\n", "x".repeat(199));
    host.steps(json!([["eprint_many", line, 50_000], ["print_many", line, 50_000], ["eprint_many", "x", 10 << 20]]));
    let log = recovers(host);
    assert_contains(&log, "printing too fast");
    assert!(log.len() < 5 << 20, "{}", log.len());
}

fn a_second_or_unknown_answer_is_dropped(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "");
    let mut host = warm(&project);
    let answers = "{\"id\":999,\"result\":0}\n{\"id\":\"x\",\"result\":0}\n{\"id\":$ID,\"result\":\"first\"}\n";
    assert_eq!(host.try_steps(json!([["print", answers]]))["result"], "first");
    assert_eq!(recovers(host).matches("a response that nobody awaits").count(), 3);
}

fn reverse_calls_with_no_reading_of_replies_end_the_guest(flavour: Flavour) {
    let call = format!("{{\"id\":\"{}\",\"method\":\"web/fetch\"}}\n", "i".repeat(1000));
    let message = fails(flavour, "", json!([["forever", [["print_many", call, 100]]]]), "GUEST_PROTOCOL");
    assert_contains(&message, "without reading the replies");
}

fn burning_cpu_with_no_call_ends_the_guest(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "");
    let mut host = warm(&project);
    // The second is cheap for the guest, and costly for the host.
    for waste in [json!(["spin"]), json!(["forever", [["print_many", "{\n", 10_000]]])] {
        host.steps(json!([["answer"], waste]));
        host.await_log("using the CPU with no call");
        host.try_steps(json!([["panic", "so that the next stop is logged anew"]]));
    }
    recovers(host);
}

fn a_guest_that_exits_while_idle_is_started_again(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "");
    let mut host = project.host();
    // Each next call is handed to an instance that is about to exit without reading it.
    let steps = json!([["answer"], ["sleep", 5], ["exit", 0]]);
    let ids: Vec<_> = (0..10).map(|_| host.begin_steps(steps.clone(), json!({}))).collect();
    ids.into_iter().for_each(|id| drop(outputs(&host.response(id))));
    recovers(host);
}

fn a_guest_that_dies_at_start_is_backed_off(flavour: Flavour) {
    let settings = "mounts = [{ host = 'data', guest = '/data' }]\nargs = ['[[\"require\", \"/data/key\"]]']";
    let project = Project::with_puppet(flavour, settings);
    project.write("data/other", "");
    let mut host = project.host();
    assert_contains(&failure(&host.try_steps(json!([])), "GUEST_TRAP"), "/data/key");
    let mut refusals = (0..20).map(|_| host.try_steps(json!([]))["error"].take());
    let refusal = refusals.find(|error| error["data"]["errorCode"] == "MODULE_UNAVAILABLE").unwrap();
    assert_contains(refusal["message"].as_str().unwrap(), "times in a row, and is tried again shortly");
    assert_eq!(host.request("health", json!({}))["result"]["status"], "error");

    project.write("data/key", "");
    let began = std::time::Instant::now();
    while let Some(error) = host.try_steps(json!([])).get("error") {
        assert!(began.elapsed() < crate::support::PATIENCE, "{error}");
    }
    assert_eq!(host.request("health", json!({}))["result"]["status"], "ready");
}

fn a_guest_that_exits_after_its_handshake_is_not_restarted_in_a_loop(flavour: Flavour) {
    let wasm = sealed(puppet(flavour), &manifest("1.0.0", &["do"]));
    let steps = json!([["read"], ["print", "{\"id\":1,\"result\":{}}\n"], ["exit", 0]]);
    let project = Project::with_module(&wasm, &format!("args = ['{steps}']"));
    let mut host = project.host();
    assert_contains(&failure(&host.try_steps(json!([])), "GUEST_EXITED"), "must serve until its stdin closes");
    assert_eq!(host.module_where("tool", |_| true)["starts"], 1);
}

fn padding_and_huge_messages_do_not_stay_in_the_host(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "");
    let mut host = warm(&project);
    // Each line earns a reply that quotes its id, and the guest reads none of them.
    let padded = [
        json!(["print", format!("{{\"id\":\"{}\",\"method\":1", "i".repeat(17_000))]),
        json!(["print_many", " ".repeat(1024), 4096]),
        json!(["print", "}\n"]),
    ];
    let steps = padded.iter().cycle().take(3 * 60).cloned().chain([json!(["exit", 0])]);
    failure(&host.try_steps(steps.collect()), "GUEST_EXITED");

    let start = "{\"id\":null,\"error\":{\"code\":-32700,\"message\":\"";
    let response =
        host.try_steps(json!([["print", start], ["print_many", "x".repeat(1024), 5000], ["print", "\"}}\n"]]));
    assert!(failure(&response, "GUEST_PROTOCOL").len() < 10_000);
    let url = format!("http://{}.invalid/", "a".repeat(1 << 20));
    assert!(host.steps(json!([["call", "sandbox/http", { "method": "GET", "url": url }]])).to_string().len() < 1000);
    assert!(host.request("health", json!({})).to_string().len() < 10_000);
    recovers(host);
}
