//! Memory that the host holds for a guest, outside the guest's own.

use std::fs;
use std::net::TcpListener;

use serde_json::{Value, json};

use crate::support::{Flavour, Project, assert_contains, failure, in_both_flavours};

const MIB: u64 = 1 << 20;
const SETTINGS: &str = "memory = '32MiB'\nmounts = [{ host = 'data', guest = '/data', write = true }]";
/// In MiB. Each of these steps would otherwise cost the host well over a hundred.
const ALLOWED_GROWTH: u64 = 80;

in_both_flavours!(open_listings_hold_a_part_of_their_folder);

fn project(flavour: Flavour) -> Project {
    let project = Project::with_puppet(flavour, SETTINGS);
    fs::create_dir(project.path("data")).unwrap();
    project
}

/// Gives the response to one step, given that the host's memory never rose far during it.
#[track_caller]
fn bounded(project: &Project, step: Value) -> Value {
    let mut host = project.host();
    host.steps(json!([]));
    fs::write(format!("/proc/{}/clear_refs", host.id()), "5").unwrap();
    let before = host.peak_memory();
    let response = host.try_steps(json!([step]));
    assert!(host.peak_memory() < before + ALLOWED_GROWTH, "{step}: from {before} to {} MiB", host.peak_memory());
    assert_eq!(host.steps(json!([["value", 1]])), json!([1]));
    response
}

#[test]
fn each_part_of_a_request_is_bounded() {
    let project = project(Flavour::Preview2);
    for (part, bytes, taken) in [
        ("method", 256, 400),
        ("method", MIB, 0),
        ("scheme", MIB, 0),
        ("authority", 4096, 400),
        ("authority", MIB, 0),
        ("path", 60_000, 400),
        ("path", MIB, 0),
        ("headers", 60_000, 400),
        ("trailers", 60_000, 400),
        ("body", 32 << 10, 400),
        ("body", 2 * MIB, 8),
    ] {
        let response = bounded(&project, json!(["leak_requests", part, bytes, 400]));
        assert_eq!(response["result"]["data"]["out"], json!([taken]), "{part} of {bytes}: {response}");
    }
    for part in ["headers", "trailers"] {
        failure(&bounded(&project, json!(["leak_requests", part, 140_000, 400])), "GUEST_TRAP");
    }
}

#[test]
fn waiting_requests_share_a_budget() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let authority = silent.local_addr().unwrap().to_string();
    let project = Project::with_puppet(Flavour::Preview2, &format!("http = ['http://{authority}']"));
    let mut host = project.host();
    let output = host.steps(json!([["send_requests", authority, 60_000, 200]]))[0].take();
    assert!(output[0].as_u64().unwrap() >= 8 * MIB / 60_100, "{output}");
    assert_contains(output[1].as_str().unwrap(), "HttpRequestDenied");
    host.await_log("too many large HTTP requests");
}

#[test]
fn a_call_moves_no_more_than_the_guest_could_hold() {
    let project = project(Flavour::Preview2);
    for (step, cause) in [
        (json!(["leak_writes", "/data/a", 8 * MIB, 400]), "more than `check-write` allowed"),
        (json!(["alias_fields", MIB, 120]), "too much data"),
        (json!(["random", 60 * MIB]), "exceeds limit"),
    ] {
        assert_contains(&failure(&bounded(&project, step), "GUEST_TRAP"), cause);
    }
    assert_eq!(bounded(&project, json!(["random", 1000]))["result"]["data"]["out"], json!([1000]));
}

fn open_listings_hold_a_part_of_their_folder(flavour: Flavour) {
    let project = project(flavour);
    for index in 0..4000 {
        project.write(&format!("data/{index:0>240}"), "");
    }
    assert_eq!(bounded(&project, json!(["list_and_leak", "/data", 200]))["result"]["data"]["out"], json!([null]));
}
