//! What a guest writes on its stdout.

use std::time::Instant;

use super::{DESCRIBE_ID, INITIALIZE_ID, News, Phase, Worker};
use crate::bridge::explain;
use crate::bridge::link::Link;
use crate::protocol::{
    FILE_TRANSPORT, Failure, Fault, Frame, Json, Line, MAX_LINE_BYTES, MAX_RESULT_BYTES, Malformed, Object, RpcError,
    code,
};
use crate::sandbox::{Output, TakeError};

/// A response in a file may be spaced out, so this is looser than the limit on results.
const MAX_POINTED_BYTES: u64 = 2 * MAX_RESULT_BYTES as u64;

impl Worker {
    pub fn collect(&mut self, link: &mut Link) -> News {
        let mut news = News::default();
        let idle_since = self.is_idle().then(Instant::now);
        for output in self.instance.collect() {
            match output {
                Output::Ended(end) => news.ended = Some(end),
                Output::Line(_) if matches!(self.phase, Phase::Stopped(_)) => {}
                Output::Line(Line::Complete(text)) => match Frame::parse(&text) {
                    Ok(frame) => self.on_frame(frame, &text, &mut news, link),
                    Err(malformed) => self.on_malformed(&malformed, &text, &mut news, link),
                },
                Output::Line(Line::TooLong { head }) => {
                    self.on_malformed(&Malformed::too_long(&head), &head, &mut news, link)
                }
                Output::Line(Line::Endless) => self.stop_flood(),
            }
        }
        if self.is_serving() && self.is_idle() {
            self.instance.end_work(idle_since.map(|since| since.elapsed()).unwrap_or_default());
        }
        news
    }

    fn on_frame(&mut self, frame: Frame, text: &[u8], news: &mut News, link: &mut Link) {
        let (Some(id), None) = (&frame.id, &frame.method) else {
            return self.on_reverse(frame, text, link);
        };
        if let Some(id) = self.awaited(id) {
            let response = self.resolve(frame);
            return self.on_response(id, response, news, link);
        }
        // An error with a null id is how a guest says that it could not read a line.
        let unread = frame.body.get("error").filter(|_| id.is_null()).and_then(Json::to_object);
        let sole_call = self.calls.keys().next().filter(|_| self.calls.len() + self.overdue.len() == 1);
        match (unread, &self.phase, sole_call) {
            (Some(_), &Phase::Starting(id), _) => {
                let response = self.resolve(frame);
                self.on_response(id, response, news, link);
            }
            (Some(error), _, Some(&id)) if error.decode("code") == Some(code::PARSE_ERROR) => {
                let why = error.decode::<String>("message").unwrap_or_default();
                let failure = explain::protocol(
                    self.name(),
                    format!("it could not parse the request ({why}); simplify the arguments"),
                );
                self.on_response(id, Err(failure), news, link);
            }
            _ => self.setup.log.stray("a response that nobody awaits", text),
        }
    }

    fn on_malformed(&mut self, malformed: &Malformed, text: &[u8], news: &mut News, link: &mut Link) {
        let is_too_long = matches!(malformed.fault, Fault::TooLong);
        match &malformed.id {
            Some(id) if malformed.has_method => self.reply(Frame::error(id.clone(), RpcError::from(&malformed.fault))),
            Some(id) if let Some(id) = self.awaited(id) => {
                let failure = match is_too_long {
                    true => explain::too_large(self.name(), None),
                    false => explain::protocol(self.name(), format!("in its answer, {}", malformed.fault)),
                };
                self.on_response(id, Err(failure), news, link);
            }
            _ if is_too_long => self.stop_flood(),
            _ => {
                self.printed_strays = true;
                self.setup.log.stray("stdout", text);
            }
        }
    }

    fn on_response(&mut self, id: u32, response: Result<Object, Failure>, news: &mut News, link: &mut Link) {
        match (&self.phase, response) {
            // Any answer to `initialize` will do: most tools do not know the method.
            (Phase::Starting(INITIALIZE_ID), _) if self.is_trial || self.version.description.get().is_none() => {
                self.ask(DESCRIBE_ID, "describe", Object::default().into());
            }
            (Phase::Starting(INITIALIZE_ID), _) => self.phase = Phase::Serving,
            (Phase::Starting(_), Ok(response)) => (self.phase, news.described) = (Phase::Serving, Some(response)),
            (Phase::Starting(_), Err(failure)) => self.stop(Some(failure)),
            (_, response) => {
                self.overdue.retain(|overdue| overdue.id != id);
                match (self.release(id, link), response) {
                    (Some(call), Ok(response)) => link.answer(call, self.name(), response),
                    (Some(call), Err(failure)) => link.fail(call, failure),
                    (None, _) => tracing::debug!("module \"{}\" answered a call after its deadline", self.name()),
                }
            }
        }
    }

    fn awaited(&self, id: &Json) -> Option<u32> {
        id.as_small_integer().filter(|id| match self.phase {
            Phase::Starting(asked) => *id == asked,
            _ => self.calls.contains_key(id) || self.overdue.iter().any(|overdue| overdue.id == *id),
        })
    }

    /// Gives the response that is fit to go to Anna. A pointer never is: Anna would
    /// read and delete whatever file it names.
    fn resolve(&self, mut frame: Frame) -> Result<Object, Failure> {
        let broken = |what: String| explain::protocol(self.name(), what);
        if let Some(pointer) = frame.body.remove(FILE_TRANSPORT).filter(|pointer| !pointer.is_null()) {
            let path: String = pointer.decode().unwrap_or_default();
            let content = self.instance.take_file(&path, MAX_POINTED_BYTES).map_err(|error| match error {
                TakeError::TooLarge(size) => explain::too_large(self.name(), Some(size)),
                _ => broken(format!("its {FILE_TRANSPORT} file is refused, as {error}; write a plain file under /tmp")),
            })?;
            let unfit =
                |why: &dyn std::fmt::Display| broken(format!("its {FILE_TRANSPORT} file holds no response: {why}"));
            frame = Frame::parse(&content).map_err(|malformed| unfit(&malformed.fault))?;
            if frame.method.is_some() || frame.body.get(FILE_TRANSPORT).is_some() {
                return Err(unfit(&"it is a request or another pointer"));
            }
        }
        frame.tidy_response().map_err(|why| broken(format!("its answer is no response, as {why}")))?;
        Ok(frame.body)
    }

    fn stop_flood(&mut self) {
        let what =
            format!("it wrote more than {} MiB to stdout with no newline; logs belong on stderr", MAX_LINE_BYTES >> 20);
        self.stop(Some(explain::protocol(self.name(), what)));
    }

    pub(super) fn name(&self) -> &str {
        &self.setup.config.name
    }
}
