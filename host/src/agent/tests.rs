//! The client against the real host and the puppet of the end-to-end tests. No command holds several invokes or
//! outlives a swap, so those tests cannot show this.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;
use std::{env, fs};

use serde_json::{Value, json};
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

use super::requests::Ticket;
use super::{Client, Invoke, Process, ReverseCall, Role, Silence, Until};
use crate::artifact::replace_file;
use crate::protocol::{Frame, Json, Object};

/// Only turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(180);

/// The folder of the build's profile, in which `cargo test` puts the host.
static BUILT: LazyLock<PathBuf> = LazyLock::new(|| env::current_exe().unwrap().ancestors().nth(2).unwrap().into());

static PUPPET: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let folder = BUILT.with_file_name("tmp").join("guests");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args("build --quiet --locked --release -p test-guests --bin puppet --target wasm32-wasip1".split(' '));
    assert!(cargo.arg("--target-dir").arg(&folder).status().unwrap().success());
    fs::read(folder.join("wasm32-wasip1/release/puppet.wasm")).unwrap()
});

/// Keeps reverse calls, and stops the wait at each notification.
#[derive(Default)]
struct Witness {
    served: Vec<String>,
    strays: usize,
    notified: CancellationToken,
}

impl Role for Witness {
    fn serve(&mut self, call: ReverseCall) -> Vec<Frame> {
        self.served.push(call.params.decode("key").unwrap());
        vec![Frame::result(call.id, "served")]
    }

    fn on_notification(&mut self, _method: &str, _params: &Object) {
        self.notified.cancel();
    }

    fn on_stray(&mut self, _body: &Json) {
        self.strays += 1;
    }
}

struct Host {
    client: Client<Witness>,
    folder: TempDir,
}

impl Host {
    fn start(settings: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("tool.wasm"), &*PUPPET).unwrap();
        let config = format!("[modules.tool]\npath = 'tool.wasm'\n{settings}");
        fs::write(folder.path().join("executa-wasm.toml"), config).unwrap();
        let mut host = Command::new(BUILT.join("executa-wasm").with_extension(env::consts::EXE_EXTENSION));
        host.arg("run").arg(folder.path()).env("EXECUTA_WASM_CACHE_DIR", BUILT.with_file_name("tmp").join("cache"));
        let process = Process::start(host).expect("the host is built: run `cargo test` without `--lib`");
        Self { client: Client::new(process, Witness::default()).unwrap(), folder }
    }

    fn begin(&mut self, steps: Value) -> Ticket {
        let arguments = Object::default().with("steps", steps);
        self.client.send("invoke", Some(Invoke::new("do", arguments, Object::default()).unwrap().params()))
    }

    /// What the puppet's steps gave.
    fn outputs(&mut self, ticket: Ticket) -> Value {
        let mut response: Value = self.client.wait(ticket, &Until::after(PATIENCE)).unwrap().decode().unwrap();
        assert_eq!(response["result"]["success"], true, "{response}");
        response["result"]["data"]["out"].take()
    }

    /// Waits for the progress that the puppet reports on its way, and not for its answer.
    fn await_progress(&mut self, ticket: Ticket) {
        let until = Until::Interrupted(self.client.role.notified.clone());
        assert!(matches!(self.client.wait(ticket, &until), Err(Silence::GaveUp(open)) if open == ticket));
    }

    fn await_module(&mut self, is_done: impl Fn(&Value) -> bool) -> Value {
        let module = |health: &Json| health.decode::<Value>().unwrap()["result"]["details"]["modules"]["tool"].take();
        let health = self.client.watch_health(PATIENCE, &Until::after(PATIENCE), |health| is_done(&module(health)));
        let module = module(&health.unwrap());
        assert!(is_done(&module), "{module}");
        module
    }
}

#[test]
fn several_calls_are_held_and_each_gets_its_own_answer() {
    let mut host = Host::start("mode = 'shared'");
    // The guest answers the first only once it has read and answered the other two.
    let first = host.begin(json!([["read"], ["read"], ["answer_read"], ["answer_read"], ["value", "first"]]));
    let others = [host.begin(json!([])), host.begin(json!([]))];
    assert_eq!(host.outputs(others[1]), json!([]));
    assert_eq!(host.outputs(first)[4], "first");
    assert_eq!(host.outputs(others[0]), json!([]));
}

#[test]
fn a_cancelled_call_is_served_no_more_and_its_answer_reaches_nobody() {
    let mut host = Host::start("mode = 'serial'");
    let get = |key| json!(["call", "storage/get", { "key": key }]);
    let cancelled = host.begin(json!([get("before"), ["progress", 1], get("after"), ["count"]]));
    host.await_progress(cancelled);
    host.client.cancel(cancelled);

    let next = host.begin(json!([get("next"), ["count"]]));
    assert_eq!(host.outputs(next)[1], 2, "the guest finished the cancelled call, and lives on");
    assert_eq!(host.client.role.served, ["before", "next"]);
    assert_eq!(host.client.role.strays, 0);
    assert!(host.client.wait(cancelled, &Until::after(Duration::ZERO)).is_err());
}

#[test]
fn a_swap_is_followed_while_a_call_to_the_old_version_is_open() {
    let mut host = Host::start("mode = 'pool'");
    let stuck = host.begin(json!([["progress", 1], ["sleep", 1000 * PATIENCE.as_secs()]]));
    host.await_progress(stuck);
    let old = host.await_module(|module| module["status"] == "ready")["digest"].take();

    let mut wasm = PUPPET.clone();
    let settings = br#"{"manifest":{"version":"2.0.0"}}"#;
    let slot = memchr::memmem::find(&wasm, b"@VARIANT@{}").unwrap() + "@VARIANT@".len();
    wasm[slot..][..settings.len()].copy_from_slice(settings);
    replace_file(&host.folder.path().join("tool.wasm"), &wasm).unwrap();
    host.client.cancel(stuck);

    host.await_module(|module| module["digest"] != old);
    let next = host.begin(json!([["version"]]));
    assert_eq!(host.outputs(next), json!(["2.0.0"]));
}
