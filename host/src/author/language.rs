//! The languages that `new` and `build` know.

use std::path::Path;

pub const JS_EXTENSIONS: [&str; 8] = ["js", "cjs", "mjs", "jsx", "ts", "cts", "mts", "tsx"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Language {
    Rust,
    #[value(alias = "golang")]
    Go,
    #[value(alias = "py")]
    Python,
    #[value(alias = "javascript")]
    Js,
    // Only `new` tells it from JavaScript.
    #[value(alias = "typescript")]
    Ts,
    C,
}

impl Language {
    /// The file that marks a project as each language's. The first one found
    /// decides: `package.json` is last because projects in any language keep
    /// one for their tooling. `build` also knows Python and JavaScript projects that have none.
    pub const MARKERS: [(&str, Self); 5] = [
        ("Cargo.toml", Self::Rust),
        ("go.mod", Self::Go),
        ("main.py", Self::Python),
        ("main.c", Self::C),
        ("package.json", Self::Js),
    ];

    pub fn of_project(dir: &Path) -> Option<Self> {
        let marker = Self::MARKERS.iter().find(|(file, _)| dir.join(file).is_file());
        marker.map(|&(_, language)| language)
    }

    /// The name that `--lang` takes, which is also that of the template's folder.
    pub fn key(self) -> &'static str {
        match self {
            Self::Rust => "rust",
            Self::Go => "go",
            Self::Python => "python",
            Self::Js => "js",
            Self::Ts => "ts",
            Self::C => "c",
        }
    }
}
