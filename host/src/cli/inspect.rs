use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use crate::author::inspect;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  executa-wasm inspect hello\n  executa-wasm inspect hello/hello.wasm")]
pub struct Args {
    /// A project's folder or config, an archive, or a .wasm file
    #[arg(default_value = ".")]
    path: PathBuf,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    writeln!(std::io::stdout(), "{}", inspect::report(&args.path)?)?;
    Ok(ExitCode::SUCCESS)
}
