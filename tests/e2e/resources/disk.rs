//! The `disk` limit.

use std::fs;
use std::os::unix::fs::MetadataExt;

use serde_json::{Value, json};

use crate::support::{Flavour, Host, Project, assert_contains, failure, in_both_flavours, outputs};

const KIB: u64 = 1 << 10;
const LIMIT: u64 = 1024 * KIB;

in_both_flavours!(
    the_call_that_crosses_it_fails_and_no_other,
    every_way_of_growing_counts,
    only_the_instance_that_wrote_pays,
    fresh_instances_share_one_home,
    a_guest_that_is_over_it_can_read_and_clean_up,
    churn_under_it_never_fails,
);

fn limited(flavour: Flavour, settings: &str) -> Project {
    let mounts = "mounts = [{ host = 'data', guest = '/data', write = true }]";
    let project = Project::with_puppet(flavour, &format!("disk = '1MiB'\n{mounts}\n{settings}"));
    fs::create_dir(project.path("data")).unwrap();
    project
}

#[track_caller]
fn assert_refused(host: &mut Host, steps: Value) {
    let response = host.try_steps(steps.clone());
    assert!(response.get("error").is_some(), "{steps} gave {response}");
    assert_contains(&failure(&response, "GUEST_DISK_LIMIT"), "1.0 MiB; delete files, or raise `disk`");
}

#[track_caller]
fn assert_done(host: &mut Host, steps: Value) {
    let outputs = host.steps(steps.clone());
    assert!(outputs.as_array().unwrap().iter().all(|output| output.get("error").is_none()), "{steps} gave {outputs}");
}

fn used(project: &Project) -> u64 {
    let entries = walkdir::WalkDir::new(project.home("tool")).min_depth(1).into_iter();
    entries.map(|entry| entry.unwrap().metadata().unwrap().blocks() * 512).sum()
}

fn the_call_that_crosses_it_fails_and_no_other(flavour: Flavour) {
    let project = limited(flavour, "");
    let mut host = project.host();
    let add = json!([["append", "/home/log", "x", 240 * KIB], ["count"]]);
    for call in 1..=4 {
        assert_eq!(host.steps(add.clone()), json!([null, call]));
    }
    for _ in 0..3 {
        assert_refused(&mut host, add.clone());
        assert_eq!(host.steps(json!([["count"]])), json!([1]));
    }
    assert!((960 * KIB..=LIMIT).contains(&project.home("tool").join("log").metadata().unwrap().len()));
}

fn every_way_of_growing_counts(flavour: Flavour) {
    let many = |step| json!([["write_file", "/home/a", ""], ["repeat", 300, [step]]]);
    let mut ways = vec![
        json!([["write_at", "/home/a", 0, 2 * LIMIT]]),
        json!([["write_at", "/tmp/a", 0, 600 * KIB], ["write_at", "/home/a", 0, 600 * KIB]]),
        json!([["repeat", 40, [["pwrite", "/home/$N", 0, 32 * KIB]]]]),
        json!([["set_length", "/home/a", 100 * LIMIT], ["write_at", "/home/a", LIMIT, 2 * LIMIT]]),
        Value::from_iter((0..300).rev().map(|place| json!(["pwrite", "/home/a", place * LIMIT, 1]))),
        many(json!(["create_new", "/home/$N"])),
        many(json!(["write_file", "/home/$N", ""])),
        many(json!(["make_folder", "/home/$N"])),
        many(json!(["symlink", "a", "/home/$N"])),
        many(json!(["hard_link", "/home/a", "/home/$N"])),
        json!([["fill_unlinked", "/home/a"]]),
        json!([["repeat", 4, [["leak_unlinked", "/tmp/a", 300 * KIB]]]]),
        json!([["write_moved", "/tmp/a", "/home/a", 2 * LIMIT]]),
        json!([["write_at", "/data/a", 0, 2 * LIMIT], ["rename", "/data/a", "/home/a"]]),
        json!([["hard_link", "/data/a", "/tmp/a"]]),
        json!([["make_folder", "/data/in"], ["rename", "/data/a", "/data/in/a"], ["rename", "/data/in", "/home/in"]]),
    ];
    if flavour == Flavour::Preview2 {
        ways.extend(["blocking", "zeroes", "splice"].map(|how| json!([["stream", how, "/home/a", 2 * LIMIT]])));
        ways.push(json!([["write_at", "/home/a", 0, 1000 * KIB], ["stream", "unflushed", "/home/a", 64 * KIB]]));
    }
    let project = limited(flavour, "");
    let mut host = project.host();
    for way in ways {
        assert_refused(&mut host, way.clone());
        // The file system's own records may add a little.
        assert!(used(&project) <= LIMIT + 16 * KIB, "{way} left {}", used(&project));
        fs::remove_dir_all(project.home("tool")).and_then(|()| fs::create_dir(project.home("tool"))).unwrap();
    }
}

