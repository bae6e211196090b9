use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use crate::author::inspect;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  executa-wasm inspect hello/hello.wasm")]
pub struct Args {
    /// The .wasm file
    module: PathBuf,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    writeln!(std::io::stdout(), "{}", inspect::report(&args.module)?)?;
    Ok(ExitCode::SUCCESS)
}
