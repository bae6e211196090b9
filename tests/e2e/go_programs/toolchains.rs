//! The overlay on a Go that it does not fit, and modules that are built without it.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::small::{project, told, tool};
use crate::support::{Finished, Flavour, Project, assert_contains, symlink};

const ZONE_SOURCE: &str = "src/time/zoneinfo_wasip1.go";

/// The installed Go, as links, with one file edited.
fn edited_go(project: &Project, name: &str, file: &str, edit: impl Fn(String) -> String) -> PathBuf {
    let installed = Finished::of(project.program("go").args(["env", "GOROOT"])).ok();
    let (mut original, mut copy) = (PathBuf::from(installed.trim()), project.outside(name));
    for step in Path::new(file) {
        fs::create_dir(&copy).unwrap();
        for entry in fs::read_dir(&original).unwrap().flatten().filter(|entry| entry.file_name() != step) {
            symlink(entry.path(), copy.join(entry.file_name())).unwrap();
        }
        (original, copy) = (original.join(step), copy.join(step));
    }
    fs::write(copy, edit(fs::read_to_string(original).unwrap())).unwrap();
    project.outside(name)
}

fn build_with(project: &Project, root: &Path) -> Finished {
    Finished::of(project.command().arg("build").env("GOROOT", root))
}

#[test]
fn a_go_that_the_overlay_does_not_fit_builds_with_a_warning() {
    let project = project(&[("main.go", &tool("time.Local.String()"))]);
    project.write("executa-wasm.toml", "[modules.shop]\npath = 'shop.wasm'\ntimezone = 'Asia/Tokyo'\n");
    let moved = edited_go(&project, "moved", ZONE_SOURCE, |text| text.replace("func init", "func  init"));
    let clashing = edited_go(&project, "clashing", ZONE_SOURCE, |text| text + "\nvar executaLocalFromTZ int\n");
    for (root, cause) in [(moved, "zoneinfo_wasip1.go has no initLocal"), (clashing, "its time does not compile")] {
        let warning = build_with(&project, &root).failed(0);
        for part in ["warning: executa-wasm cannot adapt go1.", cause, "time.Local is UTC", "Install Go 1."] {
            assert_contains(&warning, part);
        }
        assert_eq!(warning.matches("cannot adapt").count(), 1, "{warning}");
        assert_eq!(told(&project), "Local");
    }

    // As where Go keeps a toolchain that it has downloaded.
    let downloaded = edited_go(&project, "downloaded", ZONE_SOURCE, |text| text);
    let mut build = project.command();
    Finished::of(build.arg("build").env("GOROOT", &downloaded).env("GOMODCACHE", project.outside(""))).ok();
    assert_eq!(told(&project), "Asia/Tokyo");
}

#[test]
fn a_program_that_could_not_start_without_the_overlay_fails_the_build() {
    let project = project(&[("main.go", &tool("1")), ("signals.go", "package main\n\nimport _ \"os/signal\"\n")]);
    let root = edited_go(&project, "go", "src/os/signal/signal.go", |text| text.replace("watchSignalLoop", "other"));
    assert_contains(&build_with(&project, &root).failed(1), "//go:build !wasip1");
}

#[test]
fn a_mistake_in_the_program_is_not_blamed_on_go() {
    let complaint = project(&[("main.go", &tool("missing"))]).run(&["build"]).failed(1);
    assert_eq!(complaint.matches("undefined: missing").count(), 1, "{complaint}");
    assert!(!complaint.contains("cannot adapt"), "{complaint}");
}

#[test]
fn a_program_without_net_http_imports_only_wasi() {
    let project = project(&[("main.go", &tool("1"))]);
    project.run(&["build"]).ok();
    let module = fs::read(project.path("project.wasm")).unwrap();
    for absent in ["executa_http", "net/http.("] {
        assert!(memchr::memmem::find(&module, absent.as_bytes()).is_none(), "{absent}");
    }
}

#[test]
fn any_go_module_and_no_other_is_told_its_memory() {
    let project = project(&[("main.go", &tool("os.Getenv(\"GOMEMLIMIT\")"))]);
    project.configure("memory = '100MiB'");
    for flags in ["-ldflags=-s", "-ldflags=-buildid="] {
        let mut go = project.program("go");
        go.envs([("GOOS", "wasip1"), ("GOARCH", "wasm")]).args(["build", "-trimpath", flags, "-o", "tool.wasm"]);
        Finished::of(&mut go).ok();
        assert_eq!(told(&project), (82 << 20).to_string());
    }
    let other = Project::with_puppet(Flavour::Preview1, "");
    let seen = other.host().steps(json!([["env"]])).to_string();
    assert!(seen.contains("TMPDIR") && !seen.contains("MEM"), "{seen}");
}
