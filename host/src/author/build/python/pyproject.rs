//! `pyproject.toml`, and the other text files that describe a Python project.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, bail, ensure};
use encoding_rs::UTF_8;
use toml::{Table, Value};

pub(super) const FILE_NAME: &str = "pyproject.toml";
const BLOCK_START: &str = "# /// script";
const BLOCK_END: &str = "# ///";

/// Every tool has a table of its own in this file, so it is kept untyped and asked by dotted key.
#[derive(Clone, Default)]
pub(super) struct PyProject {
    pub(super) path: PathBuf,
    table: Table,
}

impl PyProject {
    pub(super) fn read(dir: &Path) -> Result<Option<Self>> {
        let path = dir.join(FILE_NAME);
        Ok(read_toml(&path)?.map(|table| Self { path, table }))
    }

    /// A script's inline metadata (PEP 723), as the `pyproject.toml` that would say the same. Empty if it has none.
    pub(super) fn of_script(script: &Path) -> Result<Self> {
        let text = read_text(script)?.unwrap_or_default();
        let from_start = text.lines().map(str::trim_end).skip_while(|line| *line != BLOCK_START).skip(1);
        let comments = Vec::from_iter(from_start.take_while(|line| line.starts_with('#')));
        let end = comments.iter().position(|line| *line == BLOCK_END).unwrap_or(0);
        let block = Vec::from_iter(comments[..end].iter().map(|line| &line[1..])).join("\n");
        let mut table: Table =
            block.parse().with_context(|| format!("correct the block `{BLOCK_START}` in {}", script.display()))?;
        let project = Table::from_iter(table.remove_entry("dependencies"));
        table.insert("project".into(), project.into());
        Ok(Self { path: script.into(), table })
    }

    /// Each command's name, and the `module:function` that it runs.
    pub(super) fn scripts(&self) -> Vec<(String, String)> {
        let mut scripts: Vec<(String, String)> = Vec::new();
        for (name, script) in self.entries("project.scripts").chain(self.entries("tool.poetry.scripts")) {
            // Poetry also takes a table, which may name a file to copy in place of a function.
            let is_file = script.get("type").and_then(Value::as_str) == Some("file");
            let target = script.get("reference").or(script.get("callable")).unwrap_or(script).as_str();
            if let Some(target) = target.filter(|_| !is_file && scripts.iter().all(|(known, _)| known != name)) {
                let without_extras = target.split('[').next().unwrap_or_default();
                scripts.push((name.clone(), without_extras.split_whitespace().collect()));
            }
        }
        scripts
    }

    pub(super) fn get(&self, key: &str) -> Option<&Value> {
        let mut parts = key.split('.');
        let first = self.table.get(parts.next()?)?;
        parts.try_fold(first, |value, part| value.get(part))
    }

    pub(super) fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    /// The members of a table, or none if there is no such table.
    pub(super) fn entries(&self, key: &str) -> impl Iterator<Item = (&String, &Value)> + use<'_> {
        self.get(key).and_then(Value::as_table).into_iter().flatten()
    }
}

pub(super) fn requirement_list(list: &Value) -> Result<Vec<&str>> {
    let Some(values) = list.as_array() else { bail!("dependencies are a list such as [\"requests>=2\"], not {list}") };
    ensure!(values.iter().all(Value::is_str), "each dependency is a string such as \"requests>=2\": {list}");
    Ok(strings(Some(list)).collect())
}

/// The items of a list, or the one value that stands for a list of one.
pub(super) fn items(value: Option<&Value>) -> impl Iterator<Item = &Value> {
    value.into_iter().flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice))
}

pub(super) fn strings(value: Option<&Value>) -> impl Iterator<Item = &str> {
    items(value).filter_map(Value::as_str)
}

pub(super) fn read_toml(path: &Path) -> Result<Option<Table>> {
    let parsed = read_text(path)?.map(|text| text.parse()).transpose();
    parsed.with_context(|| format!("cannot read {}", path.display()))
}

/// Gives `None` for a file that is not there. PowerShell saves `pip freeze >` as UTF-16, with a byte order mark.
pub(super) fn read_text(path: &Path) -> Result<Option<String>> {
    let bytes = match fs::read(path) {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        read => read.with_context(|| format!("cannot read {}", path.display()))?,
    };
    let (text, _, _) = UTF_8.decode(&bytes);
    if text.contains('\0') {
        bail!("cannot read {}: this is not UTF-8 text; save the file as UTF-8", path.display());
    }
    Ok(Some(text.replace("\r\n", "\n").replace('\r', "\n")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scripts_come_from_the_standard_table_and_from_poetrys() {
        let folder = tempfile::tempdir().unwrap();
        assert!(PyProject::read(folder.path()).unwrap().is_none());
        let text = "\u{feff}[project.scripts]\r\na = 'a : main [x]'\r\n[tool.poetry.scripts]\r\na = 'old:main'\r\n\
                    b = { reference = 'b:run', type = 'console' }\r\nc = { reference = 'c.sh', type = 'file' }\r\n";
        fs::write(folder.path().join(FILE_NAME), text).unwrap();
        let scripts = PyProject::read(folder.path()).unwrap().unwrap().scripts();
        assert_eq!(scripts, [("a".into(), "a:main".into()), ("b".into(), "b:run".into())]);
    }
}
