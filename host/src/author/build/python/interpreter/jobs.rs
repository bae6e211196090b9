//! Has the interpreter do a job of the build, in the sandbox. `_executa/building` is the other side.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tempfile::TempDir;
use tokio::sync::Notify;

use crate::artifact::Artifact;
use crate::author::build::job::Job;
use crate::config::{ModuleConfig, Mount};
use crate::sandbox::{End, Instance, Output, Program, Scratch, Setup};

const JOB_VARIABLE: &str = "EXECUTA_WASM_PYTHON_JOB";
const MEMORY_BYTES: u64 = 2 << 30;

/// Gives the reply, and the folder with what the job wrote. `packages` is mounted as a tool's own would be.
pub(in super::super) fn run_job<Reply: DeserializeOwned>(
    job: &Job,
    wasm: Vec<u8>,
    name: &str,
    request: &Value,
    packages: Option<&Path>,
) -> Result<(Reply, PathBuf)> {
    let home = TempDir::with_prefix_in(name, &job.scratch)?.keep();
    fs::write(home.join("request.json"), request.to_string())?;
    let config = Arc::new(ModuleConfig {
        memory: MEMORY_BYTES,
        env: vec![(JOB_VARIABLE.into(), name.into())],
        mounts: Vec::from_iter(packages.map(|host| Mount::fixed(host.into(), "/.packages".into(), false))),
        ..ModuleConfig::with_defaults(job.name.clone(), PathBuf::new())
    });
    let program =
        Program::compile(Artifact::parse(wasm)?, &config, &job.cache, Default::default(), &Default::default())
            .context("cannot load Python")?;
    let setup = Setup::new(config, Scratch::new(job.scratch.join("tmp")), Default::default());
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let end = runtime.block_on(run(&program, &setup, &home))?;
    ensure!(end.is_clean_exit(), "Python failed at {name} ({:?}):\n{}", end.cause, end.last_words.text);
    Ok((serde_json::from_slice(&fs::read(home.join("reply.json"))?)?, home))
}

async fn run(program: &Program, setup: &Arc<Setup>, home: &Path) -> Result<End> {
    let has_output = Arc::new(Notify::new());
    let signal = has_output.clone();
    let instance = Instance::start(program, setup, Some(home), None, move || signal.notify_one())?;
    instance.close_stdin();
    loop {
        has_output.notified().await;
        if let Some(Output::Ended(end)) = instance.collect().pop() {
            return Ok(end);
        }
    }
}
