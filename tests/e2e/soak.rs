//! Mixed load for a long time, and ten times the usual size. `make soak` runs the long form.

use std::collections::BTreeMap;
use std::env;

use serde_json::{Value, json};

use crate::several_modules::config;
use crate::support::{BINARY, Flavour, Host, Project, Random, failure, in_millis, manifest, outputs, puppet, sealed};

const SHORT_FORM_INVOKES: u64 = 6000;
const CALLERS: usize = 30;
const INVOKES_PER_SWAP: u64 = 500;
/// Most swaps only reseal, so that they find their code in the cache.
const INVOKES_PER_COMPILE: u64 = 50_000;
/// A guest that never unwinds blocks its instance for 2 s, so this is rare, though the short form has one.
const INVOKES_PER_SPIN: u64 = 20_000;
const FIRST_SPIN: u64 = 3000;
const MODULES: [(&str, &str, Flavour); 3] =
    [("a", "serial", Flavour::Preview1), ("b", "pool", Flavour::Preview2), ("c", "fresh", Flavour::Preview1)];

enum Expected {
    Data(Value),
    Outputs(Value),
    Reply(String),
    Failure(&'static str),
}

fn begin(host: &mut Host, random: &mut Random, token: u64) -> (u64, Expected) {
    let (module, name) = (MODULES[random.below(3) as usize].0, token.to_string());
    let steps = |steps| ("do", json!({ "steps": steps }));
    let mut context = json!({});
    let ((tool, arguments), expected) = match random.below(2000) {
        _ if token % INVOKES_PER_SPIN == FIRST_SPIN => {
            context = in_millis(500);
            (steps(json!([["spin"]])), Expected::Failure("GUEST_TIMEOUT"))
        }
        500..=559 => (steps(json!([["panic", name]])), Expected::Failure("GUEST_TRAP")),
        0..=11 => {
            // The guest waits for a reply that never comes, and unwinds at the deadline.
            context = in_millis(50);
            (steps(json!([["call", "storage/set", {}]])), Expected::Failure("GUEST_TIMEOUT"))
        }
        12..=15 => {
            let data = json!({ "text": name.repeat((1 << 20) / name.len()) });
            (("echo", data.clone()), Expected::Data(data))
        }
        16..=99 => (
            steps(json!([["write_file", "/tmp/file", name], ["read_file", "/tmp/file"]])),
            Expected::Outputs(json!([null, name])),
        ),
        100..=499 => (steps(json!([["call", "storage/get", { "key": name }]])), Expected::Reply(name.clone())),
        _ => (("echo", json!({ "token": token })), Expected::Data(json!({ "token": token }))),
    };
    context["invoke_id"] = name.into();
    (
        host.begin("invoke", json!({ "tool": format!("{module}_{tool}"), "arguments": arguments, "context": context })),
        expected,
    )
}

/// Answers a reverse call, or checks a response.
fn serve_frame(host: &mut Host, awaited: &mut BTreeMap<u64, Expected>) {
    let frame = host.next_frame();
    match frame["method"].as_str() {
        Some("storage/get") => host.reply(&frame, frame["params"]["context"]["invoke_id"].clone()),
        Some(_) => {}
        None => match awaited.remove(&frame["id"].as_u64().unwrap()).expect("a second response") {
            Expected::Data(data) => assert!(frame["result"]["data"] == data, "{frame:.300}"),
            Expected::Outputs(expected) => assert_eq!(outputs(&frame), expected),
            Expected::Reply(name) => assert_eq!(outputs(&frame)[0]["result"], name),
            Expected::Failure(code) => drop(failure(&frame, code)),
        },
    }
}

#[test]
fn mixed_load_gets_one_right_answer_each_and_leaks_nothing() {
    let invokes = env::var("SOAK_INVOKES").map_or(SHORT_FORM_INVOKES, |count| count.parse().unwrap());
    let project = Project::new();
    let code = MODULES.map(|(.., flavour)| puppet(flavour));
    let install = |index: usize, patch: u64| {
        // An unnamed custom section makes it other code.
        let stamp = [&[0, 9, 0][..], &(patch / INVOKES_PER_COMPILE).to_le_bytes()].concat();
        let stamp = if patch < INVOKES_PER_COMPILE { Vec::new() } else { stamp };
        let wasm = sealed([code[index].clone(), stamp].concat(), &manifest(&format!("1.0.{patch}"), &["echo", "do"]));
        project.replace(&format!("{}.wasm", MODULES[index].0), wasm);
    };
    (0..3).for_each(|index| install(index, 0));
    let settings =
        MODULES.map(|(name, mode, _)| format!("mode = '{mode}'\ntool_prefix = '{name}_'\ncapabilities = ['aps.kv']"));
    project.write("executa-wasm.toml", config(&[0, 1, 2].map(|index| (MODULES[index].0, settings[index].as_str()))));
    let mut host = Host::start(project.program(env::var("SOAK_HOST").unwrap_or(BINARY.into())).arg("run"));
    host.health_where(|health| health["status"] == "ready");

    let (mut random, mut awaited, mut sent) = (Random::new(7), BTreeMap::new(), 0);
    let (mut patches, mut samples) = ([0; 3], Vec::new());
    for until in (1..=10).map(|tenth| invokes * tenth / 10) {
        while sent < until || !awaited.is_empty() {
            while sent < until && awaited.len() < CALLERS {
                sent += 1;
                awaited.extend([begin(&mut host, &mut random, sent)]);
                if sent % INVOKES_PER_SWAP == 0 {
                    let index = random.below(3) as usize;
                    install(index, sent);
                    patches[index] = sent;
                }
            }
            serve_frame(&mut host, &mut awaited);
        }
        // Measured at rest, where little but a leak can make a difference.
        for ((name, mode, _), patch) in MODULES.into_iter().zip(patches) {
            host.module_where(name, |module| {
                let has_settled = module["old_instances"] == 0 && (mode != "fresh" || module["instances"] == 0);
                has_settled && module["version"] == format!("1.0.{patch}")
            });
        }
        samples.push((host.usage(), project.scratch_entries()));
    }
    let modules = host.request("health", json!({}))["result"]["details"]["modules"].take();
    let swaps: u64 = MODULES.iter().map(|(name, ..)| modules[name]["swaps"].as_u64().unwrap()).sum();
    println!("{invokes} invokes and {swaps} swaps; usage and temporary files at each tenth:");
    samples.iter().for_each(|sample| println!("{sample:?}"));
    // The slack is what a pool of eight holds, which may be full or empty.
    let ((warm, warm_files), (end, end_files)) = (&samples[2], &samples[9]);
    assert!(end.memory <= warm.memory + 48 && end.descriptors <= warm.descriptors + 32, "{samples:?}");
    assert!(end.mappings <= warm.mappings + 400, "{samples:?}");
    assert!(end.threads <= warm.threads + 32 && *end_files <= warm_files + 32, "{samples:?}");
    host.finish();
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
