use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use crate::agent;
use crate::config::Config;
use crate::protocol::Manifest;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  executa-wasm describe tool.wasm")]
pub struct Args {
    /// A .wasm file, a config file, or a folder that holds executa-wasm.toml
    #[arg(default_value = ".")]
    target: PathBuf,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let manifest = agent::describe(Config::load(&args.target)?)?;
    writeln!(std::io::stdout(), "{}", manifest.pretty())?;
    Manifest::parse(&manifest.to_bytes())?;
    Ok(ExitCode::SUCCESS)
}
