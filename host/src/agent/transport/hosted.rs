//! A whole host in this process: the modules of a config, behind the bridge.

use anyhow::Result;
use async_trait::async_trait;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, Split};
use tokio::runtime::Runtime;
use tokio::sync::mpsc::{self, UnboundedSender};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use super::interface::{Ending, Event, Transport};
use super::runtime::runtime_for_guests;
use crate::bridge::{Purpose, Server};
use crate::config::Config;
use crate::protocol::{Line, Wire};
use crate::sandbox::Instruments;

const PIPE_BYTES: usize = 64 << 10;

/// Dropping it closes the session's stdin, and waits for the session to end.
pub struct Hosted {
    runtime: Option<Runtime>,
    session: JoinHandle<()>,
    stdin: Option<UnboundedSender<Wire>>,
    stdout: Split<BufReader<DuplexStream>>,
    stop: CancellationToken,
}

impl Hosted {
    pub fn start(config: Config, purpose: Purpose, instruments: &Instruments) -> Result<Self> {
        let runtime = runtime_for_guests()?;
        let (mut writer, input) = tokio::io::duplex(PIPE_BYTES);
        let (output, reader) = tokio::io::duplex(PIPE_BYTES);
        let stop = CancellationToken::new();
        let session = runtime.spawn(Server::new(config, purpose, instruments)?.serve(
            input,
            output,
            stop.clone().cancelled_owned(),
        ));
        let (stdin, mut lines) = mpsc::unbounded_channel::<Wire>();
        runtime.spawn(async move {
            while let Some(mut line) = lines.recv().await
                && writer.write_all_buf(&mut line).await.is_ok()
            {}
        });
        Ok(Self {
            runtime: Some(runtime),
            session,
            stdin: Some(stdin),
            stdout: BufReader::new(reader).split(b'\n'),
            stop,
        })
    }
}

#[async_trait(?Send)]
impl Transport for Hosted {
    fn send(&mut self, line: Wire) {
        if let Some(stdin) = &self.stdin {
            drop(stdin.send(line));
        }
    }

    fn close_stdin(&mut self) {
        self.stdin = None;
    }

    async fn next(&mut self) -> Event {
        match self.stdout.next_segment().await {
            Ok(Some(line)) => Event::Line(Line::Complete(line.into())),
            _ => Event::Ended(Ending::new(self.stdin.is_none(), "ended".to_owned(), "")),
        }
    }

    fn terminate(&mut self) {
        self.stop.cancel();
    }
}

impl Drop for Hosted {
    fn drop(&mut self) {
        self.close_stdin();
        if let Some(runtime) = self.runtime.take() {
            runtime.block_on(async {
                while let Event::Line(_) = self.next().await {}
                // It closes its stdout before it removes its temporary folders.
                drop((&mut self.session).await);
            });
            runtime.shutdown_background();
        }
    }
}
