use std::path::PathBuf;
use std::process::ExitCode;

use crate::agent::Until;
use crate::author::call::{self, Call, Extras};
use crate::author::interrupt;
use crate::config::Config;

#[derive(clap::Args)]
#[command(
    after_help = r#"Storage and uploads are served from a local folder, and other reverse calls from the mock files.
Progress goes to stderr. The exit status is 1 when the call fails.

Examples:
  executa-wasm call hello greet name=Ada
  executa-wasm call hello greet name=Ada --record hello/tests/ada.json
  executa-wasm call . search tags=a tags=b limit=5 --credential GITHUB_TOKEN
  executa-wasm call . search query=rent --setting NOTES_FOLDER=tests/notes
  executa-wasm call tool.wasm summarise --args '{"text":"A long story."}' --mock mock.jsonl"#
)]
pub struct Args {
    /// A .wasm file, a config file, or a folder that holds executa-wasm.toml
    target: PathBuf,
    /// The tool's name
    tool: String,
    /// Arguments, typed by the manifest; repeat a key to make an array
    #[arg(value_name = "KEY=VALUE", value_parser = split_pair)]
    pairs: Vec<(String, String)>,
    #[command(flatten)]
    options: Options,
    /// Also write the call, all that it asked for and its result as a case for `test`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Also write where the time went, for the Firefox Profiler
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
}

// `dev` takes these too.
#[derive(clap::Args)]
pub struct Options {
    /// Arguments as a JSON object, or @FILE; a KEY=VALUE overrides its member
    #[arg(long, value_name = "JSON")]
    args: Option<String>,
    /// A credential or a setting; NAME alone takes the value from the environment. May be repeated
    #[arg(long, visible_alias = "setting", value_name = "NAME=VALUE")]
    credential: Vec<String>,
    /// Answers to reverse calls and HTTP requests, as JSON Lines. May be repeated
    #[arg(long, value_name = "FILE")]
    mock: Vec<PathBuf>,
}

impl Options {
    pub fn for_tool(self, tool: String, pairs: Vec<(String, String)>) -> Call {
        Call { tool, pairs, arguments: self.args, credentials: self.credential, mocks: self.mock }
    }

    pub fn are_given(&self) -> bool {
        self.args.is_some() || !self.credential.is_empty() || !self.mock.is_empty()
    }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let Args { target, tool, pairs, options, record, profile } = args;
    let (config, call, extras) =
        (Config::load(&target)?, options.for_tool(tool, pairs), Extras { record, profile, ..Extras::default() });
    call::warn_if_stale(&config, &target);
    interrupt::with_time_to_tidy(|interrupt| call::call(&config, &call, &extras, &Until::Interrupted(interrupt)))??;
    Ok(ExitCode::SUCCESS)
}

pub fn split_pair(pair: &str) -> Result<(String, String), &'static str> {
    match pair.split_once('=') {
        _ if pair.starts_with('{') => Err("put --args before a JSON object"),
        Some((key, value)) if !key.is_empty() => Ok((key.to_owned(), value.to_owned())),
        _ => Err("write it as KEY=VALUE, in quotes if the value has spaces"),
    }
}
