use std::path::PathBuf;
use std::process::ExitCode;

use crate::author::build;

#[derive(clap::Args)]
#[command(after_help = "\
The language is told by the project's files: Rust, Go, Python, C or JavaScript.
A build that fails leaves the last module in place.

Example:
  executa-wasm build hello
  executa-wasm build --entry notes_plugin:main")]
pub struct Args {
    /// The project's folder
    #[arg(default_value = ".", value_hint = clap::ValueHint::DirPath)]
    dir: PathBuf,
    /// The program, where the project does not say: a file, a package or module:function
    #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    entry: Option<String>,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    build::build(&args.dir, args.entry.as_deref())?;
    Ok(ExitCode::SUCCESS)
}
