use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use crate::author::rollback;
use crate::config::Config;

#[derive(clap::Args)]
#[command(after_help = "The same file is never taken again; a later update is.\n\n\
    Example:\n  executa-wasm rollback ~/.anna/executa/tools/TOOL_ID/current")]
pub struct Args {
    /// A config file, or a folder that holds executa-wasm.toml [default: the one that this program was installed with, else .]
    target: Option<PathBuf>,
    /// The module, where several have been updated
    #[arg(long, value_name = "NAME")]
    module: Option<String>,
}

pub fn run(Args { target, module }: Args) -> anyhow::Result<ExitCode> {
    let config = Config::load(&target.or_else(Config::find_installed).unwrap_or(".".into()))?;
    writeln!(std::io::stdout(), "{}", rollback::roll_back(&config, module.as_deref())?)?;
    Ok(ExitCode::SUCCESS)
}
