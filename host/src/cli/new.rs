use std::path::PathBuf;
use std::process::ExitCode;

use crate::author::language::Language;
use crate::author::new;

#[derive(clap::Args)]
#[command(after_help = "No file is ever overwritten.\n\nExample:\n  executa-wasm new hello --lang rust")]
pub struct Args {
    /// The project's folder, which also gives it its name
    #[arg(value_hint = clap::ValueHint::DirPath)]
    dir: PathBuf,
    /// The language to write the tool in
    #[arg(long, ignore_case = true)]
    lang: Language,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    new::create(&args.dir, args.lang)?;
    Ok(ExitCode::SUCCESS)
}
