//! pip's `requirements.txt`. It is read here, not by uv, so that no name in it escapes the project's sources.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::marker::GUEST;
use super::name::checked_name;
use super::pip_options::PipOptions;
use super::requirement::{Requirement, Source, is_archive, parse_extras, split_location};
use crate::author::build::python::pyproject::read_text;

pub(super) const FILE_NAME: &str = "requirements.txt";
const SHORT_OPTIONS: [(&str, &str); 5] =
    [("-r", "requirement"), ("-c", "constraint"), ("-e", "editable"), ("-i", "index-url"), ("-f", "find-links")];
const FLAGS: [&str; 4] = ["no-index", "pre", "prefer-binary", "require-hashes"];
/// These choose among the files of a version, which is the build's own decision.
const IGNORED: [&str; 7] =
    ["no-binary", "only-binary", "prefer-binary", "require-hashes", "use-feature", "config-settings", "global-option"];

#[derive(Default)]
pub(super) struct RequirementsFile {
    /// One that is only a path or a URL has an empty name.
    pub(super) requirements: Vec<Requirement>,
    pub(super) constraints: Vec<Requirement>,
    /// By name, each as `sha256:HEX`.
    pub(super) hashes: BTreeMap<String, Vec<String>>,
    pub(super) options: PipOptions,
}

/// Where in the files the reader is.
#[derive(Clone)]
struct Position<'a> {
    /// Where pip would run, which is what a requirement's path starts from.
    base: &'a Path,
    open_files: Vec<PathBuf>,
    is_constraint: bool,
}

impl RequirementsFile {
    pub(super) fn read(path: &Path, base: &Path) -> Result<Self> {
        let mut file = Self::default();
        file.include(path, Position { base, open_files: Vec::new(), is_constraint: false })?;
        Ok(file)
    }

    pub(super) fn add_constraints(&mut self, path: &Path, base: &Path) -> Result<()> {
        self.include(path, Position { base, open_files: Vec::new(), is_constraint: true })
    }

    pub(super) fn add_line(&mut self, line: &str, base: &Path) -> Result<()> {
        self.read_line(line, base, &Position { base, open_files: Vec::new(), is_constraint: false })
    }

    fn include(&mut self, path: &Path, mut position: Position) -> Result<()> {
        let text = read_text(path)?.with_context(|| format!("{} does not exist", path.display()))?;
        let canonical = path.canonicalize()?;
        ensure!(!position.open_files.contains(&canonical), "{} includes itself", path.display());
        position.open_files.push(canonical);
        let folder = path.parent().unwrap_or(position.base);
        for (number, line) in logical_lines(&text) {
            let read = self.read_line(&expand_variables(&line), folder, &position);
            read.with_context(|| format!("{}, line {number}", path.display()))?;
        }
        Ok(())
    }

    fn read_line(&mut self, line: &str, folder: &Path, position: &Position) -> Result<()> {
        let (requirement, options) = split_options(line);
        let mut requirement = requirement.to_owned();
        let mut hashes = Vec::new();
        for (option, value) in parse_options(options)? {
            match option.as_str() {
                "requirement" | "constraint" => {
                    ensure!(!value.contains("://"), "save the file that this URL names in the project, and name that");
                    let is_constraint = position.is_constraint || option == "constraint";
                    self.include(&folder.join(value), Position { is_constraint, ..position.clone() })?;
                }
                "editable" => requirement = value,
                "hash" => hashes.push(checked_hash(value)?),
                "find-links" if folder.join(&value).exists() => {
                    self.options.find_links.push(folder.join(value).display().to_string())
                }
                option if IGNORED.contains(&option) => {}
                option => {
                    ensure!(self.options.set(option, &value, position.base), "pip has no option `--{option}` here")
                }
            }
        }
        if requirement.is_empty() {
            return Ok(());
        }
        let requirement = parse_requirement(&requirement, position.base)?;
        if !hashes.is_empty() && GUEST.satisfies(&requirement.marker)? {
            ensure!(!requirement.name.is_empty(), "a hash needs the package's name: write `NAME @ URL`");
            self.hashes.entry(requirement.name.clone()).or_default().extend(hashes);
        }
        if position.is_constraint { &mut self.constraints } else { &mut self.requirements }.push(requirement);
        Ok(())
    }
}

/// Without comments, joined where one ends in `\`, and each with the number of its start.
fn logical_lines(text: &str) -> Vec<(usize, String)> {
    let mut lines: Vec<(usize, String)> = Vec::new();
    let mut continues = false;
    for (index, line) in text.lines().enumerate() {
        let mut marks = line.match_indices('#').map(|(at, _)| &line[..at]);
        let line = marks.find(|before| before.is_empty() || before.ends_with(char::is_whitespace)).unwrap_or(line);
        let line = line.trim_end().replace(char::is_whitespace, " ");
        let content = line.strip_suffix('\\').unwrap_or(&line);
        match lines.last_mut() {
            Some((_, start)) if continues => start.push_str(content),
            _ => lines.push((index + 1, content.trim_start().into())),
        }
        continues = line.ends_with('\\');
    }
    lines
}

