//! The workflow of `new --ci`: linted for every language, and run step by step for one.

use std::{env, fs};

use super::fixtures::{own_platform, packable, put_host, serve};
use crate::support::{BINARY, Finished, Project, assert_contains, repository};

const WORKFLOW: &str = ".github/workflows/executa.yml";

fn lint(project: &Project, folder: &str) -> String {
    let path = format!("{folder}/{WORKFLOW}");
    Finished::of(project.program("actionlint").arg(&path)).ok();
    project.read(&path)
}

/// The script of each named step, in order.
fn scripts(workflow: &str) -> impl Iterator<Item = (&str, &str)> {
    workflow.split("\n      - ").filter_map(|step| {
        let name = step.strip_prefix("name: ")?.lines().next()?;
        Some((name, step.split_once("run: ")?.1.trim_start_matches('|')))
    })
}

#[test]
fn it_passes_actionlint_in_every_language() {
    let project = Project::new();
    let python = fs::read_to_string(repository().join("docs/python.md")).unwrap();
    let python = python.split('`').find(|code| code.starts_with("pip install componentize-py")).unwrap();
    let toolchains = [
        ("rust", "wasm32-wasip1"),
        ("go", "setup-go"),
        ("python", python),
        ("js", "setup-node"),
        ("ts", "setup-node"),
        ("c", "ziglang"),
    ];
    for (language, toolchain) in toolchains {
        project.run(&["new", language, "--lang", language, "--ci"]).ok();
        assert_contains(&lint(&project, language), toolchain);
    }
    project.run(&["new", "plain", "--lang", "c"]).ok();
    assert!(!project.path("plain/.github").exists());
}

#[test]
fn it_is_added_to_a_project_that_exists_and_replaces_nothing() {
    let project = Project::new();
    project.run(&["new", "tool", "--lang", "go"]).ok();
    project.edit("tool/executa-wasm.toml", "tool.wasm", "${{ secrets.KEY }}.wasm");
    assert_contains(&project.run(&["new", "tool", "--ci"]).failed(1), "`path` under [modules.tool] must be relative");
    project.edit("tool/executa-wasm.toml", "${{ secrets.KEY }}.wasm", "out/my tool.wasm");
    fs::create_dir(project.path(".git")).unwrap();
    assert_contains(&project.run(&["new", "tool", "--ci"]).stderr, "GitHub reads workflows only from");
    assert_contains(&lint(&project, "tool"), "sign './out/my tool.wasm' --name='tool'");
    assert_contains(&project.run(&["new", "tool", "--ci"]).failed(1), "already exists");
}

#[test]
fn its_steps_install_a_release_and_make_five_signed_archives() {
    let release = packable("");
    put_host(&release, &own_platform(), &fs::read(BINARY).unwrap());
    let release_key = release.run(&["keygen", "../release.key", "--no-password"]).ok();
    Finished::of(release.program("minisign").args(["-S", "-s", "../release.key", "-m", "../hosts/SHA256SUMS"])).ok();
    let server = serve(release.outside("hosts"));

    let project = Project::new();
    project.run(&["new", ".", "--lang", "c", "--ci"]).ok();
    let key = project.run(&["keygen", "../key", "--no-password"]).ok();
    project.write(
        "executa-wasm.toml",
        project.read("executa-wasm.toml") + &format!("[trust]\nkeys = ['{}']\n", key.trim()),
    );
    let (workflow, added_paths) = (project.read(WORKFLOW), project.outside("paths"));
    let mut ran = Vec::new();
    for (name, script) in scripts(&workflow).filter(|(name, _)| *name != "Install minisign") {
        let added = fs::read_to_string(&added_paths).unwrap_or_default();
        let mut step = project.program("bash");
        step.args(["-eo", "pipefail", "-c", script]).env("PATH", added.replace('\n', ":") + &env::var("PATH").unwrap());
        step.env("RUNNER_TEMP", project.outside("")).env("GITHUB_PATH", &added_paths).env("no_proxy", "*");
        step.env("RELEASE", format!("{}/release/", server.origin())).env("RELEASE_KEY", release_key.trim());
        step.env("SIGNING_KEY", fs::read_to_string(project.outside("key")).unwrap())
            .env("EXECUTA_WASM_KEY_PASSWORD", "");
        // The hosts that `pack` keeps are too large for the cache that the tests share.
        step.envs((name == "Pack").then_some(("EXECUTA_WASM_CACHE_DIR", "../cache")));
        Finished::of(&mut step).ok();
        ran.push(name);
    }
    assert_eq!(ran, ["Install executa-wasm", "Build", "Test", "Sign", "Pack", "Check"]);
    assert_eq!(fs::read_dir(project.path("dist")).unwrap().count(), 5);
}
