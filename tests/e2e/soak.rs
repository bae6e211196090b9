//! Mixed load for a long time, and ten times the usual size. `make soak` runs the long form.

mod load;
mod scene;

use std::collections::BTreeMap;
use std::env;

use serde_json::json;

use self::scene::{MODULES, Scene};
use crate::several_modules::config;
use crate::support::{Flavour, Project, Random, manifest, outputs, puppet, sealed};

const SHORT_FORM_INVOKES: u64 = 6000;
const CALLERS: usize = 30;
const INVOKES_PER_SWAP: u64 = 500;

#[test]
fn mixed_load_gets_one_right_answer_each_and_leaks_nothing() {
    let invokes = env::var("SOAK_INVOKES").map_or(SHORT_FORM_INVOKES, |count| count.parse().unwrap());
    let mut scene = Scene::start();
    let (mut random, mut awaited, mut sent, mut samples) = (Random::new(7), BTreeMap::new(), 0, Vec::new());
    for tenth in 1..=10 {
        let until = invokes * tenth / 10;
        scene.offer_a_bad_version(tenth);
        while sent < until || !awaited.is_empty() {
            while sent < until && awaited.len() < CALLERS {
                sent += 1;
                awaited.extend([load::begin(&mut scene, &mut random, sent)]);
                if sent % INVOKES_PER_SWAP == 0 {
                    scene.install(random.below(MODULES.len() as u64) as usize, sent);
                }
            }
            load::serve_frame(&mut scene.host, &mut awaited);
        }
        // Measured at rest, where little but a leak can make a difference.
        scene.come_to_rest(sent);
        samples.push((scene.host.usage(), scene.project.scratch_entries()));
        if tenth % 2 == 1 {
            scene.remove_the_state_folder();
        }
    }
    let Scene { mut host, project, .. } = scene;
    let modules = host.request("health", json!({}))["result"]["details"]["modules"].take();
    let swaps: u64 = MODULES.iter().map(|module| modules[module.name]["swaps"].as_u64().unwrap()).sum();
    println!("{invokes} invokes and {swaps} swaps; usage and temporary files at each tenth:");
    samples.iter().for_each(|sample| println!("{sample:?}"));
    // The slack is what the pools hold, which may be full or empty.
    let ((warm, warm_files), (end, end_files)) = (&samples[2], &samples[9]);
    assert!(end.memory <= warm.memory + 48 && end.descriptors <= warm.descriptors + 64, "{samples:?}");
    assert!(end.mappings <= warm.mappings + 400, "{samples:?}");
    assert!(end.threads <= warm.threads + 32 && *end_files <= warm_files + 32, "{samples:?}");
    let log = host.finish();
    assert!(log.contains("[masked]") && !log.contains(load::TOKEN_START));
    assert_eq!(project.scratch_entries(), 0);
}

#[test]
fn three_hundred_calls_can_be_under_way_in_fifty_modules() {
    let project = Project::new();
    let names: Vec<_> = (0..50).map(|number| format!("m{number}")).collect();
    let wasm = sealed(puppet(Flavour::Preview1), &manifest("1.0.0", &["do"]));
    // Otherwise fifty compiles of the same code would race to fill the cache.
    Project::with_module(&wasm, "").host().steps(json!([]));
    names.iter().for_each(|name| drop(project.write(&format!("{name}.wasm"), &wasm)));
    let settings: Vec<_> =
        names.iter().map(|name| format!("mode = 'pool'\ntool_prefix = '{name}_'\ncapabilities = ['aps.kv']")).collect();
    project.write(
        "executa-wasm.toml",
        config(&Vec::from_iter(names.iter().zip(&settings).map(|(name, settings)| (&**name, &**settings)))),
    );
    let mut host = project.host();
    let arguments = json!({ "steps": [["call", "storage/get", {}], ["args"]] });
    let calls = names.iter().cycle().take(300).enumerate().map(|(number, name)| {
        let params = json!({ "tool": format!("{name}_do"), "arguments": arguments, "context": { "invoke_id": number.to_string() } });
        (host.begin("invoke", params), json!([name]), number.to_string())
    });
    let calls: Vec<_> = calls.collect();
    for call in Vec::from_iter((0..300).map(|_| host.reverse_call())) {
        host.reply(&call, call["params"]["context"]["invoke_id"].clone());
    }
    for (id, module, invoke_id) in calls {
        let out = outputs(&host.response(id));
        assert!(out[0]["result"] == invoke_id && out[1] == module, "{out}");
    }
    assert!(host.peak_memory() < 300, "{}", host.peak_memory());
    host.finish();
}
