//! Keys, signatures, and what `[trust]` keeps from running.

use std::fs;
use std::io::{Seek, Write};
#[cfg(unix)]
use std::os::unix::fs::PermissionsExt;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use serde_json::json;

use crate::support::{
    Finished, Flavour, Host, Project, assert_contains, failure, in_both_flavours, manifest, puppet, puppet_version,
    sealed,
};

const PASSWORD: &str = "EXECUTA_WASM_KEY_PASSWORD";

in_both_flavours!(minisign_verifies_what_sign_writes, only_an_intact_signature_by_a_listed_key_for_this_name_loads);

pub fn keygen(project: &Project, file: &str) -> String {
    project.run(&["keygen", file, "--no-password"]).ok().trim().to_owned()
}

pub fn signed(project: &Project, wasm: Vec<u8>, key: &str, name: &str) -> Vec<u8> {
    project.write("unsigned.wasm", wasm);
    project.run(&["sign", "unsigned.wasm", "--key", key, "--name", name]).ok();
    fs::read(project.path("unsigned.wasm")).unwrap()
}

fn minisign(project: &Project, arguments: &str) -> Finished {
    Finished::of(project.program("sh").args(["-c", &format!("echo 'pass word' | minisign {arguments}")]))
}

#[test]
fn keygen_writes_keys_that_minisign_can_use_and_never_overwrites() {
    let project = Project::new();
    let public = Finished::of(project.command().args(["keygen", "locked.key"]).env(PASSWORD, "pass word")).ok();
    assert!(fs::read_to_string(project.path("locked.key.pub")).unwrap().ends_with(&format!("\n{public}")));
    #[cfg(unix)]
    assert_eq!(project.path("locked.key").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    keygen(&project, "open.key");
    project.write("message", "text");
    for key in ["locked.key", "open.key"] {
        minisign(&project, &format!("-S -s {key} -m message")).ok();
        minisign(&project, &format!("-V -p {key}.pub -m message")).ok();
    }

    let before = fs::read(project.path("open.key")).unwrap();
    project.write("third.key.pub", "precious");
    for taken in ["open.key", "third.key"] {
        assert_contains(&project.run(&["keygen", taken, "--no-password"]).failed(1), "never overwritten");
    }
    assert!(fs::read(project.path("open.key")).unwrap() == before && !project.path("third.key").exists());
    assert_contains(
        &Finished::of(project.command().args(["keygen", "new.key"]).env(PASSWORD, "")).failed(1),
        "--no-password",
    );

    let wasm = sealed(puppet(Flavour::Preview1), &manifest("1.0.0", &["do"]));
    project.write("tool.wasm", &wasm);
    let sign = |key, password| {
        Finished::of(project.command().args(["sign", "tool.wasm", "--key", key]).env(PASSWORD, password))
    };
    assert_contains(&sign("locked.key", "wrong").failed(1), "Wrong password");
    assert_contains(&sign("locked.key.pub", "").failed(1), "is not a secret key");
    assert!(fs::read(project.path("tool.wasm")).unwrap() == wasm);
    sign("locked.key", "pass word").ok();
}

#[cfg(unix)]
#[test]
fn keygen_asks_for_a_password_on_a_terminal() {
    let project = Project::new();
    // Python's pty module gives the command a controlling terminal, and types at each prompt.
    let typist = "import os, pty, sys
pid, terminal = pty.fork()
if pid == 0: os.execv(sys.argv[1], sys.argv[1:])
for answer in ('one', 'two'):
    seen = b''
    while not seen.endswith(b': '): seen += os.read(terminal, 1)
    os.write(terminal, answer.encode() + b'\\n')
while b'written' not in seen: seen += os.read(terminal, 1)
print(seen.decode())";
    let shown =
        Finished::of(project.program("python").args(["-c", typist, crate::support::BINARY, "keygen", "a.key"])).ok();
    assert_contains(&shown, "the two passwords differ");
    assert!(!project.path("a.key").exists());
}

fn minisign_verifies_what_sign_writes(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "");
    keygen(&project, "first.key");
    minisign(&project, "-G -W -s theirs.key -p theirs.pub").ok();
    // The second signature replaces the first, and the first sealed the module.
    for key in ["first.key", "theirs.key"] {
        project.run(&["sign", "tool.wasm", "--key", key]).ok();
    }
    let wasm = fs::read(project.path("tool.wasm")).unwrap();
    wasmparser::Validator::new().validate_all(&wasm).unwrap();
    let name = memchr::memmem::find(&wasm, b"\x14executa.signature.v1").unwrap();
    // Before the name come the section's id and its two-byte size.
    project.write("covered", &wasm[..name - 3]);
    project.write("covered.minisig", &wasm[name + 21..]);
    assert_contains(
        &minisign(&project, "-V -p theirs.pub -m covered").ok(),
        r#"Trusted comment: {"name":"tool","version":"1.0.0"}"#,
    );
    assert_eq!(project.host().steps(json!([["count"]])), json!([1]));
}

