use std::path::PathBuf;
use std::process::ExitCode;

use crate::agent::Until;
use crate::author::build::{self, Wanted};

#[derive(clap::Args)]
#[command(after_help = "\
The language is told by the project's files: Rust, Go, Python, C or JavaScript.
For any other, give the command as `build` in the config.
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
    /// Build only this module of the config
    #[arg(long, value_name = "NAME")]
    module: Option<String>,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let wanted = Wanted::Asked { module: args.module.as_deref(), entry: args.entry.as_deref() };
    build::build(&args.dir, wanted, &Until::Answered)?;
    Ok(ExitCode::SUCCESS)
}
