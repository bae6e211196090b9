use std::path::PathBuf;
use std::process::ExitCode;

use super::stdio;
use crate::bridge::{Purpose, Server};
use crate::config::Config;
use crate::sandbox::{Instruments, MAX_BLOCKING_THREADS};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  echo '{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"describe\"}' | executa-wasm run tool.wasm"
)]
pub struct Args {
    /// A .wasm file, a config file, or a folder that holds executa-wasm.toml
    #[arg(default_value = ".")]
    pub target: PathBuf,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let server = Server::new(Config::load(&args.target)?, Purpose::Serve, &Instruments::default())?;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .max_blocking_threads(MAX_BLOCKING_THREADS)
        .enable_all()
        .build()?;
    let outcome = runtime.block_on(async {
        let stop = stdio::stop_signal()?;
        let (input, output, _restore) = stdio::open();
        // As a task it is woken by its guests without a system call.
        tokio::spawn(server.serve(input, output, stop)).await?;
        Ok(ExitCode::SUCCESS)
    });
    // A blocked read of a terminal would otherwise keep the process alive.
    runtime.shutdown_background();
    outcome
}
