//! A fetched version, which is kept only once it has proved itself.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use tempfile::TempPath;
use tokio::sync::oneshot;

use crate::artifact::Updates;
use crate::config::{create_private, remove_older_than};

/// A download that is still unproven after this long was left by a killed host.
const INCOMING_LIFETIME: Duration = Duration::from_secs(3600);

/// One that is merely dropped may have failed by chance, and so is fetched again.
pub struct Download {
    file: TempPath,
    on_judged: oneshot::Sender<()>,
}

/// Gives `Ok` once the download is kept or refused for good.
pub type Judged = oneshot::Receiver<()>;

impl Download {
    pub fn save(folder: &Path, bytes: &[u8]) -> io::Result<(Self, Judged)> {
        create_private(folder)?;
        remove_older_than(folder, INCOMING_LIFETIME);
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        let (on_judged, judged) = oneshot::channel();
        Ok((Self { file: file.into_temp_path(), on_judged }, judged))
    }

    pub fn path(&self) -> &Path {
        &self.file
    }

    /// `serving` is the version that a rollback of this one would return to, if that is a download.
    pub fn keep(self, updates: &Updates, serving: Option<semver::Version>) -> io::Result<()> {
        updates.keep(self.file, serving)?;
        // Nobody may be polling any more.
        let _ = self.on_judged.send(());
        Ok(())
    }

    pub fn refuse(self) {
        let _ = self.on_judged.send(());
    }
}
