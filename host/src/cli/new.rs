use std::path::PathBuf;
use std::process::ExitCode;

use crate::author::language::Language;
use crate::author::new;

#[derive(clap::Args)]
#[command(
    after_help = "No file is ever overwritten.\n\nExamples:\n  executa-wasm new hello --lang rust\n  executa-wasm new . --ci"
)]
pub struct Args {
    /// The project's folder, which also gives it its name
    #[arg(value_hint = clap::ValueHint::DirPath)]
    dir: PathBuf,
    /// The language to write the tool in
    #[arg(long, ignore_case = true, required_unless_present = "ci")]
    lang: Option<Language>,
    /// Add a GitHub workflow that builds, tests, signs, packs and checks the tool; with no --lang, to a project that exists
    #[arg(long)]
    ci: bool,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    match args.lang {
        Some(language) => new::create(&args.dir, language, args.ci)?,
        None => new::add_workflow(&args.dir)?,
    }
    Ok(ExitCode::SUCCESS)
}
