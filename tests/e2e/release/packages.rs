//! The wheels and npm packages of `make dist`, installed by pip and npm.

use std::fs;
use std::path::Path;

use super::fixtures::{PLATFORMS, header_of_executable, own_platform, packable, put_host, release_script};
use crate::support::{BINARY, Finished, Project, assert_contains};

fn run(project: &Project, program: impl AsRef<Path>, arguments: &[&str]) -> String {
    Finished::of(project.program(program.as_ref()).args(arguments)).ok()
}

#[test]
fn each_installs_its_host_and_this_machines_runs_new_build_and_call() {
    let (release, own) = (packable(""), own_platform());
    put_host(&release, &own, &fs::read(BINARY).unwrap());
    let made = release_script(&release, "python", "packages.py", &[]);
    assert_eq!(made.lines().count(), 10);
    let names = [
        ("macosx_11_0_arm64", "darwin-arm64"),
        ("macosx_11_0_x86_64", "darwin-x64"),
        ("manylinux2014_aarch64", "linux-arm64"),
        ("manylinux2014_x86_64", "linux-x64"),
        ("win_amd64", "win32-x64"),
    ];
    let hosts = release.outside("hosts").display().to_string();
    for (platform, (pips, npms)) in std::iter::zip(PLATFORMS, names) {
        let project = Project::new();
        let tarball = format!("{hosts}/executa-wasm-{npms}-{}.tgz", env!("CARGO_PKG_VERSION"));
        let pip = ["-m", "pip", "install", "--quiet", "--no-index", "--find-links", &hosts, "--target", "pip"];
        run(&project, "python", &[&pip[..], &["--only-binary", ":all:", "--platform", pips, "executa-wasm"]].concat());
        let npm = ["install", "--offline", "--no-audit", "--prefix", "npm", "--cache", "../npm-cache", &tarball];
        if platform != own {
            assert_contains(&Finished::of(project.program("npm").args(npm)).failed(1), "EBADPLATFORM");
            run(&project, "npm", &[&npm[..], &["--force"]].concat());
        }
        let suffix = if platform.starts_with("windows") { ".exe" } else { "" };
        for command in [format!("pip/bin/executa-wasm{suffix}"), "npm/node_modules/.bin/executa-wasm".into()] {
            if platform != own {
                assert_eq!(fs::read(project.path(&command)).unwrap(), header_of_executable(platform), "{command}");
                continue;
            }
            if command.starts_with("npm") {
                run(&project, "npm", &npm);
            }
            let (host, tool) = (project.path(&command), format!("hello-{}", &command[..3]));
            run(&project, &host, &["new", &tool, "--lang", "c"]);
            run(&project, &host, &["build", &tool]);
            assert_contains(&run(&project, &host, &["call", &tool, "greet", "name=Ada"]), "Hello, Ada!");
        }
    }
}
