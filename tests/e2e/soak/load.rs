//! The soak's invokes, and the answer that each must get.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::scene::{Kind, LISTED_FILES, MODULES, Scene};
use crate::network::{Door, request};
use crate::support::{Flavour, Host, Random, failure, in_millis, outputs};

/// A guest that never unwinds blocks its instance for 2 s, so this is rare, though the short form has one.
const INVOKES_PER_SPIN: u64 = 20_000;
const FIRST_SPIN: u64 = 3000;
pub const TOKEN_START: &str = "rotating-";

pub enum Expected {
    Data(Value),
    Outputs(Value),
    /// This member of the first step's output.
    Member(&'static str, String),
    /// The first step's own error.
    Complaint,
    Failure(&'static str),
}

pub fn begin(scene: &mut Scene, random: &mut Random, token: u64) -> (u64, Expected) {
    let (module, name) = (&MODULES[random.below(MODULES.len() as u64) as usize], token.to_string());
    let steps = |steps| ("do", json!({ "steps": steps }));
    let mut context = json!({});
    let ((tool, arguments), expected) = match random.below(2000) {
        _ if token % INVOKES_PER_SPIN == FIRST_SPIN => {
            context = in_millis(500);
            (steps(json!([["spin"]])), Expected::Failure("GUEST_TIMEOUT"))
        }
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
        100..=499 => {
            (steps(json!([["call", "storage/get", { "key": name }]])), Expected::Member("result", name.clone()))
        }
        500..=559 if matches!(module.kind, Kind::Puppet(_)) => {
            (steps(json!([["panic", name]])), Expected::Failure("GUEST_TRAP"))
        }
        560..=569 => (steps(json!([["exit", 0]])), Expected::Failure("GUEST_EXITED")),
        570..=579 => (steps(json!([["append", "/tmp/large", "x", 2 << 20]])), Expected::Failure("GUEST_DISK_LIMIT")),
        580..=619 => (steps(json!([["read_file", "/data/pipe"]])), Expected::Complaint),
        620..=639 => (steps(json!([["list_count", "/data"]])), Expected::Outputs(json!([LISTED_FILES]))),
        640..=659 if module.kind == Kind::Puppet(Flavour::Preview2) => {
            // Until its handles run out.
            (steps(json!([["leak_requests", "path", 10_000, 1000]])), Expected::Failure("GUEST_TRAP"))
        }
        660..=699 => {
            let door = if module.kind == Kind::Puppet(Flavour::Preview1) { Door::Stream } else { Door::Wasi };
            let step = door.step(request("GET", &format!("{}/{name}", scene.server.origin())));
            (steps(json!([step])), Expected::Member("body", format!("GET /{name} ")))
        }
        700..=899 => {
            let secret = format!("{TOKEN_START}{}", format!("{name}.").repeat(1200 / (name.len() + 1)));
            context["credentials"] = json!({ "TOKEN": secret });
            (steps(json!([["log", ["value", secret]]])), Expected::Outputs(json!([null])))
        }
        _ => (("echo", json!({ "token": token })), Expected::Data(json!({ "token": token }))),
    };
    context["invoke_id"] = name.into();
    let params = json!({ "tool": format!("{}_{tool}", module.name), "arguments": arguments, "context": context });
    (scene.host.begin("invoke", params), expected)
}

/// Answers a reverse call, or checks a response.
pub fn serve_frame(host: &mut Host, awaited: &mut BTreeMap<u64, Expected>) {
    let frame = host.next_frame();
    match frame["method"].as_str() {
        Some("storage/get") => host.reply(&frame, frame["params"]["context"]["invoke_id"].clone()),
        Some(_) => {}
        None => match awaited.remove(&frame["id"].as_u64().unwrap()).expect("a second response") {
            Expected::Data(data) => assert!(frame["result"]["data"] == data, "{frame:.300}"),
            Expected::Outputs(expected) => assert_eq!(outputs(&frame), expected),
            Expected::Member(member, expected) => assert_eq!(outputs(&frame)[0][member], expected, "{frame}"),
            Expected::Complaint => assert!(outputs(&frame)[0]["error"].is_string(), "{frame}"),
            Expected::Failure(code) => drop(failure(&frame, code)),
        },
    }
}
