//! Whether the Agent would find an archive's entrypoint, and could run it.

use std::fs;

use serde_json::Value;

use super::unpack::Unpacked;
use crate::author::check::json::read_json;
use crate::author::pack::ARCHIVE_MANIFEST;
use crate::author::platform::{self, Platform};
use crate::protocol::finding::{Findings, Rule, quote, quote_field};

pub const LAYOUT: Rule = Rule("archive.layout");
pub const ENTRYPOINT: Rule = Rule("archive.entrypoint");
pub const MODES: Rule = Rule("archive.modes");
pub const PLATFORM: Rule = Rule("archive.platform");

const OWNER_EXECUTES: u32 = 0o100;
const SET_ID_OR_OTHERS_WRITE: u32 = 0o6002;
const USE_PACK: &str = "make the archive with `executa-wasm pack`";

/// The archive manifest.
pub fn manifest(unpacked: &Unpacked, found: &mut Findings) -> Option<Value> {
    if unpacked.file(ARCHIVE_MANIFEST).is_none() {
        let wrapper = unpacked.files.keys().find_map(|path| path.strip_suffix(ARCHIVE_MANIFEST)?.strip_suffix('/'));
        found.add(match wrapper {
            Some(folder) => {
                LAYOUT.fail(format!("the files are wrapped in the folder {folder}/"), "archive what the folder holds")
            }
            None => LAYOUT.fail(format!("there is no {ARCHIVE_MANIFEST} at the root"), USE_PACK),
        });
        return None;
    }
    let manifest = read_json(&unpacked.root().join(ARCHIVE_MANIFEST), LAYOUT, found)?;
    for key in ["name", "version"] {
        if manifest[key].as_str().is_none_or(str::is_empty) {
            let evidence = format!("`{key}` in {ARCHIVE_MANIFEST} is {}", quote_field(manifest.get(key)));
            found.add(LAYOUT.fail(evidence, "give it as a string"));
        }
    }
    found.otherwise_pass(LAYOUT, format!("{ARCHIVE_MANIFEST} is at the root, with a name and a version"));
    Some(manifest)
}

/// The file that the Agent would start. `listed` is the entrypoint in `executa.json`.
pub fn entrypoint(
    unpacked: &Unpacked,
    manifest: &Value,
    platform: Option<Platform>,
    listed: Option<&str>,
    found: &mut Findings,
) -> Option<String> {
    let declared = &manifest["runtime"]["binary"]["entrypoint"];
    let keys = platform.into_iter().flat_map(|platform| [platform.key(), platform.os()]).chain(["default"]);
    let declared = declared.as_str().or_else(|| keys.into_iter().find_map(|key| declared[key].as_str()));
    let set_it = format!("set `runtime.binary.entrypoint` in {ARCHIVE_MANIFEST} to the executable's path");
    let name = manifest["name"].as_str().unwrap_or_default();
    let candidates = match declared.or(listed) {
        Some(path) => vec![path.to_owned()],
        None => vec![format!("bin/{name}"), format!("bin/{name}.exe"), name.to_owned(), format!("{name}.exe")],
    };
    let Some(file) = candidates.iter().find_map(|path| unpacked.file(path)) else {
        found.add(ENTRYPOINT.fail(format!("the archive has no file {}", candidates.join(" or ")), set_it));
        return None;
    };
    if declared.is_none() {
        found.add(ENTRYPOINT.note(format!("{ARCHIVE_MANIFEST} names no entrypoint"), set_it));
    }
    found.add(match listed.filter(|listed| unpacked.file(listed).as_ref() != Some(&file)) {
        Some(listed) => {
            ENTRYPOINT.fail(format!("the archive starts {file}, and executa.json says {listed}"), "set the two alike")
        }
        None => ENTRYPOINT.pass(format!("the Agent starts {file}")),
    });
    Some(file)
}

pub fn modes(unpacked: &Unpacked, manifest: &Value, entrypoint: &str, found: &mut Findings) {
    let permissions = &manifest["runtime"]["binary"]["permissions"];
    if !permissions.is_null() && !permissions.is_object() {
        found.add(MODES.fail(format!("`permissions` is {}", quote(permissions)), "make it a map from path to mode"));
    }
    let mut modes: Vec<_> =
        unpacked.files.iter().filter_map(|(path, mode)| Some((path.clone(), (*mode)?, "stored with"))).collect();
    for (path, text) in permissions.as_object().into_iter().flatten() {
        let mode = text.as_str().and_then(|text| u32::from_str_radix(text.trim_start_matches("0o"), 8).ok());
        match (unpacked.file(path), mode) {
            (Some(file), Some(mode)) => modes.push((file, mode, "given in `permissions`")),
            (None, _) => found
                .add(MODES.fail(format!("`permissions` names {path}, which the archive lacks"), "remove that entry")),
            (_, None) => found.add(
                MODES.fail(format!("the mode of {path} is {}", quote(text)), "write it as a string, such as \"0o755\""),
            ),
        }
    }
    for (path, mode, how) in modes {
        let evidence = |what| format!("{path} is {how} mode {:o}, so {what}", mode & 0o7777);
        if path == entrypoint && mode & OWNER_EXECUTES == 0 && !entrypoint.ends_with(".exe") {
            found.add(MODES.fail(evidence("it is not executable"), "use mode 755"));
        } else if mode & SET_ID_OR_OTHERS_WRITE != 0 {
            found.add(MODES.fail(evidence("it is set-id or anyone may change it"), "use mode 755 or 644"));
        }
    }
    found.otherwise_pass(MODES, "the entrypoint is executable, and no file is set-id or writable by all");
}

/// Says whether this machine can start the entrypoint.
pub fn platform(unpacked: &Unpacked, entrypoint: &str, key: Option<Platform>, found: &mut Findings) -> bool {
    let bytes = fs::read(unpacked.root().join(entrypoint)).unwrap_or_default();
    if bytes.starts_with(b"#!") && !key.is_some_and(Platform::is_windows) {
        found.add(
            PLATFORM
                .blocked(format!("{entrypoint} is a script, whose interpreter a user may lack"), "ship an executable"),
        );
        return cfg!(unix) && key.is_none_or(|key| Some(key) == Platform::current());
    }
    let runs_on = match Platform::of_executable(&bytes) {
        Ok(runs_on) => runs_on,
        Err(error) => {
            found.add(PLATFORM.fail(format!("{entrypoint} cannot be started: {error}"), USE_PACK));
            return false;
        }
    };
    let built_for = format!("{entrypoint} is built for {}", platform::keys(&runs_on));
    found.add(match key {
        Some(key) if runs_on.contains(&key) => PLATFORM.pass(built_for),
        Some(key) => PLATFORM.fail(format!("{built_for}, and the archive is for {key}"), USE_PACK),
        None => PLATFORM
            .blocked(format!("{built_for}, and the archive has no platform key"), "put the key in the file's name"),
    });
    if let Some(version) = platform::recent_glibc(&bytes) {
        let evidence = format!("{entrypoint} needs glibc {version}, which older distributions lack");
        found.add(PLATFORM.note(evidence, "pack with --hosts and a release's binaries"));
    }
    !found.failed(PLATFORM) && Platform::current().is_some_and(|own| runs_on.contains(&own))
}
