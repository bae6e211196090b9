//! What `pack` writes, and what it refuses.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use serde_json::{Value, json};

use super::fixtures::{
    PACK_FOR_WINDOWS, PLATFORMS, edit_json, files_in, header_of_executable, pack_all, packable, put_host, seal,
};
use crate::support::{Flavour, Project, assert_contains, puppet, puppet_variant, symlink};

const MOUNT: &str = "mounts = [{ host = 'data', guest = '/data' }]";
const WINDOWS_ARCHIVE: &str = "dist/notes-1.0.0-windows-x86_64.zip";

fn with_data() -> Project {
    let project = packable(MOUNT);
    project.write("data/words/en.txt", "apple");
    project
}

fn packed_config(project: &Project) -> Value {
    let (_, text) = &files_in(&project.path(WINDOWS_ARCHIVE))["executa-wasm.toml"];
    toml::from_slice(text).unwrap()
}

fn snapshot(project: &Project) -> BTreeMap<PathBuf, Vec<u8>> {
    let files =
        walkdir::WalkDir::new(project.folder()).into_iter().map(Result::unwrap).filter(|e| e.file_type().is_file());
    files.map(|file| (file.path().to_owned(), fs::read(file.path()).unwrap())).collect()
}

#[test]
fn each_platform_gets_an_archive_in_annas_layout() {
    let project = with_data();
    symlink("words/en.txt", project.path("data/default.txt")).unwrap();
    project.write("notes.key", "not mounted, so not packed");
    let printed = pack_all(&project).ok();

    let listed = &project.read_json("executa.json")["distribution"]["binary_artifacts"];
    assert_eq!(Vec::from_iter(listed.as_object().unwrap().keys()), PLATFORMS);
    for platform in PLATFORMS {
        let (format, entrypoint) =
            if platform == "windows-x86_64" { ("zip", "bin/notes.exe") } else { ("tar.gz", "bin/notes") };
        let path = format!("dist/notes-1.0.0-{platform}.{format}");
        assert_eq!(listed[platform], json!({ "path": path, "entrypoint": entrypoint, "format": format }));
        assert_contains(&printed, &path);

        let files = files_in(&project.path(&path));
        let others =
            ["data/default.txt", "data/words/en.txt", "executa-wasm.toml", "manifest.json", "modules/tool.wasm"];
        assert_eq!(Vec::from_iter(files.keys()), [[entrypoint].as_slice(), &others].concat());
        assert_eq!(files[entrypoint], (0o755, header_of_executable(platform)));
        assert_eq!(files["modules/tool.wasm"], (0o644, fs::read(project.path("tool.wasm")).unwrap()));
        assert_eq!(files["data/default.txt"], (0o644, b"apple".into()));
        let binary = json!({ "entrypoint": entrypoint, "permissions": { entrypoint: "0o755" }, "data_dirs": ["data"] });
        assert_eq!(
            serde_json::from_slice::<Value>(&files["manifest.json"].1).unwrap(),
            json!({ "name": "notes", "version": "1.0.0", "runtime": { "binary": binary } })
        );
    }
    assert_eq!(project.read_json("manifest.json"), project.run(&["describe"]).json());
}

#[test]
fn equal_inputs_give_equal_bytes() {
    let (first, second) = (with_data(), packable(MOUNT));
    first.write("data/a.txt", "a");
    second.write("data/a.txt", "a");
    second.write("tool.wasm", fs::read(first.path("tool.wasm")).unwrap());
    let words = second.write("data/words/en.txt", "apple");
    fs::File::options().write(true).open(&words).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    #[cfg(unix)]
    fs::set_permissions(&words, std::os::unix::fs::PermissionsExt::from_mode(0o700)).unwrap();

    let archives = |project| pack_all(project).ok().lines().map(|path| fs::read(path).unwrap()).collect::<Vec<_>>();
    let bytes = archives(&first);
    assert!(bytes.len() == PLATFORMS.len() && bytes == archives(&second));
    let before = snapshot(&first);
    pack_all(&first).ok();
    assert!(snapshot(&first) == before);
}

