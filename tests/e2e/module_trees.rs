//! The files that a module brings: `/app` across versions, and sections that are damaged or hostile.

use std::fs;
use std::io::Write;

use flate2::write::DeflateEncoder;
use serde_json::{Value, json};
use wasm_encoder::{CustomSection, Encode, Section};

use crate::support::{Flavour, Host, Project, assert_contains, failure, in_both_flavours, puppet, puppet_version};

in_both_flavours!(
    a_new_version_replaces_only_what_the_program_left_alone,
    only_app_can_be_written_and_that_counts_against_disk,
    links_that_a_guest_leaves_in_app_lead_the_host_nowhere,
);

/// A tree by the documented format, with no help from the host, and with any sizes.
fn tree_of(entries: &[(&str, u32)], contents: &[u8]) -> Vec<u8> {
    let mut tree = Vec::new();
    entries.len().encode(&mut tree);
    for (path, size) in entries {
        path.encode(&mut tree);
        size.encode(&mut tree);
    }
    let mut tree = DeflateEncoder::new(tree, Default::default());
    tree.write_all(contents).unwrap();
    tree.finish().unwrap()
}

pub fn tree(files: &[(&str, &str)]) -> Vec<u8> {
    let entries = Vec::from_iter(files.iter().map(|(path, text)| (*path, text.len() as u32)));
    tree_of(&entries, String::from_iter(files.iter().map(|(_, text)| *text)).as_bytes())
}

pub fn module(flavour: Flavour, needs: &[&str], project: &str, trees: &[(&str, Vec<u8>)]) -> Vec<u8> {
    with_files(puppet(flavour), needs, project, trees)
}

pub fn with_files(mut wasm: Vec<u8>, needs: &[&str], project: &str, trees: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut data = Vec::new();
    needs.encode(&mut data);
    project.encode(&mut data);
    trees.len().encode(&mut data);
    for (name, tree) in trees {
        name.encode(&mut data);
        tree[..].encode(&mut data);
    }
    data.extend(crc32fast::hash(&data).to_le_bytes());
    CustomSection { name: "executa.files.v1".into(), data: data.into() }.append_to(&mut wasm);
    wasm
}

fn with_app(flavour: Flavour, files: &[(&str, &str)]) -> Vec<u8> {
    module(flavour, &[], "", &[("app", tree(files))])
}

/// Each file's text, or null.
fn read(host: &mut Host, paths: &[&str]) -> Value {
    let texts = host.steps(paths.iter().map(|path| json!(["read_file", path])).collect());
    texts.as_array().unwrap().iter().map(Value::as_str).collect()
}

fn a_new_version_replaces_only_what_the_program_left_alone(flavour: Flavour) {
    let first = [("db", "seed"), ("gone/edited", "1"), ("gone/plain", "1"), ("words", "old")];
    let project = Project::with_module(&with_app(flavour, &first), "");
    let mut host = project.host();
    let writes = ["/app/db", "/app/gone/edited", "/app/own", "/app/taken"];
    host.steps(writes.iter().map(|path| json!(["write_file", path, "mine"])).collect());

    let second = [("db", "new seed"), ("new/file", "2"), ("taken/file", "2"), ("words", "new")];
    project.replace("tool.wasm", with_app(flavour, &second));
    host.module_where("tool", |module| module["swaps"] == 1);
    for host in [&mut host, &mut project.host()] {
        assert_eq!(read(host, &writes), json!(["mine", "mine", "mine", "mine"]));
        assert_eq!(read(host, &["/app/gone/plain", "/app/new/file", "/app/words"]), json!([null, "2", "new"]));
    }
}

#[test]
fn written_files_follow_their_project_within_app() {
    let placed = |folder: &str, words| {
        module(
            Flavour::Preview2,
            &[],
            folder.trim_end_matches('/'),
            &[("app", tree(&[(&format!("{folder}words"), words)]))],
        )
    };
    let project = Project::with_module(&placed("", "first"), "cwd = '/app'");
    project.host().steps(json!([["write_file", "/app/own", "mine"]]));
    for (folder, words) in [("tool/", "second"), ("a/tool/", "third"), ("", "fourth")] {
        project.write("tool.wasm", placed(folder, words));
        let (mut host, cwd) = (project.host(), format!("/app/{folder}"));
        assert_eq!(host.steps(json!([["env"]]))[0]["PWD"], cwd.trim_end_matches('/'));
        assert_eq!(read(&mut host, &[&format!("{cwd}own"), &format!("{cwd}words")]), json!(["mine", words]));
    }
}

fn only_app_can_be_written_and_that_counts_against_disk(flavour: Flavour) {
    let trees = [("app", tree(&[("large", &"x".repeat(4 << 20))])), ("code", tree(&[("main", "fixed")]))];
    let project = Project::with_module(&module(flavour, &[], "", &trees), "disk = '1MiB'");
    let mut host = project.host();
    let attempts =
        json!([["write_file", "/.code/main", ""], ["remove", "/.code/main"], ["hard_link", "/.code/main", "/app/a"]]);
    assert!(host.steps(attempts).as_array().unwrap().iter().all(|outcome| outcome["error"].is_string()));
    assert_eq!(read(&mut host, &["/.code/main"]), json!(["fixed"]));

    assert_eq!(host.steps(json!([["append", "/app/log", "x", 900 << 10]])), json!([null]));
    failure(&host.try_steps(json!([["append", "/app/log", "x", 200 << 10]])), "GUEST_DISK_LIMIT");
}

