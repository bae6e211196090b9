//! One instance of a module, with a scratch `/home` and no bridge in front of it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use serde_json::Value;
use tokio::runtime::{self, Runtime};
use tokio::sync::Notify;

use super::{Ending, Event, Plugin};
use crate::artifact::Artifact;
use crate::config::{ModuleConfig, Places};
use crate::http::Permit;
use crate::protocol::Wire;
use crate::sandbox::{Cause, End, Instance, Output, Program, Scratch, Setup};

pub struct Sandboxed {
    permit: Option<Arc<Permit>>,
    // Before the runtime, which waits for a busy guest unless that was stopped first.
    instance: Instance,
    runtime: Runtime,
    has_output: Arc<Notify>,
    collected: VecDeque<Output>,
}

impl Sandboxed {
    pub fn start(module: &Arc<ModuleConfig>, artifact: Artifact) -> Result<Self> {
        let places = Places::from_environment();
        let program = Program::compile(artifact, module, &places.cache, &Default::default())?;
        let setup = Setup::new(Arc::clone(module), Scratch::new(places.scratch()));
        let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
        let has_output = Arc::new(Notify::new());
        let signal = Arc::clone(&has_output);
        let instance =
            runtime.block_on(async { Instance::start(&program, &setup, None, move || signal.notify_one()) })?;
        Ok(Self { permit: None, instance, runtime, has_output, collected: VecDeque::new() })
    }
}

impl Plugin for Sandboxed {
    fn send(&mut self, frame: &Value) {
        let mut line = Wire::default();
        line.push(format!("{frame}\n").as_bytes());
        self.instance.send(line);
    }

    fn close_stdin(&mut self) {
        self.instance.close_stdin();
    }

    fn next(&mut self, deadline: Instant) -> Option<Event> {
        while self.collected.is_empty() {
            let output = async { tokio::time::timeout_at(deadline.into(), self.has_output.notified()).await };
            self.runtime.block_on(output).ok()?;
            self.collected.extend(self.instance.collect());
        }
        self.collected.pop_front().map(|output| match output {
            Output::Line(line) => Event::Line(line),
            Output::Ended(end) => Event::Ended(ending(&end)),
        })
    }

    fn allow_invokes(&mut self) {
        self.permit = Some(self.instance.http.begin_invoke(Vec::new()));
    }
}

fn ending(end: &End) -> Ending {
    let how = match &end.cause {
        Cause::Exited(status) => format!("exited with status {status}"),
        Cause::Trapped(why) => format!("trapped: {why}"),
        Cause::NoFiles(error) => format!("could not have its files at /app: {error}"),
        Cause::MemoryLimit => "passed its `memory` limit".to_owned(),
        Cause::DiskLimit => "passed its `disk` limit".to_owned(),
        Cause::HandleLimit(limit) => format!("opened over {limit} handles"),
        Cause::BusyWhileIdle | Cause::Stopped => "was stopped".to_owned(),
    };
    Ending::new(end.is_clean_exit(), how, &end.last_words.text)
}
