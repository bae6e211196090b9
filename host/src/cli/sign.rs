use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;

use super::password;
use crate::agent;
use crate::artifact::{self, Artifact, keys};
use crate::config::ModuleConfig;

#[derive(clap::Args)]
#[command(
    after_help = "The password is asked for, or read from $EXECUTA_WASM_KEY_PASSWORD.\n\nExample:\n  executa-wasm sign notes.wasm --key ~/release.key"
)]
pub struct Args {
    /// The .wasm file
    module: PathBuf,
    /// The secret key, from `keygen` or minisign
    #[arg(long, value_name = "KEYFILE")]
    key: PathBuf,
    /// The module's name in the config [default: the file's stem]
    #[arg(long)]
    name: Option<String>,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let stem = || args.module.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let name = args.name.clone().unwrap_or_else(stem);
    let cannot_sign = || format!("cannot sign {}", args.module.display());
    let mut module = Artifact::read(&args.module).with_context(cannot_sign)?;
    let key = keys::read_secret(&args.key, password::existing)?;
    if module.manifest.is_none() {
        let manifest = agent::ask_manifest(
            &ModuleConfig::with_defaults(name.clone(), std::path::absolute(&args.module)?),
            Default::default(),
            &agent::Until::Answered,
        )?;
        module =
            artifact::seal(module.bytes(), &manifest.to_bytes()).and_then(Artifact::parse).with_context(cannot_sign)?;
    }
    artifact::replace_file(&args.module, &artifact::sign(&module, &name, &key)?).with_context(cannot_sign)?;
    tracing::info!("signed {} as module \"{name}\"", args.module.display());
    Ok(ExitCode::SUCCESS)
}
