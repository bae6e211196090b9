use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use super::password;
use crate::artifact::keys;

#[derive(clap::Args)]
#[command(
    after_help = "The password is asked for, or read from $EXECUTA_WASM_KEY_PASSWORD.\n\nExample:\n  executa-wasm keygen ~/release.key"
)]
pub struct Args {
    /// Where to write the secret key; an existing file is never overwritten
    keyfile: PathBuf,
    /// Leave the secret key unencrypted
    #[arg(long)]
    no_password: bool,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let public_key = keys::generate(&args.keyfile, || (!args.no_password).then(password::new).transpose())?;
    writeln!(std::io::stdout(), "{public_key}")?;
    Ok(ExitCode::SUCCESS)
}
