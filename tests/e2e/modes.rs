//! The four modes, and the deadlines of the calls that they hold. The scheduler's own tests have the exact times.

use serde_json::{Value, json};

use crate::support::{Flavour, Host, Project, assert_contains, failure, in_both_flavours, in_millis, outputs};

in_both_flavours!(
    serial_keeps_one_instance_and_queues,
    pool_runs_calls_side_by_side_up_to_its_size,
    fresh_carries_over_only_home,
    a_guest_that_unwinds_at_its_deadline_keeps_its_state,
    a_call_that_expires_in_the_queue_fails_alone,
);

/// Begins a call that stays under way until its reverse call is answered.
fn hold(host: &mut Host) -> (u64, Value) {
    (host.begin_steps(json!([["call", "storage/get", {}], ["count"]]), json!({})), host.reverse_call())
}

/// Begins a call that has 2 s. Unlike Anna's deadline, they cannot have passed before it arrives.
pub fn begin_hasty(host: &mut Host, steps: Value) -> u64 {
    host.begin("invoke", json!({ "tool": "hasty", "arguments": { "steps": steps } }))
}

/// Ends a held call, and gives its instance's count of calls.
fn release(host: &mut Host, (id, call): (u64, Value)) -> Value {
    host.reply(&call, json!({}));
    outputs(&host.response(id))[1].take()
}

fn load(host: &mut Host) -> Value {
    let module = host.module_where("tool", |_| true);
    json!([module["queued"], module["running"], module["instances"]])
}

fn serial_keeps_one_instance_and_queues(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "");
    let mut host = project.host();
    let held = hold(&mut host);
    let waiting = host.begin_steps(json!([["count"]]), json!({}));
    assert_eq!(load(&mut host), json!([1, 1, 1]));
    assert_contains(&host.await_log("a long call is blocking"), "mode = \"pool\"");
    assert_eq!(release(&mut host, held), 1);
    assert_eq!(outputs(&host.response(waiting)), json!([2]));
}

fn pool_runs_calls_side_by_side_up_to_its_size(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "mode = 'pool'\ninstances = 2");
    let mut host = project.host();
    let (first, second) = (hold(&mut host), hold(&mut host));
    let waiting = host.begin_steps(json!([["count"]]), json!({}));
    assert_eq!(load(&mut host), json!([1, 2, 2]));
    assert_eq!(release(&mut host, second), 1);
    assert_eq!(outputs(&host.response(waiting)), json!([2]));
    failure(&host.try_steps(json!([["panic", "only this call"]])), "GUEST_TRAP");
    assert_eq!(release(&mut host, first), 1);
}

fn fresh_carries_over_only_home(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "mode = 'fresh'\ninstances = 2");
    let mut host = project.host();
    let steps = json!([
        ["count"],
        ["list", "/tmp"],
        ["write_file", "/tmp/a", ""],
        ["append", "/home/a", "x", 1],
        ["read_file", "/home/a"]
    ]);
    for home in ["x", "xx", "xxx", "xxxx"] {
        assert_eq!(host.steps(steps.clone()), json!([1, [], null, null, home]));
    }
    let held = [hold(&mut host), hold(&mut host)];
    let waiting = host.begin_steps(json!([["count"]]), json!({}));
    assert_eq!(load(&mut host), json!([1, 2, 2]));
    held.into_iter().for_each(|held| assert_eq!(release(&mut host, held), 1));
    assert_eq!(outputs(&host.response(waiting)), json!([1]));
    host.module_where("tool", |module| module["instances"] == 0);
}

fn a_guest_that_unwinds_at_its_deadline_keeps_its_state(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "");
    let mut host = project.host();
    host.steps(json!([["count"]]));
    let id = begin_hasty(&mut host, json!([["call", "storage/get", {}], ["call", "storage/set", {}], ["count"]]));
    let call = host.reverse_call();
    failure(&host.response(id), "GUEST_TIMEOUT");
    host.reply(&call, json!("too late, and taken for no other reply"));
    assert_eq!(host.relay("storage/get", json!({}), json!("on time")).1["result"], "on time");
    assert_eq!(host.steps(json!([["count"]])), json!([3]));
    host.finish();
}