fn only_an_intact_signature_by_a_listed_key_for_this_name_loads(flavour: Flavour) {
    let project = Project::new();
    let keys = ["old.key", "new.key", "stranger.key"].map(|file| keygen(&project, file));
    project.configure(&format!("[trust]\nkeys = ['{}', '{}']", keys[0], keys[1]));
    let good = signed(&project, puppet(flavour), "old.key", "tool");
    let rotated = signed(&project, puppet_version(flavour, "2.0.0"), "new.key", "tool");
    let changed = |at: usize| [&good[..at], &[good[at] ^ 1], &good[at + 1..]].concat();
    let refused = [
        (puppet(flavour), "it is not signed"),
        (signed(&project, good.clone(), "stranger.key", "tool"), "which is not under [trust]"),
        (signed(&project, good.clone(), "old.key", "other"), "signed as module \"other\" but loaded as \"tool\""),
        (changed(good.len() / 2), "changed after it was signed"),
        (sealed(puppet(flavour), &manifest("1.0.0", &["do"])), "it is not signed"),
        ([&good[..], b"\0\x02\x01x"].concat(), "changed after it was signed"),
    ];
    // Signing ran this very code, so the shared cache is warm for it.
    for (wasm, reason) in &refused {
        project.write("tool.wasm", wasm);
        let mut host = Host::start(project.command().arg("run").env("EXECUTA_WASM_LOG", "debug"));
        for response in [host.request("describe", json!({})), host.try_steps(json!([]))] {
            assert_contains(&failure(&response, "MODULE_UNAVAILABLE"), reason);
        }
        let log = host.finish();
        assert!(!log.contains("compiled") && !log.contains("cache"), "{log}");
    }
    project.write("tool.wasm", &good);
    let mut host = project.host();
    for (count, (wasm, reason)) in (1..).zip(&refused) {
        assert_eq!(host.steps(json!([["count"]])), json!([count]));
        project.replace("tool.wasm", wasm);
        host.await_log(reason);
    }
    project.replace("tool.wasm", rotated);
    host.await_log("is now version 2.0.0");
}

#[test]
fn a_file_that_is_switched_between_check_and_use_never_runs() {
    let project = Project::new();
    project.configure(&format!("[trust]\nkeys = ['{}']", keygen(&project, "key")));
    let good = signed(&project, puppet_version(Flavour::Preview1, "1.0.0"), "key", "tool");
    // The same length and the same signature, so that only the order of reads could tell them apart.
    let mut evil = good.clone();
    let at = memchr::memmem::find(&good, b"\"version\":\"1.0.0\"}}").unwrap();
    evil[at + 11] = b'6';
    let file = fs::File::create(project.path("tool.wasm")).unwrap();
    let is_done = AtomicBool::new(false);
    let outcomes: Vec<_> = std::thread::scope(|scope| {
        scope.spawn(|| {
            for wasm in [&good, &evil].into_iter().cycle().take_while(|_| !is_done.load(Relaxed)).take(200_000) {
                (&file).rewind().and_then(|()| (&file).write_all(wasm)).unwrap();
                std::thread::sleep(std::time::Duration::from_micros(500));
            }
        });
        let outcomes = (0..30)
            .map(|_| project.host().try_steps(json!([["version"]]))["result"]["data"]["out"][0].clone())
            .collect();
        is_done.store(true, Relaxed);
        outcomes
    });
    assert!(outcomes.contains(&json!("1.0.0")) && !outcomes.contains(&json!("6.0.0")), "{outcomes:?}");
}
