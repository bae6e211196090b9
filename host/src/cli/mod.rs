//! The command line: one thin file for each command.

mod build;
mod call;
mod check;
mod compiler;
mod completions;
mod describe;
mod dev;
mod inspect;
mod keygen;
mod new;
mod pack;
mod password;
#[cfg(unix)]
mod pipe;
mod rollback;
mod run;
mod seal;
mod sign;
mod stdio;
mod test;
mod upgrade;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::author::UsageError;
use crate::config::{self, Config, ConfigError};
use crate::log;

const USAGE_EXIT: u8 = 2;

const EXAMPLES: &str = "\
Examples:
  executa-wasm new hello --lang rust
  executa-wasm build hello
  executa-wasm call hello greet name=Ada
  executa-wasm test hello

`executa-wasm COMMAND --help` tells more, with examples.";

/// Runs Anna Executas as sandboxed WASI modules.
///
/// With no command, as Anna starts it, it serves the executa-wasm.toml beside the
/// executable or one folder above it, or else in $EXECUTA_HOME.
#[derive(Parser)]
#[command(name = "executa-wasm", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

// Deferred, so that a start builds the arguments of one command only.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Start a project, with a tool `greet` that builds as it is
    New(new::Args),
    /// Compile a project into a sealed module, and write its manifest.json
    Build(build::Args),
    /// Play Anna for one invoke, and print its result as JSON
    Call(call::Args),
    /// Replay a project's cases with no network, and show what differs
    Test(test::Args),
    /// After each edit, rebuild and repeat a call or the tests
    Dev(dev::Args),
    /// Seal a module from any compiler
    Seal(seal::Args),
    /// Replace a project's copy of the SDK with this program's
    Upgrade(upgrade::Args),
    /// Serve on stdio until stdin closes
    Run(run::Args),
    /// Print the manifest
    Describe(describe::Args),
    /// Show what a project or an archive may do, or what a module's file holds, without running it
    Inspect(inspect::Args),
    /// Inspect and run a module, project, archive or Anna App before its release
    Check(check::Args),
    /// Write Anna's release archives, and list them in executa.json
    Pack(pack::Args),
    /// Write a signing key and its .pub file, and print the public key
    Keygen(keygen::Args),
    /// Seal a module if need be, and sign it in place
    Sign(sign::Args),
    /// Return an installed tool to the version before its last update
    Rollback(rollback::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    log::init();
    let outcome = match std::env::args_os().nth(1) {
        None => launch(),
        Some(command) if command == compiler::NAME => compiler::run(),
        Some(_) => dispatch(Cli::parse().command),
    };
    log::flush();
    outcome.unwrap_or_else(|error| {
        // With stderr closed there is nobody left to tell.
        let _ = writeln!(std::io::stderr(), "error: {error:#}");
        if error.is::<ConfigError>() || error.is::<UsageError>() { USAGE_EXIT.into() } else { ExitCode::FAILURE }
    })
}

fn dispatch(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::New(args) => new::run(&args),
        Command::Build(args) => build::run(&args),
        Command::Call(args) => call::run(args),
        Command::Test(args) => test::run(args),
        Command::Dev(args) => dev::run(args),
        Command::Seal(args) => seal::run(&args),
        Command::Upgrade(args) => upgrade::run(&args),
        Command::Run(args) => run::run(&args),
        Command::Describe(args) => describe::run(&args),
        Command::Inspect(args) => inspect::run(&args),
        Command::Check(args) => check::run(args),
        Command::Pack(args) => pack::run(args),
        Command::Keygen(args) => keygen::run(&args),
        Command::Sign(args) => sign::run(&args),
        Command::Rollback(args) => rollback::run(args),
        Command::Completions(args) => completions::run(&args, Cli::command()),
    }
}

/// How Anna starts the host.
fn launch() -> anyhow::Result<ExitCode> {
    let Some(target) = Config::find_installed() else {
        let (help, file) = (Cli::command().render_long_help(), config::FILE_NAME);
        writeln!(std::io::stderr(), "{help}\nNo {file} was found to serve.")?;
        return Ok(USAGE_EXIT.into());
    };
    run::run(&run::Args { target })
}