#[test]
fn grants_are_written_out_and_never_widened() {
    let project = packable("memory = '64MiB'\nhttp = ['https://example.com']");
    let finished = project.run(&PACK_FOR_WINDOWS);
    assert_contains(&finished.stderr, "declares web.search, which the config does not grant");
    assert_eq!(
        packed_config(&project)["modules"]["tool"],
        json!({
            "path": "modules/tool.wasm", "memory": "64MiB", "http": ["https://example.com"],
            "capabilities": ["aps.files", "aps.kv", "sampling/createMessage"], "credentials": ["API_KEY"],
        })
    );

    project.configure("capabilities = ['web.search']\ncredentials = []");
    project.run(&PACK_FOR_WINDOWS).ok();
    let expected = json!({ "path": "modules/tool.wasm", "capabilities": ["web.search"], "credentials": [] });
    assert_eq!(packed_config(&project)["modules"]["tool"], expected);
}

#[test]
fn several_modules_keep_their_trust_and_their_own_data() {
    let project = with_data();
    project.write("build/second.wasm", puppet(Flavour::Preview1));
    project.write("words/fr.txt", "pomme");
    let key = seal(&project, "build/second.wasm");
    project.configure(&format!(
        "{MOUNT}\n[modules.second]\npath = 'build/second.wasm'\ntool_prefix = 'b_'\n\
         mounts = [{{ host = 'words', guest = '/words' }}]\n\
         [executa]\nname = 'pair'\nversion = '1.0.0'\ndescription = 'Two'\n[trust]\nkeys = ['{key}']"
    ));
    project.run(&PACK_FOR_WINDOWS).ok();

    let config = packed_config(&project);
    assert_eq!(config["trust"]["keys"], json!([key]));
    assert_eq!(config["modules"]["second"]["capabilities"], json!([]));
    assert_eq!(config["modules"]["tool"]["mounts"], json!([{ "host": "data/data", "guest": "/data" }]));
    assert_eq!(config["modules"]["second"]["mounts"], json!([{ "host": "data/words", "guest": "/words" }]));
    assert_eq!(files_in(&project.path(WINDOWS_ARCHIVE))["data/words/fr.txt"].1, b"pomme");
    assert_eq!(project.read_json("manifest.json")["tools"][3]["name"], "b_echo");
}

#[test]
fn the_rest_of_the_listing_is_kept() {
    let project = packable("");
    let head = "{\"slug\":\"notes\", \"version\": \"0.9.0\",\n\t\"price\": 1.10, \"manifest_file\": \"describe.json\",\n\"distribution\": ";
    let mine =
        json!({ "type": "binary", "executable_name": "nb", "binary_artifacts": { "any": { "path": "old.zip" } } });
    let distribution = json!({ "active": "dev", "profiles": { "dev": { "type": "local" }, "release": mine } });
    project.write("executa.json", format!("{head}{distribution}}}"));
    let finished = project.run(&[PACK_FOR_WINDOWS.as_slice(), &["--out", "../out"]].concat());

    assert!(fs::read_to_string(project.path("executa.json")).unwrap().starts_with(head));
    let mut expected = distribution;
    expected["profiles"]["release"]["supports_protocol"] = json!(true);
    expected["profiles"]["release"]["binary_artifacts"]["windows-x86_64"] =
        json!({ "path": "../out/nb-1.0.0-windows-x86_64.zip", "entrypoint": "bin/nb.exe", "format": "zip" });
    assert_eq!(project.read_json("executa.json")["distribution"], expected);
    assert_eq!(project.read_json("describe.json")["version"], "1.0.0");
    for warning in ["set `version`", "also lists any", "set `distribution.active` to \"release\""] {
        assert_contains(&finished.stderr, warning);
    }
}

