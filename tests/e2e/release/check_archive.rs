//! `check` on archives that were not made by `pack`, or were changed since.

use std::fs;
use std::io::{Cursor, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};
use tar::EntryType;

use super::check_project::packed;
use super::fixtures::{edit_json, header_of_executable, own_platform, release, set};
use super::report::{Report, assert_covers};
use crate::support::{Project, assert_contains, rust_guest};

/// A native plugin for this machine, in Anna's layout.
struct Archive {
    manifest: Value,
    /// Path, type, mode, and the content or the link's target.
    entries: Vec<(String, EntryType, u32, Vec<u8>)>,
    flaw: &'static str,
    folder: &'static str,
}

impl Archive {
    fn new() -> Self {
        let plugin = fs::read(rust_guest("test-guests", "flawed", None)).unwrap();
        Self {
            manifest: json!({ "name": "tool", "version": "1.0.0", "runtime": { "binary": { "entrypoint": "bin/tool" } } }),
            entries: vec![("bin/tool".into(), EntryType::Regular, 0o755, plugin)],
            flaw: "",
            folder: "./",
        }
    }

    fn add(&mut self, path: &str, kind: EntryType, content: &str) {
        self.entries.push((path.into(), kind, 0o644, content.into()));
    }

    fn set_binary(&mut self, key: &str, value: Value) {
        set(&mut self.manifest, &format!("/runtime/binary/{key}"), value);
    }

    fn bytes(&self) -> Vec<u8> {
        let manifest = ("manifest.json".into(), EntryType::Regular, 0o644, self.manifest.to_string().into_bytes());
        let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
        for (path, kind, mode, content) in [&manifest].into_iter().chain(&self.entries) {
            let mut header = tar::Header::new_old();
            // The library's setters refuse the paths that these tests need.
            let path = if path.starts_with('/') { path.clone() } else { format!("{}{path}", self.folder) };
            header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
            let (content, target) = if kind.is_file() { (&content[..], &[][..]) } else { (&[][..], &content[..]) };
            header.as_old_mut().linkname[..target.len()].copy_from_slice(target);
            header.set_entry_type(*kind);
            header.set_mode(*mode);
            header.set_size(content.len() as u64);
            header.set_cksum();
            tar.append(&header, content).unwrap();
        }
        tar.into_inner().unwrap().finish().unwrap()
    }

    fn check(&self, project: &Project) -> Report {
        let path = project.write(&format!("tool-{}.tar.gz", own_platform()), self.bytes());
        // What escaped from the unpacking would then be found in the project.
        Report::from(project.command().arg("check").arg(path).env("FLAW", self.flaw).env("TMPDIR", project.folder()))
    }
}

#[test]
fn a_sound_archive_is_started() {
    let mut archive = Archive::new();
    archive.add("", EntryType::Directory, "");
    archive.add("lib/start", EntryType::Symlink, "../bin/tool");
    archive.set_binary("entrypoint", json!({ "default": "absent", std::env::consts::OS: "lib/start" }));
    let report = archive.check(&Project::new());
    report.assert_clean_but_for_blocked(&["behaviour.invoke"]);
    assert!(report.rules("PASS").contains(&"archive.start"));
}

#[test]
fn each_mistake_fails_its_rule() {
    type Mistake = fn(&mut Archive);
    let cases: [(&str, &str, Mistake); 20] = [
        ("archive.paths", "../escaped", |a| a.add("../escaped", EntryType::Regular, "x")),
        ("archive.paths", "..\\\\escaped", |a| a.add("..\\escaped", EntryType::Regular, "x")),
        ("archive.paths", "outside the archive", |a| a.add("lib/up", EntryType::Symlink, "../../escaped")),
        ("archive.paths", "not a file of the archive", |a| a.add("copy", EntryType::Link, "../escaped")),
        ("archive.paths", "written through it", |a| {
            a.add("here", EntryType::Symlink, ".");
            a.add("here/up", EntryType::Symlink, "../escaped");
        }),
        ("archive.paths", "a device or a pipe", |a| a.add("pipe", EntryType::Fifo, "")),
        ("archive.layout", "wrapped in the folder tool-1.0.0/", |a| a.folder = "tool-1.0.0/"),
        ("archive.layout", "`version`", |a| a.manifest["version"] = json!(1)),
        ("archive.entrypoint", "no file bin/other", |a| a.set_binary("entrypoint", json!("bin/other"))),
        ("archive.entrypoint", "no file ../bin/tool", |a| a.set_binary("entrypoint", json!("../bin/tool"))),
        ("archive.modes", "mode 644, so it is not executable", |a| a.entries[0].2 = 0o644),
        ("archive.modes", "mode 4755", |a| a.entries[0].2 = 0o4755),
        ("archive.modes", "\"0o755\"", |a| a.set_binary("permissions", json!({ "bin/tool": 755 }))),
        ("archive.modes", "not executable", |a| a.set_binary("permissions", json!({ "bin/tool": "0o600" }))),
        ("archive.platform", "built for darwin-arm64", |a| a.entries[0].3 = header_of_executable("darwin-arm64")),
        ("archive.platform", "not an ELF, Mach-O or PE", |a| a.entries[0].3 = b"\0asm\x01\0\0\0".into()),
        ("archive.modules", "\"tool\" is not in the archive", |a| {
            a.add("executa-wasm.toml", EntryType::Regular, "[modules.tool]\npath = 'tool.wasm'");
        }),
        ("archive.modules", "no executa-wasm.toml", |a| a.add("modules/tool.wasm", EntryType::Regular, "")),
        ("archive.start", "with stdin open", |a| a.flaw = "one-shot"),
        ("archive.start", "`health` says", |a| a.flaw = "unhealthy"),
    ];
    // The next two tests fail these.
    assert_covers(&["archive."], cases.iter().map(|case| case.0).chain(["archive.unpacks", "archive.current"]));
    for (rule, text, mistake) in cases {
        let (mut archive, project) = (Archive::new(), Project::new());
        mistake(&mut archive);
        let report = archive.check(&project);
        report.assert_fails_only(rule, text);
        assert!(!report.rules("PASS").contains(&"archive.start"));
        assert_eq!(fs::read_dir(project.folder()).unwrap().count(), 1, "{text}: something was left behind");
    }
}

