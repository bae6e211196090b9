//! The host as Anna sees it: which of its parts each line, event and alarm goes to.

use std::sync::Arc;
use std::time::Instant;

use bytes::{Buf, Bytes};

use super::alarm::Alarm;
use super::anna::Anna;
use super::call::{self, Call};
use super::conduct::Conduct;
use super::event::{Event, Events};
use super::gate::{Replier, Runs};
use super::ids::ReverseId;
use super::launcher::Launcher;
use super::loader::Loader;
use super::module::{Listing, Module};
use super::pool::Load;
use super::purpose::Purpose;
use super::record::Record;
use super::router::{self, Router};
use super::scheduler::Job;
use super::versions::Versions;
use super::worker::Worker;
use super::{health, introduction};
use crate::config::{Config, Places};
use crate::grants::{self, MountRules};
use crate::log;
use crate::protocol::{Fault, Frame, Json, Line, Malformed, Object, RpcError, code, methods, offers_file_transport};
use crate::sandbox::{self, Instruments, Scratch, Setup};

pub struct Session {
    config: Arc<Config>,
    anna: Anna,
    modules: Vec<Module>,
    router: Router,
    runs: Runs,
    alarm: Alarm,
    /// All is answered and stdin has closed, so the guests are exiting.
    is_closing: bool,
}

/// What the pump sees.
impl Session {
    pub fn new(
        config: Arc<Config>,
        places: &Places,
        rules: &Arc<MountRules>,
        scratch: &Arc<Scratch>,
        purpose: Purpose,
        events: &Events,
        instruments: &Instruments,
    ) -> Self {
        let runs = Runs::default();
        log::show_settings(config.settings());
        let modules = config.modules.iter().enumerate().map(|(module, settings)| {
            let sender = events.clone();
            // The session may have ended meanwhile.
            let report = move |load, loaded| drop(sender.send(Event::Loaded { module, load, loaded }));
            let loader = Loader::new(module, config.clone(), places, purpose, instruments.haste, Box::new(report));
            let conduct = loader.updates().filter(|_| purpose == Purpose::Serve).cloned().map(Conduct::new);
            let versions = Versions::new(settings.clone(), config.modules.len() == 1, loader);
            let home = purpose.keeps_state().then(|| places.home(&config, settings));
            let setup = Setup::new(settings.clone(), scratch.clone(), instruments.clone());
            Module::new(
                versions,
                Launcher::new(module, setup, rules.clone(), home, runs.clone(), events.clone()),
                Record::new(purpose),
                conduct,
                &config,
            )
        });
        let modules = Vec::from_iter(modules);
        let mut router = Router::new(config.clone(), purpose);
        router.refresh(&modules);
        let anna = Anna::new(places.outbox());
        Self { config, anna, modules, router, runs, alarm: Alarm::default(), is_closing: false }
    }

    /// The frames that Anna has yet to read.
    pub fn output(&mut self) -> &mut impl Buf {
        self.anna.unread()
    }

    pub fn output_bytes(&self) -> usize {
        self.anna.unread_bytes()
    }

    pub fn wants_input(&self) -> bool {
        self.anna.can_reply()
    }

    /// When [`Self::on_alarm`] is due.
    pub fn alarm(&self) -> Option<Instant> {
        self.alarm.at()
    }

    pub fn is_finished(&self) -> bool {
        self.is_closing && self.modules.iter().all(|module| module.load().instances == 0)
    }

    pub fn on_line(&mut self, line: Line, now: Instant) {
        self.anna.trace_input(&line);
        match line {
            Line::Complete(text) => match Frame::parse(&text) {
                Ok(frame) => self.on_frame(frame, &text, now),
                Err(malformed) => self.on_malformed(malformed, now),
            },
            Line::TooLong { head } => self.on_malformed(Malformed::too_long(&head), now),
            Line::Endless => {}
        }
    }

