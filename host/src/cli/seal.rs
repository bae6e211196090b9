use std::path::PathBuf;
use std::process::ExitCode;

use crate::author::build;

#[derive(clap::Args)]
#[command(after_help = "\
It runs the module, asks it for its manifest, and adds that to the file.

Example:
  executa-wasm seal zig-out/bin/notes.wasm")]
pub struct Args {
    /// The .wasm file
    module: PathBuf,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    build::seal(&args.module)?;
    Ok(ExitCode::SUCCESS)
}
