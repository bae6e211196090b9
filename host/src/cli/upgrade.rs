use std::path::PathBuf;
use std::process::ExitCode;

use crate::author::sdk;

#[derive(clap::Args)]
#[command(
    after_help = "If you have changed one of the SDK's files, it names that file and writes nothing.\n\nExample:\n  executa-wasm upgrade hello"
)]
pub struct Args {
    /// The project's folder
    #[arg(default_value = ".", value_hint = clap::ValueHint::DirPath)]
    dir: PathBuf,
    /// Replace changed files too, and keep each as FILE.orig
    #[arg(long)]
    force: bool,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    sdk::upgrade(&args.dir, args.force)?;
    Ok(ExitCode::SUCCESS)
}
