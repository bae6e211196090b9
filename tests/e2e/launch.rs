//! The ways that the host is started, and what its stdio may be.

use std::env::consts::EXE_EXTENSION;
use std::fs::{self, File};

use serde_json::json;

use crate::support::{BINARY, Finished, Flavour, Host, Project, assert_contains, in_both_flavours, puppet, symlink};

const REQUEST: &str = r#"{"jsonrpc":"2.0","id":1,"method":"invoke","params":{"tool":"echo","arguments":{"a":1}}}"#;
const RESPONSE: &str = r#"{"jsonrpc":"2.0","id":1,"result":{"success":true,"data":{"a":1}}}"#;

in_both_flavours!(a_request_can_be_piped_to_a_bare_module, files_work_as_stdio);
#[cfg(unix)]
in_both_flavours!(a_socket_and_a_terminal_work_as_stdio);

fn a_request_can_be_piped_to_a_bare_module(flavour: Flavour) {
    let project = Project::new();
    project.write("my tööl.wasm", puppet(flavour));
    let script = r#"echo "$1" | "$0" run 'my tööl.wasm'"#;
    assert_eq!(Finished::of(project.program("sh").args(["-c", script, BINARY, REQUEST])).ok(), format!("{RESPONSE}\n"));
}

fn files_work_as_stdio(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "");
    let (input, output) =
        (File::open(project.write("in", REQUEST)).unwrap(), File::create(project.path("out")).unwrap());
    assert!(project.command().arg("run").stdin(input).stdout(output).status().unwrap().success());
    assert_eq!(fs::read_to_string(project.path("out")).unwrap(), format!("{RESPONSE}\n"));
}

#[cfg(unix)]
fn a_socket_and_a_terminal_work_as_stdio(flavour: Flavour) {
    use std::io::{BufRead, BufReader, Write};
    use std::os::fd::OwnedFd;
    use std::os::unix::net::UnixStream;

    use rustix::fs::{Mode, OFlags};
    use rustix::pty::{self, OpenptFlags};

    let project = Project::with_puppet(flavour, "");
    let converse = |mut ours: File, theirs: OwnedFd| {
        let mut child = project
            .command()
            .arg("run")
            .stdin(theirs.try_clone().unwrap())
            .stdout(theirs.try_clone().unwrap())
            .spawn()
            .unwrap();
        writeln!(ours, "{REQUEST}").unwrap();
        assert!(BufReader::new(&ours).lines().any(|line| line.unwrap() == RESPONSE));
        // Ctrl-D ends a terminal's input, and closing ends a socket's.
        if rustix::net::shutdown(&ours, rustix::net::Shutdown::Write).is_err() {
            ours.write_all(b"\x04").unwrap();
        }
        assert!(child.wait().unwrap().success());
        assert!(!rustix::fs::fcntl_getfl(&theirs).unwrap().contains(OFlags::NONBLOCK));
    };
    let (ours, theirs) = UnixStream::pair().unwrap();
    converse(OwnedFd::from(ours).into(), theirs.into());
    let terminal = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    rustix::io::fcntl_setfd(&terminal, rustix::io::FdFlags::CLOEXEC).unwrap();
    pty::grantpt(&terminal).and_then(|()| pty::unlockpt(&terminal)).unwrap();
    let name = pty::ptsname(&terminal, []).unwrap();
    let theirs = rustix::fs::open(name, OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty()).unwrap();
    converse(terminal.into(), theirs);
}

#[test]
fn with_no_arguments_it_serves_the_config_beside_it_above_it_or_in_executa_home() {
    let project = Project::with_puppet(Flavour::Preview1, "");
    // A hard link, since a file that was just written may still be busy.
    let installed = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    fs::create_dir_all(installed.path().join("bin/deeper")).unwrap();
    for name in ["executa-wasm.toml", "tool.wasm"] {
        fs::copy(project.path(name), installed.path().join(name)).unwrap();
    }
    for (place, serves) in [("host", true), ("bin/host", true), ("bin/deeper/host", false)] {
        let launcher = project.outside(&place.replace('/', "-")).with_extension(EXE_EXTENSION);
        let host = installed.path().join(place).with_extension(EXE_EXTENSION);
        fs::hard_link(BINARY, &host).unwrap();
        symlink(host, &launcher).unwrap();
        let mut command = project.program(&launcher);
        if !serves {
            let finished = Finished::of(&mut command);
            assert_eq!(finished.stdout, "");
            assert_contains(&finished.failed(2), "Usage:");
            command.env("EXECUTA_HOME", project.folder());
        }
        assert_eq!(Host::start(&mut command).steps(json!([["count"]])), json!([1]), "{place}");
    }
}

#[test]
fn a_missing_target_is_a_usage_error() {
    let project = Project::new();
    for arguments in [&["run"][..], &["run", "nothing.wasm"], &["describe", "no/such/folder"]] {
        assert_contains(&project.run(arguments).failed(2), "give a .wasm file, a config file, or a folder");
    }
    project.run(&["dance"]).failed(2);
}
