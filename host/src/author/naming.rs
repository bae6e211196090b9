//! Turning a folder's name into a module's, and a path into a word for a shell.

use std::path::Path;

use anyhow::{Context, Result};

const MAX_NAME_CHARS: usize = 40;

/// Names that cargo forbids for a program, or that the starter projects depend on.
const TAKEN: [&str; 7] = ["build", "deps", "examples", "incremental", "executa", "executa-macros", "serde"];

/// A name that is valid as a module, a crate, an npm package and a slug: `[a-z][a-z0-9-]*`.
pub(super) fn for_folder(dir: &Path) -> Result<String> {
    let resolved = match dir.file_name() {
        Some(_) => dir.to_owned(),
        None => dir.canonicalize().with_context(|| format!("cannot open {}", dir.display()))?,
    };
    Ok(from_text(&resolved.file_name().unwrap_or_default().to_string_lossy()))
}

fn from_text(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut name = words.collect::<Vec<_>>().join("-").to_ascii_lowercase();
    if !name.starts_with(|c: char| c.is_ascii_lowercase()) || TAKEN.contains(&name.as_str()) {
        name.insert_str(0, "my-");
    }
    if name == "my-" {
        name.push_str("tool");
    }
    name.truncate(MAX_NAME_CHARS);
    name.trim_end_matches('-').to_owned()
}

/// `path` as it must be typed in a command that we suggest.
pub(super) fn shell_word(path: &Path) -> String {
    let text = path.display().to_string();
    let text = if text.starts_with('-') { format!("./{text}") } else { text };
    let is_plain = |c: char| c.is_alphanumeric() || "-_./:".contains(c) || c == std::path::MAIN_SEPARATOR;
    if text.chars().all(is_plain) {
        text
    } else if cfg!(windows) {
        format!("\"{text}\"")
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_folder_name_gives_a_valid_name() {
        for (folder, name) in [
            ("hello", "hello"),
            ("My Tool_v2.0", "my-tool-v2-0"),
            ("\"; {{name}} $(x)", "name-x"),
            ("3d", "my-3d"),
            ("build", "my-build"),
            ("工具", "my-tool"),
            (&format!("{}-b", "a".repeat(39)), &"a".repeat(39)),
        ] {
            assert_eq!(from_text(folder), name);
        }
    }

    #[test]
    #[cfg(unix)]
    fn suggested_paths_survive_the_shell() {
        for (path, word) in [("a/b", "a/b"), ("-a", "./-a"), ("it's $x", r"'it'\''s $x'")] {
            assert_eq!(shell_word(Path::new(path)), word);
        }
    }
}
