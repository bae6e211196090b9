use std::path::PathBuf;
use std::process::ExitCode;

use crate::agent::Until;
use crate::author::{interrupt, test};

#[derive(clap::Args)]
#[command(after_help = "\
It rebuilds what has changed, and replays DIR/tests/*.json. Each case has a fresh /home and storage, and no network.
The exit status is 1 when a case fails. `call --record` writes a case.

Examples:
  executa-wasm test hello
  executa-wasm test --only greet --update")]
pub struct Args {
    /// The project's folder
    #[arg(default_value = ".", value_hint = clap::ValueHint::DirPath)]
    dir: PathBuf,
    /// Run only the cases that have TEXT in their name, or in their file's
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// Accept the new results, and write them into the cases
    #[arg(long)]
    update: bool,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(Args { dir, only, update, json }: Args) -> anyhow::Result<ExitCode> {
    let options = test::Options { only, update, json };
    let has_passed =
        interrupt::with_time_to_tidy(|interrupt| test::test(&dir, &options, &Until::Interrupted(interrupt)))??;
    Ok(if has_passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