    pub fn on_event(&mut self, event: Event, now: Instant) {
        match event {
            Event::Output(id) => {
                // Only a module's first answers, and a trial's, can bring news of its tools.
                let was_settled = self.modules[id.module].version().is_some_and(|it| it.description().is_some());
                self.tell(id.module, now, |module, anna| module.on_output(id.number, anna, now));
                if !was_settled || self.modules[id.module].proposal().is_some() {
                    self.review_tools(now);
                }
            }
            Event::Reply { id, body, .. } => self.on_reply(id, body, Replier::Host, now),
            _ if self.is_closing => {}
            Event::FileChanged { module } => self.tell(module, now, |module, _| module.on_file_changed()),
            Event::Downloaded { module, download } => self.tell(module, now, |it, _| it.on_downloaded(download)),
            Event::UpdateFailed { module, why } => self.tell(module, now, |module, _| module.on_update_failed(&why)),
            Event::Loaded { module, load, loaded } => {
                self.tell(module, now, |module, _| module.on_loaded(load, loaded, now));
                self.review_tools(now);
                // So that an idle host gives back what the load used.
                self.alarm.ring_soon(now);
            }
        }
        self.close_if_done(now);
    }

    pub fn on_alarm(&mut self, now: Instant) {
        let stall = self.alarm.ring(now);
        self.router.on_timeout(&self.modules, &mut self.anna, now);
        self.tell_all(now, |module, _| module.on_timeout(stall, now));
        self.serve_held(now);
        self.close_if_done(now);
        if self.alarm.at().is_none() {
            sandbox::trim_memory();
        }
    }

    pub fn on_input_closed(&mut self, now: Instant) {
        self.anna.on_input_closed();
        self.tell_all(now, |module, _| module.on_input_closed());
        self.close_if_done(now);
    }

    /// Answers everything now, in place of waiting for the guests.
    pub fn terminate(&mut self, now: Instant) {
        let why = "the host was told to stop";
        self.tell_all(now, |module, anna| module.fail_all(why, anna));
        self.router.fail_all(why, &mut self.anna);
        self.on_input_closed(now);
    }
}

/// Anna's lines.
impl Session {
    fn on_frame(&mut self, mut frame: Frame, text: &Bytes, now: Instant) {
        match (frame.id.take(), frame.method.as_deref()) {
            (Some(id), Some("invoke")) => match call::read(id.clone(), frame, text.len(), now) {
                Ok(job) => self.invoke(job, now),
                Err(error) => self.anna.refuse(id, error),
            },
            (Some(id), Some("initialize")) => self.initialize(id, frame.body.remove("params"), now),
            (Some(id), Some("describe")) => {
                self.router.hold_describe(id, &mut self.anna);
                self.seek_manifests(now, |_| true);
                self.answer_describes(now);
            }
            (Some(id), Some("health")) => {
                self.seek_manifests(now, |module| matches!(module.listing(), Listing::Pending));
                self.anna.send(&Frame::result(id, health::report(&self.modules)));
            }
            (Some(id), Some("shutdown")) => self.anna.send(&Frame::result(id, serde_json::json!({ "ok": true }))),
            (Some(id), Some(method)) => {
                let message =
                    format!("unknown method {method:.100}; use initialize, describe, invoke, health or shutdown");
                self.anna.refuse(id, RpcError::new(code::METHOD_NOT_FOUND, message));
            }
            (Some(id), None) => self.on_response(id, frame.body, now),
            (None, Some(methods::SESSION_FRAME)) => self.on_run_frame(frame, now),
            (None, _) => tracing::debug!("a notification from Anna was ignored"),
        }
    }

    fn initialize(&mut self, id: Json, params: Option<Json>, now: Instant) {
        let mut params = params.and_then(|params| params.to_object()).unwrap_or_default();
        grants::hide_tokens(&mut params);
        self.anna.send(&Frame::result(id, introduction::answer(&params, &self.config, &self.modules)));
        self.anna.set_reads_files(offers_file_transport(&params));
        let params = Json::from(params);
        self.tell_all(now, |module, _| module.on_initialize(params.clone()));
    }

    fn invoke(&mut self, job: Job<Call>, now: Instant) {
        if self.router.find(&job.tool).is_none() {
            // A module that failed is tried again for a new call, but not again for the same one.
            self.seek_manifests(now, |module| router::may_have(module, &job.tool));
            self.alarm.advance(job.expiry(), now);
        }
        self.route(job, now);
    }