#[test]
fn a_damaged_archive_fails() {
    let (project, whole) = (Project::new(), Archive::new().bytes());
    for (bytes, text) in
        [(&whole[..whole.len() - 4], ""), (&whole[..whole.len() / 2], "bin/tool"), (b"<html>", "neither")]
    {
        project.write("tool.tar.gz", bytes);
        Report::of(&project, &["tool.tar.gz"]).assert_fails_only("archive.unpacks", text);
    }
}

#[test]
fn an_archive_of_an_older_version_fails() {
    let project = packed();
    let distribution = project.read_json("executa.json")["distribution"].take();
    release(&project, "1.1.0");
    edit_json(&project, "executa.json", "/distribution", distribution);
    edit_json(&project, "manifest.json", "/version", json!("1.1.0"));
    Report::of(&project, &[]).assert_fails_only("archive.current", "`version` is \"1.0.0\", against \"1.1.0\"");
}

#[test]
fn a_listed_archive_is_held_to_its_entry() {
    let project = packed();
    let key = "/distribution/binary_artifacts";
    let entry = project.read_json("executa.json").pointer(key).unwrap()["windows-x86_64"].clone();
    edit_json(&project, "executa.json", key, json!({ "windows-arm64": entry }));
    Report::of(&project, &[]).assert_fails_only("archive.platform", "the archive is for windows-arm64");

    edit_json(&project, "executa.json", key, json!({ "windows-x64": entry }));
    edit_json(&project, "executa.json", &format!("{key}/windows-x64/entrypoint"), json!("bin/notes"));
    Report::of(&project, &[]).assert_fails_only("archive.entrypoint", "executa.json says bin/notes");
}

#[test]
fn absolute_paths_are_not_written() {
    let project = Project::new();
    let outside = project.outside("escaped");
    let mut archive = Archive::new();
    archive.add(outside.to_str().unwrap(), EntryType::Regular, "x");
    archive.check(&project).assert_fails_only("archive.paths", "escaped");

    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for name in [outside.to_str().unwrap(), "C:/escaped"] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(b"x").unwrap();
    }
    project.write("tool.zip", zip.finish().unwrap().into_inner());
    let evidence = Report::of(&project, &["tool.zip"]).about("archive.paths");
    assert_contains(&evidence, outside.to_str().unwrap());
    assert_contains(&evidence, "C:/escaped");
    assert!(!outside.exists());
}

#[test]
fn a_name_that_windows_misreads_fails_unless_the_archive_is_for_another_system() {
    let (mut archive, project) = (Archive::new(), Project::new());
    let names = [("data/12:00.json", "has ':'"), ("lib/aux.js", "AUX, which is a device"), ("notes.", "ends in a dot")];
    names.iter().for_each(|(name, _)| archive.add(name, EntryType::Regular, "x"));
    archive.check(&project).assert_clean_but_for_blocked(&["behaviour.invoke"]);
    for file in ["tool-windows-x86_64.tar.gz", "tool.tar.gz"] {
        project.write(file, archive.bytes());
        let evidence = Report::of(&project, &[file]).about("archive.paths");
        names.iter().for_each(|(_, cause)| assert_contains(&evidence, cause));
    }
    archive.add("C:escaped", EntryType::Regular, "x");
    archive.check(&project).assert_fails_only("archive.paths", "C:escaped");
}
