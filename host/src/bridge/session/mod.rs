//! The host as Anna sees it: what it does with each line, event and tick.

mod routing;

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;

use super::call::{Call, Queue};
use super::catalog::Routes;
use super::link::{Event, Events, Link};
use super::loader::Loader;
use super::module::{Listing, Load, Module};
use super::worker::{ReverseId, Worker, WorkerId};
use super::{Purpose, explain, health};
use crate::config::{Config, Places};
use crate::grants;
use crate::protocol::{
    Fault, Frame, Json, Line, Malformed, Object, RpcError, code, initialize_result, methods, offers_file_transport,
};
use crate::sandbox::{self, Scratch, Setup};

/// Long enough for the first instance to have started.
const TRIM_AFTER: Duration = Duration::from_secs(1);

pub struct Session {
    pub link: Link,
    config: Arc<Config>,
    modules: Vec<Module>,
    routes: Routes,
    /// The ids of `describe` requests that wait for a plain module.
    describes: Vec<Json>,
    /// Invokes of tools that a module with no manifest yet may turn out to have.
    unrouted: Queue,
    is_closing: bool,
    /// When to give back the memory that the last load used.
    trim_at: Option<Instant>,
}

impl Session {
    pub fn new(
        config: Arc<Config>,
        places: &Places,
        scratch: &Arc<Scratch>,
        purpose: Purpose,
        events: &Events,
    ) -> Self {
        let modules = config.modules.iter().enumerate().map(|(index, settings)| {
            let loader = Loader::new(index, config.clone(), places, purpose, events.clone());
            let home = (purpose != Purpose::Ask).then(|| places.home(&config, settings));
            Module::new(index, config.modules.len() == 1, Setup::new(settings.clone(), scratch.clone()), home, loader)
        });
        let modules: Vec<_> = modules.collect();
        let mut link = Link::new(purpose, events.clone(), modules.len(), places.outbox());
        link.has_news = true;
        let mut session = Self {
            link,
            config,
            modules,
            routes: Routes::new(),
            describes: Vec::new(),
            unrouted: Queue::default(),
            is_closing: false,
            trim_at: None,
        };
        session.settle();
        session
    }

    pub fn on_line(&mut self, line: Line) {
        match line {
            Line::Complete(text) => match Frame::parse(&text) {
                Ok(frame) => self.on_frame(frame, &text),
                Err(malformed) => self.on_malformed(malformed),
            },
            Line::TooLong { head } => self.on_malformed(Malformed::too_long(&head)),
            Line::Endless => {}
        }
        self.settle();
    }

    pub fn on_event(&mut self, event: Event) {
        match event {
            Event::Output(id) => self.modules[id.module].on_output(id, &mut self.link),
            Event::Reply { id, body, .. } => {
                self.with_worker(id.worker, |worker, link| worker.on_reply(id, body, false, link))
            }
            _ if self.is_closing => {}
            Event::Changed(module, source) => self.modules[module].reload(source),
            Event::Loaded(module, loaded) => {
                self.modules[module].on_loaded(loaded, &mut self.link);
                // Were it put off by each load, a run of swaps would never give back what it compiled.
                self.link.wake_at(*self.trim_at.get_or_insert(Instant::now() + TRIM_AFTER));
            }
            Event::UpdateFailed(module, why) => self.link.note_error(module, &why),
        }
        self.settle();
    }

    pub fn on_alarm(&mut self) {
        let now = Instant::now();
        self.link.alarm = None;
        self.modules.iter_mut().for_each(|module| module.check_time(now, &mut self.link));
        self.check_waiting(now);
        self.trim_at.take_if(|at| *at <= now).inspect(|_| sandbox::trim_memory());
        self.link.wake_at(self.trim_at);
        self.settle();
    }

    pub fn on_input_closed(&mut self) {
        self.link.is_input_closed = true;
        self.modules.iter_mut().flat_map(Module::workers).for_each(|worker| worker.on_input_closed(&mut self.link));
        self.settle();
    }

    /// Answers everything now, in place of waiting for the guests.
    pub fn terminate(&mut self) {
        let why = "the host was told to stop";
        for module in &mut self.modules {
            module.fail_all(&explain::unavailable(&module.config.name, why), &mut self.link);
        }
        let unrouted = self.unrouted.take_all().into_iter().map(|call| call.id);
        for id in unrouted.chain(std::mem::take(&mut self.describes)) {
            self.link.refuse(id, explain::unavailable(&self.modules[0].config.name, why));
        }
        self.on_input_closed();
    }

    pub fn is_finished(&self) -> bool {
        self.is_closing && self.modules.iter().all(|module| module.load().instances == 0)
    }

