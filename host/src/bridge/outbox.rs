//! Responses that go to Anna as files.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use crate::config::{create_private, remove_older_than};

/// Anna deletes the responses that it reads; older ones than this it never will.
const LIFETIME: Duration = Duration::from_secs(24 * 3600);

/// Gives the path for Anna to read.
pub fn write(outbox: &Path, response: &[u8]) -> io::Result<String> {
    create_private(outbox)?;
    remove_older_than(outbox, LIFETIME);
    let mut file = tempfile::Builder::new().prefix("response-").suffix(".json").tempfile_in(outbox)?;
    file.write_all(response)?;
    let path = file.path().to_str().ok_or_else(|| io::Error::other("its path is not UTF-8"))?.to_owned();
    file.keep()?;
    Ok(path)
}