#[test]
fn each_kind_of_stream_writes_what_it_is_given() {
    let project = limited(Flavour::Preview2, "");
    let steps = ["blocking", "zeroes", "splice"].map(|how| json!(["stream", how, "/home/a", 64 * KIB]));
    assert_done(&mut project.host(), json!(steps));
    assert!(fs::read(project.home("tool").join("a")).unwrap() == [1, 0, 1].map(|byte| [byte; 64 << 10]).concat());
}

fn only_the_instance_that_wrote_pays(flavour: Flavour) {
    let project = limited(flavour, "mode = 'pool'");
    let mut host = project.host();
    let wait = json!(["call", "storage/get", {}]);
    let sibling =
        json!([["count"], ["write_file", "/home/own", "a"], wait, ["write_file", "/home/own", "b"], ["count"]]);
    let sibling = host.begin_steps(sibling, json!({}));
    let siblings_call = host.reverse_call();
    let latecomer = host
        .begin_steps(json!([["write_file", "/tmp/a", "a"], wait, ["write_at", "/home/late", 0, 600 * KIB]]), json!({}));
    let latecomers_call = host.reverse_call();
    assert_done(&mut host, json!([["write_at", "/tmp/big", 0, 600 * KIB], ["rename", "/tmp/big", "/home/big"]]));
    host.reply(&latecomers_call, json!({}));
    failure(&host.response(latecomer), "GUEST_DISK_LIMIT");
    assert_refused(&mut host, json!([["append", "/home/big", "x", LIMIT]]));
    host.reply(&siblings_call, json!({}));
    let outputs = outputs(&host.response(sibling));
    assert_eq!((&outputs[3], &outputs[4]), (&json!(null), &json!(2)));
}

fn fresh_instances_share_one_home(flavour: Flavour) {
    let project = limited(flavour, "mode = 'fresh'");
    let mut host = project.host();
    let add = |name| json!([["write_moved", "/tmp/new", format!("/home/{name}"), 300 * KIB]]);
    (0..3).for_each(|name| assert_done(&mut host, add(name)));
    assert_refused(&mut host, add(3));
    assert_eq!(host.steps(json!([["list_count", "/home"], ["remove", "/home/3"]])), json!([4, null]));
    assert_done(&mut host, json!([["remove", "/home/0"]]));
    assert_done(&mut host, add(4));
}

fn a_guest_that_is_over_it_can_read_and_clean_up(flavour: Flavour) {
    let project = limited(flavour, "");
    project.configure("");
    let fill =
        json!([["write_at", "/home/big", 0, 4 * LIMIT], ["make_folder", "/home/in"], ["write_file", "/home/a", "a"]]);
    assert_done(&mut project.host(), fill);
    project.configure("disk = '1MiB'");
    let mut host = project.host();
    assert_refused(&mut host, json!([["write_file", "/tmp/new", ""]]));
    let harmless = json!([
        ["read_file", "/home/a"],
        ["list", "/home"],
        ["make_folder", "/home/in"],
        ["write_file", "/home/a", "b"],
        ["append", "/home/a", "c", 1],
        ["write_at", "/home/big", 5, LIMIT],
        ["rename", "/home/big", "/home/in/big"],
        ["set_length", "/home/in/big", 2 * LIMIT],
        ["remove", "/home/in/big"],
        ["write_at", "/home/new", 0, 900 * KIB],
    ]);
    assert_done(&mut host, harmless);
}

fn churn_under_it_never_fails(flavour: Flavour) {
    let project = limited(flavour, "mode = 'pool'\ninstances = 4");
    let mut host = project.host();
    let bytes = 900 * KIB;
    for round in [
        json!([["write_at", "/home/a", 0, bytes]]),
        json!([["truncate", "/home/a"], ["append", "/home/a", "x", bytes]]),
        json!([["write_at", "/data/a", 0, bytes], ["rename", "/data/a", "/home/a"]]),
        json!([["hard_link", "/home/a", "/home/b"], ["write_file", "/tmp/c", "c"], ["remove", "/home/b"]]),
        json!([["remove", "/home/a"], ["write_at", "/tmp/a", 0, bytes], ["rename", "/tmp/a", "/home/a"]]),
        json!([["set_length", "/home/a", 50 * LIMIT], ["write_at", "/home/a", 0, bytes]]),
    ] {
        assert_done(&mut host, json!([["repeat", 5, round]]));
    }
    // Each has its own `/tmp`, and none pays for another's.
    let round = json!([["write_at", "/tmp/a", 0, 100 * KIB], ["remove", "/tmp/a"]]);
    let calls = [(); 4].map(|()| host.begin_steps(json!([["repeat", 30, round]]), json!({})));
    calls.into_iter().for_each(|call| assert_eq!(outputs(&host.response(call)), json!([null])));
}