    fn on_frame(&mut self, mut frame: Frame, text: &Bytes) {
        match (frame.id.take(), frame.method.as_deref()) {
            (Some(id), Some("invoke")) => match Call::new(id.clone(), frame, text.len()) {
                Ok(call) => self.route(call),
                Err(error) => self.link.refuse(id, error),
            },
            (Some(id), Some("initialize")) => self.initialize(id, frame.body.remove("params")),
            (Some(id), Some("describe")) => self.describe(id),
            (Some(id), Some("health")) => self.health(id),
            (Some(id), Some("shutdown")) => self.link.send(&Frame::result(id, serde_json::json!({ "ok": true }))),
            (Some(id), Some(method)) => {
                let known = "initialize, describe, invoke, health or shutdown";
                self.link.refuse(
                    id,
                    RpcError::new(code::METHOD_NOT_FOUND, format!("unknown method {method:.100}; use {known}")),
                );
            }
            (Some(id), None) => self.on_response(id, frame.body),
            (None, Some(methods::SESSION_FRAME)) => self.on_session_frame(frame),
            (None, _) => tracing::debug!("a notification from Anna was ignored"),
        }
    }

    fn on_response(&mut self, id: Json, body: Object) {
        match ReverseId::parse(&id) {
            // A late reply finds no worker, or no call, and is dropped.
            Some(id) => self.with_worker(id.worker, |worker, link| worker.on_reply(id, body, true, link)),
            None if body.get("result").is_none() && body.get("error").is_none() => {
                self.link.refuse(id, &Fault::NoMethod)
            }
            None => tracing::debug!("a reply to no reverse call was ignored"),
        }
    }

    fn on_malformed(&mut self, Malformed { fault, id, has_method }: Malformed) {
        let error = RpcError::from(&fault);
        if let Some(id) = id.as_ref().filter(|_| !has_method).and_then(ReverseId::parse) {
            let error = RpcError { message: format!("Anna's reply is unusable: {}", error.message), ..error };
            let body = Object::default().with("error", error.to_json());
            return self.with_worker(id.worker, |worker, link| worker.on_reply(id, body, true, link));
        }
        // JSON-RPC gives a parse error a null id, however much of the line was readable.
        let id = id.filter(|_| error.code != code::PARSE_ERROR);
        self.link.refuse(id.unwrap_or(Json::NULL), error);
    }

    fn on_session_frame(&mut self, mut frame: Frame) {
        let run_id = frame.body.open("params").and_then(|params| params.decode::<String>("run_id"));
        if let Some(&id) = run_id.and_then(|run_id| self.link.runs.get(&run_id)) {
            self.with_worker(id.worker, |worker, _| worker.on_session_frame(id, &frame));
        }
    }

    fn initialize(&mut self, id: Json, params: Option<Json>) {
        let mut params = params.and_then(|params| params.to_object()).unwrap_or_default();
        grants::hide_tokens(&mut params);
        let uses = |capability: &str| {
            self.modules.iter().any(|module| {
                let listed = module.config.capabilities.iter().flatten();
                module.manifest().is_none_or(|manifest| {
                    manifest.wanted_capabilities.iter().chain(listed).any(|name| name == capability)
                })
            })
        };
        let lone = &self.modules[0];
        let (name, version) = match (&self.config.executa, lone.manifest()) {
            (Some(executa), _) => (Some(&executa.name), Some(&executa.version)),
            (_, manifest) => (manifest.and_then(|it| it.name.as_ref()), manifest.and_then(|it| it.version.as_ref())),
        };
        let result = initialize_result(
            &params,
            name.unwrap_or(&lone.config.name),
            version.map_or("0.0.0", String::as_str),
            uses,
        );
        self.link.send(&Frame::result(id, result));
        self.link.has_file_transport = offers_file_transport(&params);
        self.link.initialize_params = params.into();
    }

    fn health(&mut self, id: Json) {
        for module in self.modules.iter_mut().filter(|module| matches!(module.listing(), Listing::Pending)) {
            module.seek_manifest(&mut self.link);
        }
        self.link.send(&Frame::result(id, health::report(&self.modules, &self.link.records)));
    }

    fn with_worker(&mut self, id: WorkerId, act: impl FnOnce(&mut Worker, &mut Link)) {
        if let Some(worker) = self.modules.get_mut(id.module).and_then(|module| module.worker(id)) {
            act(worker, &mut self.link);
        }
    }

    /// Acts on what the last step changed.
    fn settle(&mut self) {
        while std::mem::take(&mut self.link.has_news) {
            self.on_news();
        }
        let holds_calls = |module: &Module| !matches!(module.load(), Load { queued: 0, running: 0, .. });
        if self.link.is_input_closed
            && !self.is_closing
            && self.describes.is_empty()
            && self.unrouted.is_empty()
            && !self.modules.iter().any(holds_calls)
        {
            self.is_closing = true;
            self.modules.iter_mut().for_each(|module| module.close(&mut self.link));
        }
    }
}
