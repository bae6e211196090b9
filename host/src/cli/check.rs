use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use crate::author::check::{self, Invocation};
use crate::log;

#[derive(clap::Args)]
#[command(after_help = "Each item is PASS, FAIL or BLOCKED (not run), and a FAIL makes the exit status 1. \
    An archive for this platform is started, outside the sandbox.\n\n\
    Example:\n  executa-wasm check --invoke greet='{\"name\":\"Ada\"}'")]
pub struct Args {
    /// A .wasm file, a project's or App's folder, an archive, or a manifest
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Also call this tool, with these arguments; none is called otherwise
    #[arg(long, value_name = "TOOL[=JSON]")]
    invoke: Vec<Invocation>,
    /// A credential or a setting for those calls; NAME alone takes the value from the environment. May be repeated
    #[arg(long, visible_alias = "setting", value_name = "NAME=VALUE", requires = "invoke")]
    credential: Vec<String>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let report = check::check(&args.path, args.invoke, &args.credential)?;
    log::flush();
    if args.json {
        writeln!(std::io::stdout(), "{:#}", report.to_json())?;
    } else {
        write!(std::io::stdout(), "{report}")?;
    }
    Ok(if report.has_failure() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
