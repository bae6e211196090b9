//! A session in this process, for commands that play Anna.

use anyhow::{Context, anyhow, bail};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream};
use tokio::runtime::Runtime;

use crate::bridge::{Purpose, Server};
use crate::config::{Config, ModuleConfig};
use crate::protocol::{Frame, Json, Object};

const PIPE_BYTES: usize = 64 << 10;

/// Dropping it closes the session's stdin, and waits for the session to end.
pub struct Client {
    runtime: Option<Runtime>,
    stream: BufReader<DuplexStream>,
}

impl Client {
    pub fn start(config: Config, purpose: Purpose) -> anyhow::Result<Self> {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let (ours, theirs) = tokio::io::duplex(PIPE_BYTES);
        let (input, output) = tokio::io::split(theirs);
        runtime.spawn(Server::new(config, purpose)?.serve(input, output, std::future::pending()));
        Ok(Self { runtime: Some(runtime), stream: BufReader::new(ours) })
    }

    pub fn send(&mut self, frame: &Frame) -> anyhow::Result<()> {
        let runtime = self.runtime.as_ref().context("the session has ended")?;
        Ok(runtime.block_on(self.stream.write_all_buf(&mut frame.encode()))?)
    }

    /// Waits for the session's next frame: a response, a reverse call or a notification.
    pub fn receive(&mut self) -> anyhow::Result<Frame> {
        let runtime = self.runtime.as_ref().context("the session has ended")?;
        let mut line = Vec::new();
        runtime.block_on(self.stream.read_until(b'\n', &mut line))?;
        line.pop().context("the session has ended")?;
        Frame::parse(&line.into()).map_err(|malformed| anyhow!(malformed.fault))
    }

    /// Gives the result of `describe`. No invoke may be under way.
    pub fn describe(&mut self) -> anyhow::Result<Json> {
        self.send(&Frame { id: Some(0.into()), ..Frame::request("describe", Object::default()) })?;
        let mut response = self.receive()?.body;
        if let Some(error) = response.open("error") {
            bail!(error.decode::<String>("message").unwrap_or_default());
        }
        response.remove("result").context("`describe` had no result")
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.block_on(async {
                drop(self.stream.shutdown().await);
                drop(tokio::io::copy(&mut self.stream, &mut tokio::io::sink()).await);
            });
            runtime.shutdown_background();
        }
    }
}

/// The manifest that Anna would get.
pub fn describe(config: Config) -> anyhow::Result<Json> {
    Client::start(config, Purpose::Describe)?.describe()
}

/// Runs the file at `module.path` and asks it for its manifest, whatever is sealed in it.
pub fn ask_manifest(module: &ModuleConfig) -> anyhow::Result<Json> {
    let module = ModuleConfig { tool_prefix: String::new(), update: None, ..module.clone() };
    let config =
        Config { target: module.path.clone(), is_bare: true, executa: None, trust: None, modules: vec![module.into()] };
    Client::start(config, Purpose::Ask)?.describe()
}
