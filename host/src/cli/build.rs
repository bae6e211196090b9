use std::path::PathBuf;
use std::process::ExitCode;

use crate::author::build;

#[derive(clap::Args)]
#[command(after_help = "\
The language is told by Cargo.toml, go.mod, main.py, main.c or package.json.
A build that fails leaves the last module in place.

Example:
  executa-wasm build hello")]
pub struct Args {
    /// The project's folder
    #[arg(default_value = ".", value_hint = clap::ValueHint::DirPath)]
    dir: PathBuf,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    build::build(&args.dir)?;
    Ok(ExitCode::SUCCESS)
}
