//! The files of a new project.

use std::env;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::author::language::Language;
use crate::author::{cases, listing, starters};
use crate::config::{self, Config, ConfigError};

pub(super) const GITIGNORE: &str = ".gitignore";

const CONFIG: &str = include_str!("executa-wasm.toml.in");
const CASE: &str = include_str!("greet.json");
const PLACEHOLDER: &str = "{{name}}";
/// Keeps tools from taking a template such as `Cargo.toml.in` for the real thing.
const TEMPLATE_SUFFIX: &str = ".in";
const PROGRAM: &str = "executa-wasm";

pub(super) struct StarterFile {
    pub(super) path: PathBuf,
    pub(super) text: String,
}

/// `name` must come from [`crate::author::naming`], since it goes into source code unescaped.
pub(super) fn files(name: &str, language: Language) -> Vec<StarterFile> {
    let mut texts = vec![
        (config::FILE_NAME.to_owned(), CONFIG.to_owned()),
        (listing::FILE_NAME.to_owned(), listing(name)),
        (GITIGNORE.to_owned(), format!("*.wasm\n*.key\n/dist/\n{}", ignored(language))),
    ];
    texts.push((format!("{}/greet.json", cases::FOLDER), CASE.to_owned()));
    texts.extend(
        starters::files(language).into_iter().map(|(path, bytes)| (path, String::from_utf8_lossy(bytes).into())),
    );
    // In an SDK's code, the placeholder would be a format string.
    let filled = texts.iter().map(|(path, text)| StarterFile {
        path: path.trim_end_matches(TEMPLATE_SUFFIX).into(),
        text: if starters::is_sdk(path) { text.clone() } else { text.replace(PLACEHOLDER, name) },
    });
    filled.collect()
}

/// The config among [`files`].
pub(super) fn config(name: &str) -> Result<Config, ConfigError> {
    Config::parse(CONFIG.replace(PLACEHOLDER, name).as_bytes(), &Path::new("project").join(config::FILE_NAME))
}

fn listing(name: &str) -> String {
    let mut listing =
        listing::first_value(name, &json!({ "version": "0.1.0", "description": "Greets people by name." }));
    listing["command"][0] = launcher().into();
    listing["manifest_file"] = listing::DEFAULT_MANIFEST_FILE.into();
    format!("{listing:#}\n")
}

/// The bare name suits every machine that shares the project, but only works once it is on `PATH`.
fn launcher() -> String {
    let own_path = env::current_exe().ok().filter(|_| which::which(PROGRAM).is_err());
    own_path.and_then(|path| path.into_os_string().into_string().ok()).unwrap_or_else(|| PROGRAM.to_owned())
}

fn ignored(language: Language) -> &'static str {
    match language {
        Language::Rust => "/target/\n",
        Language::Python => "/.venv/\n__pycache__/\n",
        Language::Js | Language::Ts => "node_modules/\n",
        Language::Go | Language::C => "",
    }
}
