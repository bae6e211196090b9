//! Files on which a thread of the host could wait for good.

use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::os::unix::fs::symlink;
use std::os::unix::net::UnixListener;
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use rustix::fs::{CWD, FileType, Mode, mknodat};
use serde_json::json;

use crate::support::{Flavour, PATIENCE, Project, assert_contains, failure, in_both_flavours, in_millis, puppet};

const MOUNTS: &str = "mounts = [{ host = 'data', guest = '/data', write = true }]";

in_both_flavours!(
    a_fifo_or_a_socket_is_refused_at_once,
    a_hung_file_costs_its_module_a_bounded_number_of_threads,
    a_file_is_ready_to_be_read,
);

fn make_fifo(path: &Path) {
    mknodat(CWD, path, FileType::Fifo, Mode::RWXU, 0).unwrap();
}

/// Whoever else opens the file waits, as on a hung mount, until this is dropped or Linux ends the lease after 45 s.
fn hang(path: &Path) -> File {
    /// Not in the `libc` crate for every target.
    const F_SETSIG: i32 = 10;
    let file = File::open(path).unwrap();
    for (command, argument) in [(F_SETSIG, libc::SIGURG), (libc::F_SETLEASE, libc::F_WRLCK)] {
        // SAFETY: both commands take an integer. The signal that tells of a waiting process is ignored by default.
        assert_eq!(unsafe { libc::fcntl(file.as_raw_fd(), command, argument) }, 0);
    }
    file
}

fn a_fifo_or_a_socket_is_refused_at_once(flavour: Flavour) {
    let project = Project::with_puppet(flavour, MOUNTS);
    project.write("data/plain", "plain");
    make_fifo(&project.path("data/pipe"));
    symlink("pipe", project.path("data/link")).unwrap();
    let _socket = UnixListener::bind(project.path("data/socket")).unwrap();
    let mut host = project.host();
    for path in ["/data/pipe", "/data/link", "/data/socket"] {
        let steps =
            json!([["read_file", path], ["write_file", path, "x"], ["append", path, "x", 1], ["truncate", path]]);
        for output in host.steps(steps).as_array().unwrap() {
            assert_contains(output["error"].as_str().unwrap(), "not permitted");
        }
        let outputs = host.steps(json!([["list", path], ["create_new", path]]));
        assert_contains(outputs[0]["error"].as_str().unwrap(), "Not a directory");
        assert_contains(outputs[1]["error"].as_str().unwrap(), "exists");
    }
    let moved = host.steps(json!([["rename", "/data/pipe", "/tmp/moved"], ["read_file", "/tmp/moved"]]));
    assert_contains(moved[1]["error"].as_str().unwrap(), "not permitted");
    let pointer = json!(["print", "{\"jsonrpc\":\"2.0\",\"id\":$ID,\"__file_transport\":\"/tmp/moved\"}\n"]);
    assert_contains(&failure(&host.try_steps(json!([pointer, ["no_answer"]])), "GUEST_PROTOCOL"), "not a regular file");
    assert_eq!(host.steps(json!([["read_file", "/data/plain"], ["list_count", "/data"]])), json!(["plain", 3]));
    let line = "module \"tool\" may not open \"pipe\", which is a FIFO, a socket or a device";
    assert_eq!(host.finish().matches(line).count(), 1);
}

fn a_hung_file_costs_its_module_a_bounded_number_of_threads(flavour: Flavour) {
    let project = Project::new();
    project.write("a.wasm", puppet(flavour));
    project.write("b.wasm", puppet(flavour));
    let settings = format!("mode = 'pool'\ninstances = 32\n{MOUNTS}");
    project
        .write("executa-wasm.toml", crate::several_modules::config(&[("a", &settings), ("b", "tool_prefix = 'b_'")]));
    let path = project.write("data/hung", "content");
    let mut host = project.host();
    host.health_where(|health| health["status"] == "ready");
    let read = json!([["read_file", "/data/hung"]]);
    for is_last in [false, true] {
        let lease = hang(&path);
        let refusal = (0..20).find_map(|_| {
            let calls = [(); 32].map(|()| host.begin_steps(read.clone(), in_millis(1500)));
            let mut responses = calls.map(|call| host.response(call)).into_iter();
            responses.find(|response| response["error"]["data"]["errorCode"] != "GUEST_TIMEOUT")
        });
        assert_contains(&failure(&refusal.unwrap(), "MODULE_UNAVAILABLE"), "file operations have not returned");
        assert!(host.usage().threads < 160, "{:?}", host.usage());
        let other =
            host.invoke("b_do", json!({ "steps": [["write_file", "/tmp/a", "a"], ["burn", 20], ["list", "/tmp"]] }));
        assert_eq!(other["result"]["data"]["out"][2], json!(["a"]));
        if is_last {
            host.finish();
            return;
        }
        drop(lease);
        // It serves again once its pause after the failed starts is over.
        let began = Instant::now();
        while host.try_steps(read.clone())["result"]["data"]["out"] != json!(["content"]) {
            assert!(began.elapsed() < PATIENCE);
            thread::sleep(Duration::from_millis(20));
        }
    }
}

fn a_file_is_ready_to_be_read(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "");
    let steps = json!([["write_file", "/tmp/a", "a"], ["poll_file", "/tmp/a"]]);
    assert_eq!(project.host().steps(steps)[1], json!([false, true]));
}

#[test]
fn reads_in_the_background_share_a_few_threads() {
    let project = Project::with_puppet(Flavour::Preview2, MOUNTS);
    let text = "0123456789".repeat(40);
    project.write("data/a", &text);
    let threads_of_a_new_host = |_| {
        let mut host = project.host();
        assert_eq!(host.steps(json!([["read_in_background", "/data/a", text.len()]])), json!([text]));
        let names = fs::read_dir(format!("/proc/{}/task", host.id())).unwrap();
        let names = names.filter_map(|task| fs::read_to_string(task.unwrap().path().join("comm")).ok());
        names.filter(|name| name.starts_with("tokio")).count()
    };
    // Tokio adds a thread when one is preempted between two jobs, so a busy machine only ever raises the count.
    let fewest = (0..10).map(threads_of_a_new_host).min().unwrap();
    assert!((1..20).contains(&fewest), "{fewest}");
}

#[test]
fn tmp_folders_that_wait_for_their_removal_hold_no_threads() {
    const FOLDERS: usize = 5000;
    let project = Project::with_puppet(Flavour::Preview1, "mode = 'fresh'");
    let mut host = project.host();
    // The folders after this one wait while it is removed.
    let fill = (0..FOLDERS).map(|number| json!(["make_folder", format!("/tmp/{number}")]));
    assert!(host.steps(fill.collect()) == json!(vec![(); FOLDERS]));
    let threads = (0..100).map(|_| {
        host.steps(json!([["write_file", "/tmp/left", "x"]]));
        host.usage().threads
    });
    let most = threads.max().unwrap();
    assert!(most < 50, "{most}");
    host.finish();
    assert_eq!(project.scratch_entries(), 0);
}