fn a_call_that_expires_in_the_queue_fails_alone(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "");
    let mut host = project.host();
    let held = hold(&mut host);
    let expiring = begin_hasty(&mut host, json!([["count"]]));
    assert_contains(&failure(&host.response(expiring), "GUEST_TIMEOUT"), "the call never started");
    let late = host.begin_steps(json!([["count"]]), json!({ "deadline_ms": 1 }));
    assert_contains(&failure(&host.response(late), "GUEST_TIMEOUT"), "had passed when the call arrived");
    assert_eq!(release(&mut host, held), 1);
    for deadline in [json!(1e300), json!(-5), json!("soon"), json!(null)] {
        let id = host.begin_steps(json!([]), json!({ "deadline_ms": deadline }));
        outputs(&host.response(id));
    }
}

#[test]
fn an_idle_pool_shrinks_to_one_instance() {
    let project = Project::with_puppet(Flavour::Preview1, "mode = 'pool'");
    let mut host = project.host();
    let held = [(); 4].map(|()| hold(&mut host));
    assert_eq!(load(&mut host), json!([0, 4, 4]));
    held.into_iter().for_each(|held| assert_eq!(release(&mut host, held), 1));
    let module = host.module_where("tool", |module| module["instances"] == 1);
    assert_eq!(module["last_error"], json!(null));
    assert_eq!(host.steps(json!([["count"]])), json!([2]));
}

#[test]
fn the_tools_timeout_limits_silence_and_the_configs_caps_everything() {
    let project = Project::with_puppet(Flavour::Preview1, "mode = 'pool'\ntimeout = '5s'");
    let mut host = project.host();
    let beat = json!([["progress", {}], ["sleep", 100]]);
    let silent = begin_hasty(&mut host, json!([["sleep", 60_000]]));
    let chatty = begin_hasty(&mut host, json!([["forever", beat]]));
    assert_contains(&failure(&host.response(silent), "GUEST_TIMEOUT"), "or report progress within 2s");
    assert_contains(
        &failure(&host.response(chatty), "GUEST_TIMEOUT"),
        "within 5s: raise `timeout` under [modules.tool]",
    );
}

#[test]
fn shared_moves_unread_calls_away_from_a_spinning_instance() {
    let project = Project::with_puppet(Flavour::Preview1, "mode = 'shared'");
    let mut host = project.host();
    host.steps(json!([["count"]]));
    let spinner = begin_hasty(&mut host, json!([["progress", {}], ["spin"]]));
    host.reverse_call();
    assert_eq!(host.steps(json!([["count"]])), json!([1]));
    failure(&host.response(spinner), "GUEST_TIMEOUT");
}

#[test]
fn calls_that_expire_unread_do_not_pile_up_in_a_shared_instance() {
    let project = Project::with_puppet(Flavour::Preview1, "mode = 'shared'");
    let mut host = project.host();
    host.begin_steps(json!([["progress", {}], ["sleep", 3_600_000]]), json!({}));
    host.reverse_call();
    let padding = "x".repeat(8 << 20);
    let mut messages = String::new();
    for id in 100..120 {
        let context = in_millis(600);
        host.send_bytes(format!(
            "{{\"id\":{id},\"method\":\"invoke\",\"params\":{{\"context\":{context},\"pad\":\"{padding}\"}}}}\n"
        ));
        messages += &failure(&host.response(id), "GUEST_TIMEOUT");
    }
    // A call that was refused as late could not have piled up.
    assert!(messages.contains("never read the request"), "{messages}");
    #[cfg(target_os = "linux")]
    assert!(host.peak_memory() < 120, "{}", host.peak_memory());
}
