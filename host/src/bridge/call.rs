//! An invoke that awaits its answer.

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use super::scheduler::Job;
use crate::grants::{BadSetting, Chooser, Chosen};
use crate::protocol::{Frame, Json, MAX_MEMBERS, RpcError, code};

#[must_use = "a call must be answered"]
pub struct Call {
    pub id: Json,
    /// Has no id of its own, and its `params` and their `context` are objects.
    pub request: Frame,
    pub invoke_id: Option<String>,
    /// `None` for a module with no settings.
    pub chosen: Option<Arc<Chosen>>,
}

impl Call {
    pub fn tool(&self) -> Option<String> {
        self.request.body.get("params")?.to_object()?.decode("tool")
    }
}

/// `bytes` is the length of the request's line.
pub fn read(id: Json, mut request: Frame, bytes: usize, now: Instant) -> Result<Job<Call>, RpcError> {
    let invalid = |what| {
        let message = format!("`{what}` of an invoke must be an object, of at most {MAX_MEMBERS} members");
        RpcError::new(code::INVALID_PARAMS, message)
    };
    let params = request.body.open_or_add("params").ok_or_else(|| invalid("params"))?;
    let (outer_id, outer_deadline) = (params.decode("invoke_id"), params.decode("deadline_ms"));
    // A request that names no tool is for the guest to refuse.
    let tool = params.decode("tool").unwrap_or_default();
    let context = params.open_or_add("context").ok_or_else(|| invalid("params.context"))?;
    let invoke_id = context.decode("invoke_id").or(outer_id);
    let time_left = context.decode("deadline_ms").or(outer_deadline).filter(|&millis| millis > 0.0).map(time_until);
    Ok(Job::new(Call { id, request, invoke_id, chosen: None }, tool, bytes, time_left, now))
}

/// Makes the request name its tool as the module does.
pub fn strip_prefix(job: &mut Job<Call>, prefix: &str) {
    if !prefix.is_empty() && job.tool.starts_with(prefix) {
        job.tool.drain(..prefix.len());
        job.call.request.body.open("params").into_iter().for_each(|params| params.set("tool", job.tool.as_str()));
    }
}

pub fn read_settings(job: &mut Job<Call>, chooser: &mut Chooser) -> Result<(), BadSetting> {
    job.call.chosen = job.call.request.body.open("params").map(|params| chooser.choose(params)).transpose()?;
    job.call.chosen.iter().for_each(|chosen| job.folders = chosen.folders.clone());
    Ok(())
}

fn time_until(unix_millis: f64) -> Duration {
    let at = Duration::try_from_secs_f64(unix_millis / 1000.0).unwrap_or(Duration::MAX);
    at.saturating_sub(SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default())
}
