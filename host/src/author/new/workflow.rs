//! The GitHub workflow that `new --ci` adds.

use std::path::Path;

use anyhow::{Context, Result};

use super::starter::StarterFile;
use crate::author::language::Language;
use crate::config::{Config, ModuleConfig};

pub(super) const PATH: &str = ".github/workflows/executa.yml";
const TEMPLATE: &str = include_str!("workflow.yml.in");

const RUST: &str = "      - run: rustup target add wasm32-wasip1";
const GO: &str = "      - uses: actions/setup-go@v7
        with:
          go-version: \"1.26\"
          cache: false";
const NODE: &str = "      - uses: actions/setup-node@v7
        with:
          node-version: 22";
const PYTHON: &str = "      - uses: actions/setup-python@v7
        with:
          python-version: \"3.13\"
      - run: pip install componentize-py==0.25.1";
const C: &str = "      - run: pipx install ziglang";
const OTHER: &str = "      # Install the compiler that the config's `build` names here.";

/// `languages` has `None` for a compiler that `build` does not know.
pub(super) fn file(config: &Config, languages: impl Iterator<Item = Option<Language>>) -> Result<StarterFile> {
    let mut toolchains = Vec::from_iter(languages.map(|language| match language {
        Some(Language::Rust) => RUST,
        Some(Language::Go) => GO,
        Some(Language::Js | Language::Ts) => NODE,
        Some(Language::Python) => PYTHON,
        Some(Language::C) => C,
        None => OTHER,
    }));
    toolchains.sort_unstable();
    toolchains.dedup();
    let signing = config.modules.iter().map(|module| signing(config, module)).collect::<Result<Vec<_>>>()?;
    let text = TEMPLATE.replace("{{toolchains}}", &toolchains.join("\n")).replace("{{signing}}", &signing.join("\n"));
    Ok(StarterFile { path: PATH.into(), text })
}

/// GitHub expands `${{ … }}` before the shell sees any quotes, so only plain paths are written.
fn signing(config: &Config, module: &ModuleConfig) -> Result<String> {
    let is_plain = |path: &String| path.chars().all(|c| c.is_alphanumeric() || "-_./ ".contains(c));
    let path = module.path.strip_prefix(config.folder()).ok().and_then(Path::to_str).map(|it| it.replace('\\', "/"));
    let path = path.filter(is_plain).with_context(|| {
        format!(
            "for a workflow, `path` under {} must be relative, in letters, digits, spaces and `-_./`",
            module.table()
        )
    })?;
    Ok(format!("          executa-wasm sign './{path}' --name='{}' --key \"$key\"", module.name))
}
