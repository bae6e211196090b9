use std::fs;
use std::io::Read;

use same_file::Handle;
use serde_json::json;

use super::{c_project, greeting};
use crate::support::{Finished, Project, assert_contains, repository, symlink};

#[test]
fn a_failed_build_says_why_and_keeps_the_last_module() {
    let project = c_project();
    project.run(&["build", "hello"]).ok();
    let outputs = || ["hello/hello.wasm", "hello/manifest.json"].map(|file| fs::read(project.path(file)).unwrap());
    let (source, before) = (project.read("hello/main.c"), outputs());
    for (old, new, complaint) in [
        ("free(name);", "free(nmae);", "undeclared identifier 'nmae'"),
        (r#"\"tools\""#, r#"\"fools\""#, "no `tools` list"),
        ("char *line = NULL;", "char *line = NULL; exit(7);", "did not answer `describe`"),
    ] {
        project.write("hello/main.c", &source);
        project.edit("hello/main.c", old, new);
        assert_contains(&project.run(&["build", "hello"]).failed(1), complaint);
        assert!(outputs() == before, "{complaint}");
    }
}

#[test]
fn a_manifest_that_breaks_annas_rules_is_sealed_with_a_warning() {
    let project = c_project();
    project.edit("hello/main.c", r#"\"type\":\"string\""#, r#"\"type\":\"str\""#);
    let built = project.run(&["build", "hello"]);
    assert_contains(&built.stderr, "warning: the manifest breaks Anna's rules");
    built.ok();
    assert_eq!(project.run(&["describe", "hello"]).json()["tools"][0]["parameters"][0]["type"], "str");
    project.run(&["check", "hello"]).failed(1);
}

#[test]
fn a_compiled_module_gets_only_the_files_that_are_included() {
    let project = c_project();
    project.write("hello/words/en.txt", "hello");
    project.run(&["build", "hello"]).ok();
    assert!(!project.run(&["inspect", "hello/hello.wasm"]).ok().contains("/app"));

    project.edit("hello/executa-wasm.toml", "mode =", "include = ['words']\nmode =");
    project.run(&["build", "hello"]).ok();
    assert_contains(
        &project.run(&["inspect", "hello/hello.wasm"]).ok(),
        "\nfiles     /app/words/en.txt (5 B)\nmanifest",
    );
    assert_eq!(project.run(&["call", "hello", "greet", "name=Ada"]).json(), greeting("Ada"));
}

#[test]
fn each_module_that_has_a_source_folder_is_built() {
    let project = c_project();
    let table = |name| format!("[modules.{name}]\npath = '{name}.wasm'\ndir = 'hello'\ntool_prefix = '{name}_'\n");
    let top = "[executa]\nname = 'both'\nversion = '1.0.0'\ndescription = 'Two.'\n";
    project.write("executa-wasm.toml", [top, &table("a"), &table("b")].concat());
    project.run(&["build"]).ok();
    assert_eq!(project.run(&["call", ".", "b_greet", "name=Ada"]).json(), greeting("Ada"));
    assert_eq!(project.read_json("manifest.json")["tools"][0]["name"], "a_greet");

    assert_contains(&project.run(&["build", "--entry", "x"]).failed(2), "give each an `entry`");
    project.edit("executa-wasm.toml", "'hello'", "'absent'");
    assert_contains(&project.run(&["build"]).failed(2), "correct `dir` under [modules.a]");
}

#[test]
fn the_module_is_replaced_whole_and_only_when_it_changes() {
    let project = c_project();
    let module = project.path("hello/hello.wasm");
    project.run(&["build", "hello"]).ok();
    let (mut reader, first) = (fs::File::open(&module).unwrap(), fs::read(&module).unwrap());
    project.run(&["build", "hello"]).ok();
    assert_eq!(Handle::from_path(&module).unwrap(), Handle::from_file(reader.try_clone().unwrap()).unwrap());

    project.edit("hello/main.c", "0.1.0", "0.2.0");
    project.run(&["build", "hello"]).ok();
    assert_eq!(project.read_json("hello/manifest.json")["version"], "0.2.0");
    assert_eq!(project.run(&["describe", "hello"]).json()["version"], "0.2.0");
    let mut seen_by_reader = Vec::new();
    reader.read_to_end(&mut seen_by_reader).unwrap();
    assert!(seen_by_reader == first);
}

#[test]
fn a_built_module_is_described_with_nothing_compiled() {
    let project = c_project();
    project.run(&["build", "hello"]).ok();
    let cache = project.outside("empty-cache");
    let described = Finished::of(project.command().args(["describe", "hello"]).env("EXECUTA_WASM_CACHE_DIR", &cache));
    assert_eq!(described.json()["tools"][0]["name"], "greet");
    assert_eq!(fs::read_dir(cache).map_or(0, Iterator::count), 0);
}

#[test]
fn the_outputs_go_where_the_project_says() {
    let project = c_project();
    project.edit("hello/executa.json", "manifest.json", "meta/tool.json");
    project.edit("hello/executa-wasm.toml", "hello.wasm", "out/tool.wasm");
    Finished::of(project.command().arg("build").current_dir(project.path("hello"))).ok();
    assert_eq!(project.run(&["describe", "hello/out/tool.wasm"]).json(), project.read_json("hello/meta/tool.json"));
    assert!(!project.path("hello/manifest.json").exists());
}

#[test]
fn the_manifest_file_has_the_tool_names_that_anna_sees() {
    let project = c_project();
    project.edit("hello/executa-wasm.toml", "mode =", "tool_prefix = 'my_'\nmode =");
    project.run(&["build", "hello"]).ok();
    assert_eq!(project.read_json("hello/manifest.json")["tools"][0]["name"], "my_greet");
    assert_eq!(project.run(&["describe", "hello/hello.wasm"]).json()["tools"][0]["name"], "greet");
}

#[test]
fn files_of_another_kind_are_never_replaced() {
    let project = c_project();
    let apps_manifest = r#"{"schema": 2, "required_executas": []}"#;
    project.write("hello/manifest.json", apps_manifest);
    let built = project.run(&["build", "hello"]);
    assert_contains(&built.stderr, "manifest.json is not a tool's manifest");
    built.ok();
    assert_eq!(project.read("hello/manifest.json"), apps_manifest);

    project.edit("hello/executa-wasm.toml", "hello.wasm", "main.c");
    assert_contains(&project.run(&["build", "hello"]).failed(2), "main.c, which is not a module");
    assert_contains(&project.read("hello/main.c"), "int main");
}

#[test]
fn of_several_modules_the_folders_namesake_is_built() {
    let project = c_project();
    project.run(&["build", "hello"]).ok();
    fs::rename(project.path("hello/hello.wasm"), project.path("hello/other.wasm")).unwrap();
    let config = "[executa]\nname = 'both'\nversion = '1.0.0'\ndescription = 'Two.'\n\
                  [modules.other]\npath = 'other.wasm'\ntool_prefix = 'other_'\n[modules.hello]\npath = 'hello.wasm'";
    project.write("hello/executa-wasm.toml", config);
    project.run(&["build", "hello"]).ok();
    let tools = &project.read_json("hello/manifest.json")["tools"];
    assert_eq!([&tools[0]["name"], &tools[1]["name"]], ["other_greet", "greet"]);

    project.edit("hello/executa-wasm.toml", "modules.hello", "modules.third");
    assert_contains(&project.run(&["build", "hello"]).failed(2), "[modules.hello]");
}

#[test]
fn under_trust_a_new_module_is_said_to_need_signing() {
    let project = c_project();
    let key = project.run(&["keygen", "release.key", "--no-password"]).ok();
    project.edit("hello/executa-wasm.toml", "[modules", &format!("[trust]\nkeys = ['{}']\n[modules", key.trim()));
    assert_contains(&project.run(&["build", "hello"]).stderr, "executa-wasm sign hello/hello.wasm --name hello --key");
    project.run(&["sign", "hello/hello.wasm", "--name", "hello", "--key", "release.key"]).ok();
    assert!(!project.run(&["build", "hello"]).stderr.contains("executa-wasm sign"));
    assert_eq!(project.run(&["call", "hello", "greet", "name=Ada"]).json(), greeting("Ada"));
}

#[test]
fn a_missing_toolchain_gets_its_install_command() {
    for (language, install) in [("rust", "https://sh.rustup.rs"), ("go", "install go"), ("c", "pipx install ziglang")] {
        let project = Project::new();
        project.run(&["new", ".", "--lang", language]).ok();
        let build = Finished::of(project.command().arg("build").env("PATH", "").env_remove("WASI_SDK_PATH"));
        assert_contains(&build.failed(1), install);
    }
}

#[test]
fn a_missing_rust_target_gets_its_install_command() {
    let project = Project::new();
    project.run(&["new", ".", "--lang", "rust"]).ok();
    fs::create_dir(project.path("bin")).unwrap();
    // Asked where the target is, `echo` names a folder that does not exist, as rustc would.
    symlink(which::which("echo").unwrap(), project.path("bin/rustc")).unwrap();
    symlink(env!("CARGO"), project.path("bin/cargo")).unwrap();
    let build = Finished::of(project.command().arg("build").env("PATH", project.path("bin")));
    assert_contains(&build.failed(1), "rustup target add wasm32-wasip1");
}

#[test]
fn a_package_json_may_start_with_a_byte_order_mark() {
    let project = Project::new();
    project.write("package.json", "\u{feff}{\"main\": \"absent.js\"}");
    assert_contains(&project.run(&["build"]).failed(1), "`main` in package.json is absent.js");
}

#[test]
fn a_folder_that_is_no_project_is_a_usage_error() {
    let project = Project::new();
    assert_contains(&project.run(&["build"]).failed(2), "holds none of Cargo.toml, go.mod");
    assert_contains(&project.run(&["build", "absent"]).failed(2), "cannot open the project folder absent");
    assert_eq!(fs::read_dir(project.folder()).unwrap().count(), 0);
}

#[test]
fn a_go_type_that_anna_cannot_express_fails_the_build() {
    let project = Project::new();
    project.run(&["new", "hello", "--lang", "go"]).ok();
    project.edit("hello/main.go", "struct {", "struct {\nSize complex128 `description:\"How big.\"`");
    let complaint = project.run(&["build", "hello"]).failed(1);
    assert_contains(&complaint, "field Size: complex128 is not one of Anna's types");
    assert!(!project.path("hello/hello.wasm").exists());
}

#[test]
fn an_existing_go_tool_that_handles_signals_builds_with_no_config() {
    let project = Project::new();
    for file in ["go.mod", "cmd/signals/main.go"] {
        project.write(file, fs::read(repository().join("tests/projects/go-signals").join(file)).unwrap());
    }
    project.run(&["build"]).ok();
    let worked = json!({ "success": true, "data": { "interrupted": false } });
    assert_eq!(project.run(&["call", ".", "work"]).json(), worked);

    // The same with Go where it keeps a toolchain that it has downloaded.
    let goroot = Finished::of(project.program("go").args(["env", "GOROOT"])).ok();
    let (cache, downloaded) = (project.outside("modules"), project.outside("modules/toolchain"));
    fs::create_dir(&cache).unwrap();
    symlink(goroot.trim(), &downloaded).unwrap();
    fs::remove_file(project.path("project.wasm")).unwrap();
    Finished::of(project.command().arg("build").env("GOMODCACHE", cache).env("GOROOT", downloaded)).ok();
    assert_eq!(project.run(&["call", ".", "work"]).json(), worked);
}