/// Like pip, leaves a `${NAME}` that is not set.
fn expand_variables(line: &str) -> String {
    let names = line.split("${").skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    names.fold(line.into(), |line, name| match env::var(name) {
        Ok(value) => line.replace(&format!("${{{name}}}"), &value),
        Err(_) => line,
    })
}

fn split_options(line: &str) -> (&str, &str) {
    let start = if line.starts_with('-') { 0 } else { line.find(" --").unwrap_or(line.len()) };
    (line[..start].trim(), line[start..].trim())
}

/// Each option's long name without dashes, and its value.
fn parse_options(mut text: &str) -> Result<Vec<(String, String)>> {
    let mut options = Vec::new();
    while !text.is_empty() {
        let option;
        (option, text) = text.split_at(text.find(" -").unwrap_or(text.len()));
        text = text.trim_start();
        let short = SHORT_OPTIONS.iter().find_map(|(short, long)| Some((*long, option.strip_prefix(short)?)));
        let long = option.strip_prefix("--").map(|option| option.split_once(['=', ' ']).unwrap_or((option, "")));
        let Some((name, value)) = short.or(long) else { bail!("pip has no option `{option}` here") };
        let value = if FLAGS.contains(&name) { "true" } else { value.trim().trim_matches(['"', '\'']) };
        ensure!(!value.is_empty(), "`--{name}` needs a value, or is not an option of pip's");
        options.push((name.into(), value.into()));
    }
    Ok(options)
}

fn checked_hash(hash: String) -> Result<String> {
    let is_valid = hash.split_once(':').is_some_and(|(algorithm, digest)| {
        algorithm.chars().all(char::is_alphanumeric) && digest.chars().all(|c| c.is_ascii_hexdigit())
    });
    ensure!(is_valid, "`{hash}` is not a hash such as `sha256:HEX`");
    Ok(hash.to_lowercase())
}

/// Beyond PEP 508, pip takes a bare path or URL.
fn parse_requirement(text: &str, base: &Path) -> Result<Requirement> {
    let start = text.split(['@', ';', '[']).next().unwrap_or_default().trim();
    if !(start.starts_with('.') || start.contains(['/', '\\', ':']) || is_archive(start)) {
        return Requirement::parse(text, base);
    }
    let (location, marker) = split_location(text);
    let (location, extras) =
        location.strip_suffix(']').and_then(|rest| rest.rsplit_once('[')).unwrap_or((location, ""));
    let egg = location.split(['#', '&']).find_map(|part| part.strip_prefix("egg="));
    let file = location.split(['#', '?']).next().and_then(|path| path.rsplit(['/', '\\']).next());
    let of_wheel = file.filter(|file| file.ends_with(".whl")).and_then(|file| file.split('-').next());
    GUEST.satisfies(marker)?;
    Ok(Requirement {
        name: egg.or(of_wheel).map(checked_name).transpose()?.unwrap_or_default(),
        extras: parse_extras(extras)?,
        versions: String::new(),
        marker: marker.into(),
        source: Some(Source::at(location, base)),
    })
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn includes_options_hashes_and_paths_are_read() {
        let folder = tempfile::tempdir().unwrap();
        let base = folder.path();
        fs::create_dir(base.join("more")).unwrap();
        let text = "# all\r\n-r more/a.txt\r\n-i http://127.0.0.1/s --pre\r\nSix==1 \\\r\n  --hash=sha256:AB \\\r\n\t--hash sha256:cd # why\r\n";
        let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        fs::write(base.join(FILE_NAME), utf16).unwrap();
        fs::write(base.join("more/a.txt"), "-cb.txt\n-e ./my lib[x]\ngit+https://example.test/r@v1#egg=R_r\n").unwrap();
        fs::write(base.join("more/b.txt"), "idna<4").unwrap();

        let file = RequirementsFile::read(&base.join(FILE_NAME), base).unwrap();
        assert_eq!(Vec::from_iter(file.requirements.iter().map(Requirement::name_and_extras)), ["[x]", "r-r", "six"]);
        assert_eq!(file.requirements[0].source, Some(Source::Folder(base.join("my lib"))));
        assert_eq!(file.hashes["six"], ["sha256:ab", "sha256:cd"]);
        assert_eq!(file.constraints[0].versions, "<4");
        assert_eq!((file.options.index_url.as_deref(), file.options.pre), (Some("http://127.0.0.1/s"), true));

        fs::write(base.join("more/b.txt"), "\n-r a.txt").unwrap();
        let error = format!("{:#}", RequirementsFile::read(&base.join(FILE_NAME), base).err().unwrap());
        assert!(error.contains("b.txt, line 2") && error.contains("includes itself"), "{error}");
    }
}
