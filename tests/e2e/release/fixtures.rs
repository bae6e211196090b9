//! Projects to pack, hosts to pack them with, and a reader for the result.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{Finished, Flavour, Project, Server, puppet_variant, repository};

pub const PLATFORMS: [&str; 5] = ["darwin-arm64", "darwin-x86_64", "linux-aarch64", "linux-x86_64", "windows-x86_64"];
pub const PACK_FOR_WINDOWS: [&str; 5] = ["pack", "--hosts", "../hosts", "--platform", "windows-x86_64"];

pub fn own_platform() -> String {
    match (std::env::consts::OS, std::env::consts::ARCH) {
        ("macos", "aarch64") => "darwin-arm64".to_owned(),
        ("macos", cpu) => format!("darwin-{cpu}"),
        (system, cpu) => format!("{system}-{cpu}"),
    }
}

/// The puppet as the sealed module `tool`, with an `executa.json`, and hosts in `../hosts`.
pub fn packable(settings: &str) -> Project {
    let project = Project::new();
    project.configure(settings);
    release(&project, "1.0.0");
    fs::create_dir(project.outside("hosts")).unwrap();
    for platform in PLATFORMS {
        put_host(&project, platform, &header_of_executable(platform));
    }
    project
}

/// Replaces the module and `executa.json` with those of another version.
pub fn release(project: &Project, version: &str) {
    project.write("tool.wasm", puppet_variant(Flavour::Preview1, json!({ "manifest": { "version": version } })));
    seal(project, "tool.wasm");
    let listing = json!({
        "slug": "notes", "name": "Notes", "version": version, "description": "Keeps notes.",
        "executa_type": "tool", "tool_id": "tool-dev-notes", "type": "binary",
    });
    project.write("executa.json", format!("{listing:#}\n"));
}

/// Signs with the project's key, which lies outside it, and gives the public key.
pub fn seal(project: &Project, module: &str) -> String {
    if !project.outside("key").exists() {
        project.run(&["keygen", "../key", "--no-password"]).ok();
    }
    project.run(&["sign", module, "--key", "../key"]).ok();
    fs::read_to_string(project.outside("key.pub")).unwrap().lines().nth(1).unwrap().to_owned()
}

/// Writes a host as a release names it, and the checksums of all that are there.
pub fn put_host(project: &Project, platform: &str, bytes: &[u8]) {
    let folder = project.outside("hosts");
    let suffix = if platform.starts_with("windows") { ".exe" } else { "" };
    fs::write(folder.join(format!("executa-wasm-{platform}{suffix}")), bytes).unwrap();
    let line = |entry: fs::DirEntry| {
        format!("{:x}  {}\n", Sha256::digest(fs::read(entry.path()).unwrap()), entry.file_name().display())
    };
    let sums: String = fs::read_dir(&folder).unwrap().map(Result::unwrap).map(line).collect();
    fs::write(folder.join("SHA256SUMS"), sums).unwrap();
}

/// Serves the files of a folder under /release/.
pub fn serve(folder: PathBuf) -> Server {
    Server::start(move |request, stream| {
        match request.line.strip_prefix("GET /release/").and_then(|name| fs::read(folder.join(name)).ok()) {
            Some(bytes) => Server::respond(stream, "200 OK", bytes),
            None => Server::respond(stream, "404 Not Found", ""),
        }
    })
}

/// Runs a script of `release/` on `../hosts`.
pub fn release_script(project: &Project, program: &str, script: &str, arguments: &[&str]) -> String {
    let script = repository().join("release").join(script);
    Finished::of(project.program(program).arg(script).arg("../hosts").args(arguments)).ok()
}

/// Just enough of an executable to show its format and CPU. `make dist-test` covers real ones.
pub fn header_of_executable(platform: &str) -> Vec<u8> {
    let fields: &[(usize, &[u8])] = match platform {
        "linux-x86_64" => &[(0, b"\x7fELF\x02\x01\x01"), (16, &[2, 0, 62, 0, 1])],
        "linux-aarch64" => &[(0, b"\x7fELF\x02\x01\x01"), (16, &[2, 0, 183, 0, 1])],
        "darwin-x86_64" => &[(0, b"\xcf\xfa\xed\xfe\x07\0\0\x01"), (12, &[2])],
        "darwin-arm64" => &[(0, b"\xcf\xfa\xed\xfe\x0c\0\0\x01"), (12, &[2])],
        "windows-x86_64" => &[(0, b"MZ"), (60, b"\x40\0\0\0PE\0\0\x64\x86"), (84, &[112, 0, 0x22, 0, 0x0b, 2])],
        other => panic!("no header for {other}"),
    };
    let mut bytes = vec![0; 256];
    for (at, field) in fields {
        bytes[*at..][..field.len()].copy_from_slice(field);
    }
    bytes
}

/// The mode and the bytes of each file in an archive.
pub fn files_in(archive: &Path) -> BTreeMap<String, (u32, Vec<u8>)> {
    let file = File::open(archive).unwrap();
    let bytes = |entry: &mut dyn Read| {
        let mut bytes = Vec::new();
        entry.read_to_end(&mut bytes).unwrap();
        bytes
    };
    let mut files = BTreeMap::new();
    if archive.extension().unwrap() == "zip" {
        let mut zip = zip::ZipArchive::new(file).unwrap();
        for index in 0..zip.len() {
            let mut entry = zip.by_index(index).unwrap();
            if entry.is_file() {
                files.insert(
                    entry.name().unwrap().into_owned(),
                    (entry.unix_mode().unwrap() & 0o7777, bytes(&mut entry)),
                );
            }
        }
    } else {
        for mut entry in tar::Archive::new(flate2::read::GzDecoder::new(file)).entries().unwrap().map(Result::unwrap) {
            if entry.header().entry_type().is_file() {
                let name = entry.path().unwrap().display().to_string();
                files.insert(name, (entry.header().mode().unwrap(), bytes(&mut entry)));
            }
        }
    }
    files
}

/// Sets what a JSON pointer names; the object that holds it must exist.
pub fn set(document: &mut Value, pointer: &str, value: Value) {
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    document.pointer_mut(parent).unwrap()[key] = value;
}

pub fn edit_json(project: &Project, path: &str, pointer: &str, value: Value) {
    let mut document = project.read_json(path);
    set(&mut document, pointer, value);
    project.write(path, format!("{document:#}"));
}

pub fn pack_all(project: &Project) -> Finished {
    project.run(&["pack", "--hosts", "../hosts"])
}
