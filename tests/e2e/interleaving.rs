//! Under any interleaving of calls, crashes and deadlines, each request gets exactly one response.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::{Flavour, Project, Random, in_both_flavours, in_millis};

const ACTIONS: usize = 150;

in_both_flavours!(each_request_gets_exactly_one_response);

fn each_request_gets_exactly_one_response(flavour: Flavour) {
    let modes = ["serial", "pool", "fresh", "shared"].into_iter().cycle();
    for (seed, mode) in (0..8).zip(modes) {
        run(flavour, mode, seed);
    }
}

fn misdeed(random: &mut Random) -> Value {
    match random.below(16) {
        0 => json!(["panic", "boom"]),
        1 => json!(["exit", random.below(2)]),
        2 => json!(["spin"]),
        3 => json!(["sleep", random.below(80)]),
        4 => json!(["burn", random.below(20)]),
        5 => json!(["no_answer"]),
        6 => json!(["print", "noise\n{\"id\":0,\"result\":0}\n"]),
        7 => json!(["progress", {}]),
        8..=11 => json!(["call", "storage/get", {}]),
        _ => json!(["count"]),
    }
}

fn run(flavour: Flavour, mode: &str, seed: u8) {
    let project = Project::with_puppet(flavour, &format!("mode = '{mode}'\ninstances = 3"));
    let mut host = project.host();
    host.steps(json!([]));
    let mut random = Random::new(seed);
    let (mut awaited, mut reverse_calls) = (BTreeMap::new(), Vec::new());
    let mut actions = 0..ACTIONS;
    while !actions.is_empty() || !awaited.is_empty() {
        match actions.next().map(|token| (token, random.below(10))) {
            Some((token, 0..=3)) => {
                let steps = json!([
                    ["value", token],
                    ["append", "/home/runs", format!("{token} "), 1],
                    misdeed(&mut random),
                    misdeed(&mut random)
                ]);
                awaited.insert(host.begin_steps(steps, in_millis(20 + random.below(150))), token);
            }
            Some((_, 4..=5)) if !reverse_calls.is_empty() => {
                let call = reverse_calls.swap_remove(random.below(reverse_calls.len() as u64) as usize);
                host.reply(&call, json!({}));
            }
            _ if awaited.is_empty() => {}
            action => {
                // Half of the runs end their input with calls still under way.
                if action.is_none() && seed >= 4 {
                    host.close_stdin();
                }
                let frame = host.next_frame();
                if frame.get("method").is_some() {
                    reverse_calls.extend(frame.get("id").map(|_| frame.clone()));
                    continue;
                }
                let token = awaited
                    .remove(&frame["id"].as_u64().unwrap())
                    .unwrap_or_else(|| panic!("seed {seed}: a second {frame}"));
                assert!(
                    frame["result"]["data"]["out"][0] == token || frame["error"]["data"]["errorCode"].is_string(),
                    "seed {seed}: {frame}"
                );
            }
        }
    }
    host.finish();
    let runs = std::fs::read_to_string(project.home("tool").join("runs")).unwrap();
    let runs: Vec<_> = runs.split_whitespace().collect();
    assert_eq!(runs.len(), std::collections::BTreeSet::from_iter(&runs).len(), "seed {seed}: a call ran twice");
}
