//! The compiled code that `pack` puts beside the host, and when a host loads it.

mod loading;
mod packing;
mod reach;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use memchr::memmem;
use serde_json::json;

use super::fixtures::{PLATFORMS, header_of_executable, own_platform, packable, put_host};
use crate::compiling::modules::large;
use crate::support::{
    BINARY, Finished, Flavour, Host, Project, assert_contains, code_in, manifest, puppet_version, sealed,
};

const FOUND: &str = "beside the host";
const COMPILER: &str = "started a compiler";

/// What tells `pack` that a host is of its own release. The binary itself would take seconds to compress.
static MARK: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let binary = fs::read(BINARY).unwrap();
    let start = memmem::find(&binary, concat!("executa-wasm ", env!("CARGO_PKG_VERSION"), " loads code ").as_bytes());
    binary[start.unwrap()..].split_inclusive(|byte| *byte == 0).next().unwrap().into()
});

/// The puppet, large enough to be compiled ahead. Its code differs by `version`.
fn module(flavour: Flavour, version: &str) -> Vec<u8> {
    sealed(large(puppet_version(flavour, version)), &manifest("1.0.0", &["do"]))
}

/// With hosts of this release in `../hosts`.
fn project_with(wasm: &[u8], settings: &str) -> Project {
    let project = packable(settings);
    project.write("tool.wasm", wasm);
    for platform in PLATFORMS {
        put_host(&project, platform, &[header_of_executable(platform), MARK.clone()].concat());
    }
    project
}

/// A project's archive for this machine, unpacked, with the real binary as its host.
struct Installed {
    project: Project,
    root: PathBuf,
}

impl Installed {
    fn puppet(settings: &str) -> Self {
        Self::from(project_with(&module(Flavour::Preview1, "1.0.0"), settings))
    }

    fn from(project: Project) -> Self {
        let archive = project.run(&["pack", "--hosts", "../hosts", "--platform", &own_platform()]).ok();
        let root = project.outside("installed");
        fs::create_dir(&root).unwrap();
        let script = r#"tar -xzf "$1" && rm bin/notes && { ln "$2" bin/notes || cp "$2" bin/notes; }"#;
        Finished::of(Command::new("sh").args(["-c", script, "sh", archive.trim(), BINARY]).current_dir(&root)).ok();
        Self { project, root }
    }

    fn entrypoint(&self) -> PathBuf {
        self.root.join("bin/notes")
    }

    /// Its only file of code.
    fn code(&self) -> PathBuf {
        let [file] = code_in(&self.root.join("bin")).try_into().unwrap();
        file
    }

    fn cache(&self) -> PathBuf {
        self.project.outside("cache")
    }

    /// Any program, with an empty cache and the log that tells where code came from.
    fn cold(&self, program: impl AsRef<Path>) -> Command {
        _ = fs::remove_dir_all(self.cache());
        let mut command = self.project.program(program.as_ref());
        command.env("EXECUTA_WASM_CACHE_DIR", self.cache()).env("EXECUTA_WASM_LOG", "debug");
        command
    }

    fn command(&self) -> Command {
        self.cold(self.entrypoint())
    }
}

/// Runs one call of the puppet, and gives the log.
#[track_caller]
fn serve(command: &mut Command, version: &str) -> String {
    let mut host = Host::start(command);
    assert_eq!(host.steps(json!([["version"]])), json!([version]));
    host.finish()
}

#[track_caller]
fn assert_shipped(log: &str) {
    assert!(log.contains(FOUND) && !log.contains(COMPILER), "{log}");
}

#[track_caller]
fn assert_compiled(log: &str) {
    assert_contains(log, COMPILER);
    assert!(!log.contains(FOUND), "{log}");
}