fn links_that_a_guest_leaves_in_app_lead_the_host_nowhere(flavour: Flavour) {
    let project = Project::with_module(&with_app(flavour, &[("file", "1")]), "");
    let links =
        [("../home", "/app/folder"), ("../home/kept", "/app/file"), ("../home/kept", "/app/.executa-wasm-incoming")];
    let steps = [json!(["write_file", "/home/kept", "1"]), json!(["remove", "/app/file"])];
    let steps = steps.into_iter().chain(links.map(|(target, link)| json!(["symlink", target, link])));
    assert_eq!(project.host().steps(steps.collect()), json!([null, null, null, null, null]));

    project.write("tool.wasm", with_app(flavour, &[("file", "2"), ("folder/kept", "2"), ("new", "2")]));
    assert_eq!(read(&mut project.host(), &["/home/kept", "/app/new"]), json!(["1", "2"]));
}

#[test]
fn a_mount_at_app_keeps_its_place() {
    let mounts = "mounts = [{ host = 'data', guest = '/app' }]";
    let project = Project::with_module(&with_app(Flavour::Preview2, &[("file", "module")]), mounts);
    project.write("data/file", "mount");
    assert_eq!(read(&mut project.host(), &["/app/file", "/.app/file"]), json!(["mount", "module"]));
}

#[test]
fn a_damaged_or_unusable_cache_costs_an_unpacking() {
    let project = Project::with_module(&module(Flavour::Preview1, &[], "", &[("code", tree(&[("a/b", "whole")]))]), "");
    let serve = |cache| {
        let mut host = Host::start(project.command().arg("run").env("EXECUTA_WASM_CACHE_DIR", cache));
        assert_eq!(read(&mut host, &["/.code/a/b"]), json!(["whole"]));
        host.finish();
    };
    serve(project.outside("cache"));
    let trees = fs::read_dir(project.outside("cache/files")).unwrap().map(|entry| entry.unwrap().path());
    fs::write(trees.into_iter().find(|path| path.is_dir()).unwrap().join("a/b"), "").unwrap();
    serve(project.outside("cache"));
    serve(project.path("tool.wasm/cache"));
}

#[test]
fn a_large_module_that_changes_in_place_is_not_taken_for_its_old_self() {
    // Large enough for its digests to be remembered. The two versions have one size.
    let version = |number| {
        let mut wasm = puppet_version(Flavour::Preview1, number);
        CustomSection { name: "padding".into(), data: vec![0; 1 << 20].into() }.append_to(&mut wasm);
        wasm
    };
    let project = Project::with_module(&version("1.0.0"), "");
    let start = || {
        let mut command = project.command();
        command.arg("run").env("EXECUTA_WASM_CACHE_DIR", project.outside("cache")).env("EXECUTA_WASM_LOG", "debug");
        Host::start(&mut command)
    };
    // By then the file is also old enough to be trusted not to change within its tick.
    start().await_log("now run optimised code");
    let digests = [(); 2].map(|()| start().module_where("tool", |module| module["status"] == "ready")["digest"].take());
    assert_eq!(digests[0], digests[1]);
    assert_eq!(fs::read_dir(project.outside("cache/digests")).unwrap().count(), 1);

    let modified = project.path("tool.wasm").metadata().unwrap().modified().unwrap();
    fs::File::open(project.write("tool.wasm", version("2.0.0"))).unwrap().set_modified(modified).unwrap();
    assert_eq!(start().steps(json!([["version"]])), json!(["2.0.0"]));
}

#[test]
fn a_hostile_section_is_refused() {
    let flavour = Flavour::Preview1;
    let lying =
        |entries: &[(&str, u32)], contents: &[u8]| module(flavour, &[], "", &[("app", tree_of(entries, contents))]);
    let many = Vec::from_iter((10_000..70_000).map(|number| number.to_string()));
    let mut flipped = with_app(flavour, &[("file", "text")]);
    *flipped.iter_mut().nth_back(12).unwrap() ^= 1;
    let hostile = [
        (with_app(flavour, &[("../../escaped", "")]), "`..`"),
        (with_app(flavour, &[("/escaped", "")]), "absolute"),
        (with_app(flavour, &[("C:escaped", "")]), "Windows"),
        (with_app(flavour, &[(&"a/".repeat(100), "")]), "at most"),
        (with_app(flavour, &[("a", ""), ("a/b", "")]), "has that name too"),
        (with_app(flavour, &[("A", ""), ("a", "")]), "only in case"),
        (with_app(flavour, &[("a", ""), ("a", "")]), "damaged"),
        (module(flavour, &[], "../home", &[]), "`..`"),
        (module(flavour, &[], "", &[("/../home", tree(&[]))]), "damaged"),
        (module(flavour, &["executa.time-travel.v1"], "", &[]), "host feature \"executa.time-travel.v1\""),
        (lying(&[("short", 100)], b"text"), "damaged"),
        (lying(&[("long", 1)], &vec![0; 16 << 20]), "damaged"),
        (lying(&[("empty", 400 << 20)], b""), "damaged"),
        (lying(&[("bomb", u32::MAX)], b""), "more than 512 MiB"),
        (lying(&Vec::from_iter(many.iter().map(|name| (&**name, 0))), b""), "more than 50000 files"),
        (flipped, "damaged"),
    ];
    for (wasm, cause) in hostile {
        let project = Project::with_module(&wasm, "");
        assert_contains(&failure(&project.host().try_steps(json!([])), "MODULE_UNAVAILABLE"), cause);
    }
}
