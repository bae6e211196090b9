//! Makes a guest's response fit to go to Anna.

use super::explain;
use crate::protocol::{FILE_TRANSPORT, Failure, Frame, MAX_RESULT_BYTES, Object};
use crate::sandbox::{Instance, TakeError};

/// A response in a file may be spaced out, so this is looser than the limit on results.
const MAX_POINTED_BYTES: u64 = 2 * MAX_RESULT_BYTES as u64;

/// A pointer is never fit: Anna would read and delete whatever file it names.
pub fn resolve(mut frame: Frame, instance: &Instance, module: &str) -> Result<Object, Failure> {
    let broken = |what: String| explain::protocol(module, what);
    if let Some(pointer) = frame.body.remove(FILE_TRANSPORT).filter(|pointer| !pointer.is_null()) {
        let path: String = pointer.decode().unwrap_or_default();
        let content = instance.take_file(&path, MAX_POINTED_BYTES).map_err(|error| match error {
            TakeError::TooLarge(size) => explain::too_large(module, Some(size)),
            _ => broken(format!("its {FILE_TRANSPORT} file is refused, as {error}; write a plain file under /tmp")),
        })?;
        let unfit = |why: &dyn std::fmt::Display| broken(format!("its {FILE_TRANSPORT} file holds no response: {why}"));
        frame = Frame::parse(&content).map_err(|malformed| unfit(&malformed.fault))?;
        if frame.method.is_some() || frame.body.get(FILE_TRANSPORT).is_some() {
            return Err(unfit(&"it is a request or another pointer"));
        }
    }
    frame.tidy_response().map_err(|why| broken(format!("its answer is not a response, as {why}")))?;
    Ok(frame.body)
}
