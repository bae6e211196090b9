//! Reverse calls and notifications: their ids, their invoke, and their way back.

use serde_json::{Value, json};

use crate::support::{Flavour, Project, in_both_flavours, outputs};

in_both_flavours!(
    ids_are_mapped_and_the_invoke_is_stamped,
    progress_is_stamped_and_session_frames_follow_their_run,
    with_several_invokes_a_call_can_name_only_its_own,
    a_call_outside_any_invoke_is_refused,
    a_reply_to_an_abandoned_call_cannot_pass_for_the_next_answer,
);

#[test]
fn an_invoke_has_at_most_256_reverse_calls_pending() {
    let project = Project::with_puppet(Flavour::Preview1, "");
    let mut host = project.host();
    let calls: String = (1..=257).map(|id| format!("{}\n", json!({ "id": id, "method": "storage/get" }))).collect();
    let id = host.begin_steps(json!([["print", calls], ["read"]]), json!({}));
    let refusal = outputs(&host.response(id))[1].take();
    assert_eq!((&refusal["id"], &refusal["error"]["code"]), (&json!(257), &json!(-32603)), "{refusal}");
    (0..256).for_each(|_| drop(host.reverse_call()));
    host.finish();
}

fn ids_are_mapped_and_the_invoke_is_stamped(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "");
    let mut host = project.host();
    let params = r#"{"key":1.50,"context":{"invoke_id":"forged","x":1},"_clientTimeoutS":9}"#;
    let call = format!(
        "{{\"id\":9007199254740993,\"method\":\"storage/get\",\"params\":{params},\"__file_transport\":\"/etc/passwd\"}}\n"
    );
    let id = host.begin_steps(json!([["print", call], ["read"]]), json!({ "invoke_id": "real" }));
    let line = host.next_line();
    let call: Value = serde_json::from_str(&line).unwrap();
    assert!(call["id"].is_string());
    assert!(line.ends_with(&format!("\"params\":{}}}", params.replace("forged", "real"))), "{line}");
    let error = json!({ "code": -32022, "message": "no", "data": { "errorCode": "STORAGE_NOT_FOUND" } });
    host.send(json!({ "id": call["id"], "error": error }));
    host.reply(&call, json!("a second reply"));
    assert_eq!(outputs(&host.response(id))[1], json!({ "jsonrpc": "2.0", "id": 9007199254740993_u64, "error": error }));

    // An id that the host made up for the guest means nothing to Anna.
    let id = host.begin_steps(json!([["call", "storage/get", { "context": { "invoke_id": "local" } }]]), json!({}));
    let call = host.reverse_call();
    assert_eq!(call["params"], json!({ "context": {} }));
    host.reply(&call, json!(1));
    assert_eq!(outputs(&host.response(id))[0]["result"], 1);
}

fn progress_is_stamped_and_session_frames_follow_their_run(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "mode = 'pool'\ncapabilities = ['llm.agent.auto']");
    let mut host = project.host();
    let run = |run_id| json!(["call", "agent/session.run", { "run_id": run_id, "stream": true }]);
    let runs = ["a", "b"].map(|name| {
        let id = host.begin_steps(json!([["progress", { "step": 1 }], run(name)]), json!({ "invoke_id": name }));
        let progress = host.reverse_call();
        assert_eq!(
            (progress.get("id"), &progress["params"]),
            (None, &json!({ "data": { "step": 1 }, "context": { "invoke_id": name } }))
        );
        (name, id, host.reverse_call())
    });
    assert_eq!(host.steps(json!([run("a")]))[0]["error"]["code"], -32602);
    let frame = |run_id, seq| json!({ "jsonrpc": "2.0", "method": "agent/session.frame", "params": { "run_id": run_id, "seq": seq } });
    for (run_id, seq) in [("b", 1), ("a", 1), ("nobody's", 1), ("a", 2), ("b", 2)] {
        host.send(frame(run_id, seq));
    }
    for (name, id, call) in runs {
        host.reply(&call, json!({}));
        assert_eq!(outputs(&host.response(id))[1]["notifications"], json!([frame(name, 1), frame(name, 2)]));
    }
    host.send(frame("a", 3));
    host.finish();
}

fn with_several_invokes_a_call_can_name_only_its_own(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "mode = 'shared'");
    let mut host = project.host();
    let call = |params| json!(["call", "storage/get", params]);
    let steps = json!([
        ["read"],
        call(json!({ "context": { "invoke_id": "forged" }, "metadata": { "invoke_id": "one" } })),
        call(json!({ "context": { "invoke_id": "two" } })),
        call(json!({ "metadata": { "executa_invoke_id": "one" } })),
        call(json!({ "metadata": { "invoke_id": "two" } })),
    ]);
    let id = host.begin_steps(steps, json!({ "invoke_id": "one" }));
    host.begin_steps(json!([]), json!({ "invoke_id": "two" }));
    for expected in ["two", "one", "two"] {
        let call = host.reverse_call();
        assert_eq!(call["params"]["context"]["invoke_id"], expected);
        host.reply(&call, json!({}));
    }
    let replies = outputs(&host.response(id));
    assert_eq!(replies[1]["error"]["code"], -32602);
}

fn a_call_outside_any_invoke_is_refused(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "capabilities = ['llm.sample']");
    let mut host = project.host();
    let late = json!(["call", "sampling/createMessage", { "context": { "invoke_id": "over" } }]);
    let id = host.begin_steps(json!([["answer"], ["progress", {}], ["log", late]]), json!({ "invoke_id": "over" }));
    outputs(&host.response(id));
    host.await_log("may make reverse calls only during an invoke");
    host.await_log("\"code\":-32001");
    host.finish();
}

fn a_reply_to_an_abandoned_call_cannot_pass_for_the_next_answer(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "");
    let mut host = project.host();
    // The guest numbers its reverse call as the host would number the next request.
    let next = host.steps(json!([["id"]]))[0].as_u64().unwrap() + 2;
    host.begin_steps(json!([["print", format!("{{\"id\":{next},\"method\":\"storage/set\"}}\n")]]), json!({}));
    assert_eq!(host.steps(json!([["count"]])), json!([1]));
}
