//! The command with which a host starts its compiler. Clap does not know it, so no help or completion offers it.

use std::process::ExitCode;

use anyhow::Context;

use crate::sandbox::Program;

pub const NAME: &str = Program::COMPILER_COMMAND;

pub fn run() -> anyhow::Result<ExitCode> {
    let Err(error) = Program::serve_as_compiler();
    Err(error).context("the compiler got no request from a host")
}
