use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, anyhow, ensure};

use super::call::{Options, split_pair};
use crate::author::call::Call;
use crate::author::{UsageError, dev, interrupt};
use crate::config;

#[derive(clap::Args)]
#[command(
    override_usage = "executa-wasm dev [OPTIONS] [DIR] [TOOL [KEY=VALUE]...]",
    after_help = "\
With no tool it runs the project's tests. Results go to stdout, and all else to stderr.
An edit cancels a call that is under way. Ctrl-C ends it.

Examples:
  executa-wasm dev hello
  executa-wasm dev hello greet name=Ada
  executa-wasm dev summarise text=Hello --mock mock.jsonl"
)]
pub struct Args {
    /// The project's folder [default: .], then a tool and its arguments as for `call`
    #[arg(value_name = "DIR TOOL KEY=VALUE", value_hint = clap::ValueHint::DirPath)]
    words: Vec<String>,
    #[command(flatten)]
    options: Options,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (dir, call) = split(&args.words, args.options).map_err(UsageError)?;
    interrupt::with_time_to_tidy(|interrupt| dev::dev(dir, call.as_ref(), &interrupt))??;
    Ok(ExitCode::SUCCESS)
}

fn split(words: &[String], options: Options) -> anyhow::Result<(&Path, Option<Call>)> {
    let is_project = |dir: &Path| dir.join(config::FILE_NAME).exists();
    // Within a project, a folder such as a Python package may well have a tool's name.
    let (dir, words) = match words {
        [dir, tool, ..] if !tool.contains(['=', '{']) => (Path::new(dir), &words[1..]),
        [dir] if dir.contains(['/', '\\']) || is_project(Path::new(dir)) || dir.starts_with('.') => {
            (Path::new(dir), &[][..])
        }
        [dir] if !is_project(Path::new(".")) && Path::new(dir).is_dir() => (Path::new(dir), &[][..]),
        _ => (Path::new("."), words),
    };
    let Some((tool, pairs)) = words.split_first() else {
        ensure!(!options.are_given(), "--args, --credential and --mock are for a call; name its tool");
        return Ok((dir, None));
    };
    ensure!(!tool.contains('='), "name the tool before its arguments");
    let pair = |word: &String| {
        split_pair(word).map_err(|cause| anyhow!(cause)).with_context(|| format!("bad argument {word:?}"))
    };
    Ok((dir, Some(options.for_tool(tool.clone(), pairs.iter().map(pair).collect::<anyhow::Result<_>>()?))))
}
