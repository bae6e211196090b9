//! Takes out of installed packages what the guest cannot use or what differs between installs, and sums up the rest.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use crate::author::build::python::source::Source;

const EXTENSION_MODULES: [&str; 2] = ["so", "pyd"];
const OTHER_COMPILED: [&str; 5] = ["dylib", "dll", "exe", "a", "pyc"];
/// How ELF and Mach-O files start.
const NATIVE_MAGIC: [&[u8]; 2] = [b"\x7fELF", b"\xcf\xfa\xed\xfe"];
/// What an installer, or the build of a wheel, adds at the top and in a `.dist-info` folder.
const INSTALLERS_OWN: [&str; 3] = ["bin", "Scripts", ".lock"];
const INSTALLERS_NOTES: [&str; 7] =
    ["INSTALLER", "REQUESTED", "WHEEL", "direct_url.json", "uv_cache.json", "uv_build.json", "sboms"];

/// Gives each top-level name that lost compiled code, with its distribution.
pub(super) fn prune(site: &Path) -> Result<BTreeMap<String, String>> {
    let mut records = Vec::new();
    for path in files(site)? {
        if is_useless(&path) || is_native(&site.join(&path))? {
            fs::remove_file(site.join(&path))?;
        } else if let Some(folder) = path.strip_suffix(".dist-info/RECORD").filter(|folder| !folder.contains('/')) {
            records.push((folder.split('-').next().unwrap_or_default().to_owned(), site.join(&path)));
        }
    }
    for folder in WalkDir::new(site).min_depth(1).contents_first(true).into_iter().flatten() {
        // Only an empty folder goes: it would be taken for a namespace package.
        _ = fs::remove_dir(folder.path());
    }

    let mut native = BTreeMap::new();
    for (distribution, record) in records {
        let text = String::from_utf8_lossy(&fs::read(&record)?).into_owned();
        let mut kept = Vec::new();
        for line in text.lines() {
            let path = line.rsplitn(3, ',').last().unwrap_or_default().trim_matches('"');
            let top = path.split('/').next().unwrap_or_default();
            if has_extension(path, &EXTENSION_MODULES) && !top.ends_with(".libs") {
                native.insert(top.split('.').next().unwrap_or_default().to_owned(), distribution.clone());
            } else if !top.starts_with('.') && site.join(path).is_file() {
                kept.push(format!("{line}\n"));
            }
        }
        kept.sort();
        fs::write(record, kept.concat())?;
    }
    Ok(native)
}

/// Of every file's path and content.
pub(super) fn digest(site: &Path) -> Result<String> {
    let mut digest = Sha256::new();
    for path in files(site)? {
        digest.update(Sha256::digest(&path));
        digest.update(Sha256::digest(fs::read(site.join(&path))?));
    }
    Ok(format!("{:x}", digest.finalize()))
}

/// The top-level modules that any of the files may import.
pub(super) fn imports(site: &Path) -> Result<BTreeSet<String>> {
    let mut imports = BTreeSet::new();
    for path in files(site)?.into_iter().filter(|path| path.ends_with(".py")).map(|path| site.join(path)) {
        let source = Source::read(&path, &fs::read(&path)?);
        imports.extend(source.top_level_imports().filter(|_| !source.is_test_of(site)).map(str::to_owned));
    }
    Ok(imports)
}

/// Sorted, and with `/` between names.
fn files(site: &Path) -> Result<Vec<String>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(site).sort_by_file_name() {
        let entry = entry?;
        if !entry.file_type().is_dir() {
            let names = entry.path().strip_prefix(site)?.iter().map(|name| name.to_string_lossy());
            files.push(Vec::from_iter(names).join("/"));
        }
    }
    Ok(files)
}

fn is_useless(path: &str) -> bool {
    let mut names = path.split('/');
    let (top, second) = (names.next().unwrap_or_default(), names.next().unwrap_or_default());
    INSTALLERS_OWN.contains(&top)
        // A wheel keeps the C libraries that it links in `NAME.libs`.
        || top.ends_with(".libs")
        || (top.ends_with(".dist-info") && INSTALLERS_NOTES.contains(&second))
        || has_extension(path, &EXTENSION_MODULES)
        || has_extension(path, &OTHER_COMPILED)
}

fn is_native(path: &Path) -> Result<bool> {
    let content = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(NATIVE_MAGIC.iter().any(|magic| content.starts_with(magic)))
}

fn has_extension(path: &str, extensions: &[&str]) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| extensions.contains(&extension))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn native_code_is_left_out_and_named() {
        let kept = ["a-1.0.dist-info/METADATA", "a-1.0.dist-info/RECORD", "tz/Oslo", "yaml/__init__.py"];
        let left = [
            "yaml/_yaml.abi3.so",
            "_cffi.abi3.so",
            "np.libs/blas.so",
            "a-1.0.dist-info/direct_url.json",
            "bin/a",
            "yaml/tool",
        ];
        let folder = tempfile::tempdir().unwrap();
        let site = folder.path();
        let record = |files: &[&str]| String::from_iter(files.iter().map(|file| format!("{file},,\n")));
        for file in kept.iter().chain(&left) {
            fs::create_dir_all(site.join(file).parent().unwrap()).unwrap();
            fs::write(site.join(file), if *file == "yaml/tool" { "\x7fELF" } else { "" }).unwrap();
        }
        fs::write(site.join(kept[1]), record(&left) + &record(&kept)).unwrap();

        let native = prune(site).unwrap();
        assert_eq!(native, BTreeMap::from(["_cffi", "yaml"].map(|name| (name.into(), "a".into()))));
        assert_eq!(files(site).unwrap(), kept);
        assert_eq!(fs::read_to_string(site.join(kept[1])).unwrap(), record(&kept));
        assert!(!site.join("bin").exists());
    }
}