#[test]
fn a_profile_with_urls_is_kept_beside_the_new_one() {
    let project = packable("");
    let hosted = json!({ "type": "binary", "binary_urls": { "any": "https://example.com/notes.zip" } });
    edit_json(&project, "executa.json", "/distribution", hosted.clone());
    project.run(&PACK_FOR_WINDOWS).ok();
    let distribution = &project.read_json("executa.json")["distribution"];
    assert_eq!((&distribution["active"], &distribution["profiles"]["default"]), (&json!("default"), &hosted));
    assert_eq!(distribution["profiles"]["binary"]["binary_artifacts"]["windows-x86_64"]["path"], WINDOWS_ARCHIVE);
}

#[test]
fn a_missing_listing_is_written() {
    let project = packable("");
    fs::remove_file(project.path("executa.json")).unwrap();
    project.run(&PACK_FOR_WINDOWS).ok();
    assert_eq!(project.read_json("executa.json")["slug"], "puppet");
    project.run(&["check"]).ok();
}

#[test]
fn a_refusal_changes_nothing() {
    type Mistake = fn(&Project);
    let cases: [(&str, Mistake); 19] = [
        ("no host for darwin-arm64", |p| fs::remove_file(p.outside("hosts/executa-wasm-darwin-arm64")).unwrap()),
        ("SHA256SUMS lists", |p| fs::write(p.outside("hosts/executa-wasm-windows-x86_64.exe"), "MZ").unwrap()),
        ("has no checksum", |p| fs::write(p.outside("hosts/SHA256SUMS"), "").unwrap()),
        ("not an ELF, Mach-O or PE", |p| put_host(p, "linux-aarch64", b"<html>Not found</html>")),
        ("built for linux-x86_64, not linux-aarch64", |p| {
            put_host(p, "linux-aarch64", &header_of_executable("linux-x86_64"))
        }),
        ("built for linux-aarch64, not darwin-arm64", |p| {
            put_host(p, "darwin-arm64", &header_of_executable("linux-aarch64"))
        }),
        ("is not sealed", |p| drop(p.write("tool.wasm", puppet(Flavour::Preview1)))),
        ("not under [trust]", |p| {
            p.configure(&format!(
                "[trust]\nkeys = ['{}']",
                p.run(&["keygen", "../other", "--no-password"]).ok().trim()
            ));
        }),
        ("no capability \"storage\"", |p| {
            p.write(
                "tool.wasm",
                puppet_variant(Flavour::Preview1, json!({ "manifest": { "host_capabilities": ["storage"] } })),
            );
            seal(p, "tool.wasm");
        }),
        ("exists only on this machine", |p| p.configure("mounts = [{ host = '../hosts', guest = '/h' }]")),
        ("is writable", |p| p.configure("mounts = [{ host = 'data', guest = '/data', write = true }]")),
        ("the whole project", |p| p.configure("mounts = [{ host = '.', guest = '/data' }]")),
        ("written into the mount", |p| p.configure("mounts = [{ host = 'dist', guest = '/data' }]")),
        ("links out of its mount", |p| symlink(p.outside("key.pub"), p.path("data/link")).unwrap()),
        ("backup.txt holds a private key", |p| _ = fs::copy(p.outside("key"), p.path("data/backup.txt")).unwrap()),
        ("Windows cannot create", |p| drop(p.write("data/12:00.txt", ""))),
        ("ignores case", |p| drop(p.write("data/words/EN.txt", ""))),
        ("cannot name an executable", |p| edit_json(p, "executa.json", "/distribution/executable_name", json!("../x"))),
        ("not a tool's manifest", |p| drop(p.write("manifest.json", r#"{"schema": 2, "required_executas": []}"#))),
    ];
    for (text, mistake) in cases {
        let project = with_data();
        project.run(&PACK_FOR_WINDOWS).ok();
        // A pack that went ahead would now show in the archive.
        project.write("data/words/en.txt", "pear");
        mistake(&project);
        let before = snapshot(&project);
        assert_contains(&pack_all(&project).failed(1), text);
        assert!(snapshot(&project) == before, "{text}");
    }
}

#[test]
fn an_unknown_platform_is_a_usage_error() {
    assert_contains(&Project::new().run(&["pack", "--platform", "macos"]).failed(2), "darwin-arm64");
}