    fn on_response(&mut self, id: Json, body: Object, now: Instant) {
        match ReverseId::parse(&id) {
            Some(id) => self.on_reply(id, body, Replier::Anna, now),
            None if body.get("result").is_none() && body.get("error").is_none() => {
                self.anna.refuse(id, &Fault::NoMethod)
            }
            None => tracing::debug!("a reply to no reverse call was ignored"),
        }
    }

    fn on_malformed(&mut self, Malformed { fault, id, has_method }: Malformed, now: Instant) {
        let error = RpcError::from(&fault);
        if let Some(id) = id.as_ref().filter(|_| !has_method).and_then(ReverseId::parse) {
            let error = RpcError { message: format!("Anna's reply is unusable: {}", error.message), ..error };
            return self.on_reply(id, Object::default().with("error", error.to_json()), Replier::Anna, now);
        }
        // JSON-RPC gives a parse error a null id, however much of the line was readable.
        let id = id.filter(|_| error.code != code::PARSE_ERROR);
        self.anna.refuse(id.unwrap_or(Json::NULL), error);
    }

    fn on_reply(&mut self, id: ReverseId, body: Object, replier: Replier, now: Instant) {
        if let Some(worker) = self.caller(id) {
            worker.on_reply(id, body, replier, now);
        }
    }

    fn on_run_frame(&mut self, mut frame: Frame, now: Instant) {
        if let Some(run_id) = frame.body.open("params").and_then(|params| params.decode::<String>("run_id"))
            && let Some(id) = self.runs.find(&run_id)
            && let Some(worker) = self.caller(id)
        {
            worker.on_run_frame(id, &frame, now);
        }
    }

    /// `None` if the worker that made the reverse call has gone.
    fn caller(&mut self, id: ReverseId) -> Option<&mut Worker> {
        self.modules.get_mut(id.worker.module)?.worker(id.worker.number)
    }
}

/// What follows from them.
impl Session {
    /// Tells a module something, and has it act on that.
    fn tell(&mut self, index: usize, now: Instant, event: impl FnOnce(&mut Module, &mut Anna)) {
        let module = &mut self.modules[index];
        event(module, &mut self.anna);
        self.alarm.advance(module.act(&mut self.anna, now), now);
    }

    fn tell_all(&mut self, now: Instant, event: impl Fn(&mut Module, &mut Anna)) {
        (0..self.modules.len()).for_each(|index| self.tell(index, now, &event));
    }

    fn route(&mut self, job: Job<Call>, now: Instant) {
        match self.router.find(&job.tool) {
            Some(index) => self.tell(index, now, |module, anna| module.submit(job, anna, now)),
            None => self.router.hold(job, &self.modules, &mut self.anna),
        }
    }

    fn seek_manifests(&mut self, now: Instant, is_wanted: impl Fn(&Module) -> bool) {
        self.tell_all(now, |module, _| {
            if is_wanted(module) {
                module.seek_manifest(now);
            }
        });
    }

    /// For when a module's tools, or what is known of them, may have changed.
    fn review_tools(&mut self, now: Instant) {
        for index in 0..self.modules.len() {
            if self.modules[index].proposal().is_some() {
                let conflict = self.router.conflict(index, &self.modules);
                self.tell(index, now, |module, _| module.settle_proposal(conflict, now));
            }
        }
        self.router.refresh(&self.modules);
        self.serve_held(now);
    }

    /// Goes again through the requests that wait for a manifest.
    fn serve_held(&mut self, now: Instant) {
        self.router.take_held_calls().into_iter().for_each(|job| self.route(job, now));
        self.answer_describes(now);
    }

    fn answer_describes(&mut self, now: Instant) {
        if self.router.answer_describes(&self.modules, &mut self.anna, now) {
            self.tell_all(now, |module, _| module.on_promised());
        }
        self.alarm.advance(self.router.alarm(&self.modules, now), now);
    }

    fn close_if_done(&mut self, now: Instant) {
        let holds_calls = |module: &Module| !matches!(module.load(), Load { queued: 0, running: 0, .. });
        if !self.anna.can_reply()
            && !self.is_closing
            && !self.router.holds_requests()
            && !self.modules.iter().any(holds_calls)
        {
            self.is_closing = true;
            self.tell_all(now, |module, _| module.close(now));
        }
    }
}
