//! examples/route, under its own config.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Project, assert_contains, build_in_place, in_millis, repository};

#[test]
fn plans_a_trip_with_progress() {
    let (folder, project) = (repository().join("examples/route"), Project::new());
    project.write("route.wasm", build_in_place(&folder, "route.wasm"));
    project.write("executa-wasm.toml", fs::read(folder.join("executa-wasm.toml")).unwrap());
    let mut capitals: Value = serde_json::from_slice(&fs::read(folder.join("capitals.json")).unwrap()).unwrap();
    let mut host = project.host();

    let id =
        host.begin("invoke", json!({ "tool": "plan_route", "arguments": capitals, "context": { "invoke_id": "job" } }));
    let event = host.reverse_call();
    assert_eq!(event["method"], "executa/progress");
    assert_eq!(
        (&event["params"]["data"]["percent"], &event["params"]["context"]["invoke_id"]),
        (&json!(1), &json!("job"))
    );
    // Trying all 5,040 orders gives this trip, which may be travelled either way.
    let plan = host.response(id)["result"]["data"].take();
    let shortest = json!(["Paris", "Lisbon", "Madrid", "Rome", "Vienna", "Warsaw", "Oslo", "Dublin"]);
    let reversed = json!(["Paris", "Dublin", "Oslo", "Warsaw", "Vienna", "Rome", "Madrid", "Lisbon"]);
    assert!([shortest, reversed].contains(&plan["order"]), "{plan}");
    assert_eq!((&plan["kilometres"], &plan["finished"]), (&json!(7748), &json!(true)));

    // These rounds would take hours, so only the deadline can end them.
    capitals["rounds"] = 10_000_000_000u64.into();
    let hurried =
        host.request("invoke", json!({ "tool": "plan_route", "arguments": capitals, "context": in_millis(5200) }));
    assert_eq!(hurried["result"]["data"]["finished"], false, "{hurried}");
    assert_eq!(hurried["result"]["data"]["order"].as_array().unwrap().len(), 8);

    capitals["stops"][3]["lat"].take();
    assert_contains(host.invoke("plan_route", capitals)["error"]["message"].as_str().unwrap(), "`stops[3]`");
}
