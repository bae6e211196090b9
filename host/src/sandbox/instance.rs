//! One running guest.

use std::io::{self, Read};
use std::panic::AssertUnwindSafe;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::Context;
use bytes::Bytes;
use cap_std::fs::OpenOptions;
use futures::FutureExt;

use super::disk::{Ledger, Quota};
use super::driver::{self, Guest, Pace};
use super::end::Outcome;
use super::files::{Files, open_regular};
use super::guest_paths::{HOME, TMP};
use super::limits::MemoryLimit;
use super::parts::Parts;
use super::pipes::{Output, Pipes};
use super::program::{Code, Program};
use super::setup::{Folders, Instruments, Setup, Tenant};
use super::{Cause, End, preview1, preview2, stack, ticker};
use crate::http::Access;
use crate::lock;
use crate::log::InstanceLog;
use crate::protocol::{Json, Object, PathError, RelativePath, Wire};

/// The guest stops when this is dropped.
pub struct Instance {
    pub http: Arc<Access>,
    pub log: Arc<InstanceLog>,
    code: Arc<Code>,
    pipes: Arc<Pipes>,
    pace: Arc<Pace>,
    folders: Arc<Folders>,
    was_refused_memory: Arc<AtomicBool>,
}

#[derive(Debug, thiserror::Error)]
pub enum TakeError {
    #[error("it is not in the guest's /tmp or /home")]
    Outside,
    #[error(transparent)]
    BadPath(#[from] PathError),
    #[error("it is not a regular file")]
    NotAFile,
    #[error("it has {0} bytes")]
    TooLarge(u64),
    #[error("it cannot be read: {0}")]
    Unreadable(#[from] io::Error),
}

impl Instance {
    /// Starts the guest as a task of the current runtime. With no `home` it can change nothing
    /// that lasts: scratch folders stand in for `/home`, `/app` and writable mounts.
    /// With no `tenant`, its mounts are not judged.
    /// `on_output` is called, on any thread, when [`Self::collect`] has something new.
    pub fn start(
        program: &Program,
        setup: &Arc<Setup>,
        home: Option<&Path>,
        tenant: Option<Tenant>,
        on_output: impl Fn() + Send + Sync + 'static,
    ) -> anyhow::Result<Self> {
        let folders = setup
            .folders(program, home, tenant)
            .context("its folders cannot be made; set EXECUTA_WASM_STATE_DIR to a writable folder")?;
        let (log, symbols) = (InstanceLog::new(setup.log.clone()), program.symbols.clone());
        let Instruments { interceptor, sampler, .. } = setup.instruments.clone();
        let instance = Self {
            http: Access::new(setup.config.clone(), log.clone(), setup.connections.clone(), interceptor),
            log: log.clone(),
            code: program.code(),
            pipes: Pipes::new(log.clone(), Box::new(on_output)),
            pace: Pace::new(sampler.map(|sampler| sampler.add_track(&setup.config.name, symbols.clone()))),
            folders: folders.into(),
            was_refused_memory: Arc::default(),
        };
        ticker::start()?;
        // Stand-ins for `/home` are shared with nobody.
        let ledger = if home.is_some() { setup.ledger.clone() } else { Arc::default() };
        let quota = instance.quota(ledger, setup.config.disk);
        let files = Files::new(setup.config.clone(), log.clone(), quota);
        let guest = instance.guest(setup.clone(), files.clone());
        let run = run(guest, instance.pace.clone(), instance.folders.clone());
        let (pipes, was_refused_memory) = (instance.pipes.clone(), instance.was_refused_memory.clone());
        let setup = setup.clone();
        tokio::spawn(async move {
            // A fault in a host call must cost this instance alone, and its calls need answers.
            let outcome = AssertUnwindSafe(run).catch_unwind().await;
            let outcome =
                outcome.unwrap_or_else(|_| Err(Cause::Trapped("a fault in the host; please report it".into())));
            files.close(&setup.abandoned).await;
            let mut last_words = lock(&pipes.stderr).finish();
            let place = stack::report(&outcome, symbols, &log).await.or(last_words.place.take());
            let cause = Cause::of(outcome, was_refused_memory.load(Relaxed));
            log.trace("end", || {
                let place = place.as_deref().map_or(Json::NULL, Json::from);
                Object::default().with("how", cause.to_string().as_str()).with("at", place)
            });
            pipes.end(End { cause, last_words, place });
        });
        Ok(instance)
    }

    /// Gives the line's offset in stdin, for [`Self::has_read_past`].
    pub fn send(&self, line: Wire) -> u64 {
        self.pipes.send(self.log.sending(line))
    }

    pub fn has_read_past(&self, offset: u64) -> bool {
        self.pipes.read_and_unread().0 > offset
    }

    pub fn unread_bytes(&self) -> usize {
        self.pipes.read_and_unread().1
    }

    pub fn collect(&self) -> Vec<Output> {
        let outputs = self.pipes.collect();
        for output in &outputs {
            if let Output::Line(line) = output {
                self.log.heard(line);
            }
        }
        outputs
    }

    pub fn close_stdin(&self) {
        self.pipes.close_stdin();
    }

    /// [`Output::Ended`] follows once the guest can no longer touch its files.
    pub fn stop(&self) {
        self.pace.stop(Cause::Stopped);
    }

    /// Says that the guest now holds work, and so may be busy; what went before explains no later crash.
    pub fn begin_work(&self) {
        self.pace.set_has_work(true);
        self.was_refused_memory.store(false, Relaxed);
        lock(&self.pipes.stderr).forget_tail();
    }

    /// Says that the guest holds no work. `cost` is what its output has cost the host since.
    pub fn end_work(&self, cost: Duration) {
        self.pace.set_has_work(false);
        self.pace.charge(cost);
    }

    /// Whether a new instance would get faster code than this one has.
    pub fn is_superseded_in(&self, program: &Program) -> bool {
        !Arc::ptr_eq(&self.code, &program.code())
    }

    pub fn folders(&self) -> &Folders {
        &self.folders
    }

    /// Reads and deletes a file that the guest names, if it is the guest's own.
    pub fn take_file(&self, guest_path: &str, limit: u64) -> Result<Bytes, TakeError> {
        let inside = |(prefix, root)| Some((root, guest_path.strip_prefix(prefix)?.strip_prefix('/')?));
        let found = [(TMP, &self.folders.tmp.path), (HOME, &self.folders.home)].into_iter().find_map(inside);
        let (root, relative) = found.ok_or(TakeError::Outside)?;
        let relative = &RelativePath::new(relative.trim_start_matches('/'))?;
        // This handle refuses a link that leads out of it.
        let root = cap_std::fs::Dir::open_ambient_dir(root, cap_std::ambient_authority())?;
        let metadata = root.symlink_metadata(relative)?;
        if !metadata.is_file() {
            return Err(TakeError::NotAFile);
        }
        let mut bytes = Vec::new();
        if metadata.len() <= limit {
            open_regular(&root, relative, OpenOptions::new().read(true))?.take(limit).read_to_end(&mut bytes)?;
        }
        root.remove_file(relative)?;
        if metadata.len() <= limit { Ok(bytes.into()) } else { Err(TakeError::TooLarge(metadata.len())) }
    }

    fn quota(&self, ledger: Arc<Ledger>, disk: u64) -> Quota {
        let mut counted = self.folders.kept();
        counted.push(self.folders.tmp.path.clone());
        Quota::new(ledger, counted, disk.saturating_add(self.folders.shipped_bytes()))
    }

    /// Opening its folders is a part of the guest, so that it can be stopped while a mount hangs.
    fn guest(&self, setup: Arc<Setup>, files: Arc<Files>) -> Guest {
        let (code, folders, http) = (self.code.clone(), self.folders.clone(), self.http.clone());
        let (pipes, pace, log) = (self.pipes.clone(), self.pace.clone(), self.log.clone());
        let limit = MemoryLimit::new(setup.config.memory, self.was_refused_memory.clone());
        Box::pin(async move {
            setup.abandoned.check().await?;
            let (has_mounts, streams) = (!setup.config.mounts.is_empty(), pipes.clone());
            let open = move || setup.wasi(&folders, &streams);
            let wasi = if has_mounts { files.jobs.run(open).await } else { open() }?;
            let parts = Parts { wasi, limit, pipes, pace, files, http, log };
            match &*code {
                Code::Preview1(linked) => preview1::run(linked, parts).await,
                Code::Preview2(linked) => preview2::run(linked, parts).await,
            }
        })
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        self.stop();
    }
}

async fn run(guest: Guest, pace: Arc<Pace>, folders: Arc<Folders>) -> Outcome {
    folders.fill_app().await.map_err(Cause::NoFiles)?;
    driver::drive(guest, pace).await.inspect(|_| folders.tmp.allow_reuse())
}
