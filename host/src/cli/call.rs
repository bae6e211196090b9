use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::bail;

use crate::author::call::{self, Call};
use crate::author::interrupt;
use crate::config::Config;

#[derive(clap::Args)]
#[command(after_help = r#"Storage is served from a local folder, and other reverse calls from the mock files.
Progress goes to stderr. The exit status is 1 when the call fails.

Examples:
  executa-wasm call hello greet name=Ada
  executa-wasm call . search tags=a tags=b limit=5 --credential GITHUB_TOKEN
  executa-wasm call tool.wasm summarise --args '{"text":"A long story."}' --mock mock.jsonl"#)]
pub struct Args {
    /// A .wasm file, a config file, or a folder that holds executa-wasm.toml
    target: PathBuf,
    /// The tool's name
    tool: String,
    /// Arguments, typed by the manifest; repeat a key to make an array
    #[arg(value_name = "KEY=VALUE", value_parser = split_pair)]
    pairs: Vec<(String, String)>,
    /// Arguments as a JSON object, or @FILE; a KEY=VALUE overrides its member
    #[arg(long, value_name = "JSON")]
    args: Option<String>,
    /// A credential; NAME alone takes the value from the environment. May be repeated
    #[arg(long, value_name = "NAME=VALUE")]
    credential: Vec<String>,
    /// Answers to reverse calls, as JSON Lines. May be repeated
    #[arg(long, value_name = "FILE")]
    mock: Vec<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let Args { target, tool, pairs, args: arguments, credential: credentials, mock: mocks } = args;
    let (config, call) = (Config::load(&target)?, Call { tool, pairs, arguments, credentials, mocks });
    let reply = interrupt::with_time_to_tidy(|interrupt| call::call(config, &call, interrupt))??;
    crate::log::flush();
    writeln!(std::io::stdout(), "{}", reply.json.pretty())?;
    match reply.failure {
        Some(cause) => bail!("the call failed: {cause}"),
        None => Ok(ExitCode::SUCCESS),
    }
}

fn split_pair(pair: &str) -> Result<(String, String), &'static str> {
    match pair.split_once('=') {
        _ if pair.starts_with('{') => Err("put --args before a JSON object"),
        Some((key, value)) if !key.is_empty() => Ok((key.to_owned(), value.to_owned())),
        _ => Err("write it as KEY=VALUE, in quotes if the value has spaces"),
    }
}
