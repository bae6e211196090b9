//! Polls a module's `update` URL. Whether a download is fit to run is for the loader to say.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use tempfile::TempPath;
use tokio::sync::oneshot;
use tokio::time::sleep;

use super::link::{Event, Events};
use super::loader::{self, Source};
use crate::artifact::MAX_MODULE_BYTES;
use crate::config::{Config, Places, create_private, remove_older_than};
use crate::http::{self, Download, Validators};

/// Start-up has the machine to itself first.
const BEGIN_AFTER: Duration = Duration::from_millis(250);
/// After a failure the wait doubles, up to this or `every`, whichever is longer.
const MAX_BACKOFF: Duration = Duration::from_secs(3600);
/// A download that is still unproven after this long was left by a killed host.
const INCOMING_LIFETIME: Duration = Duration::from_secs(3600);

pub async fn poll(index: usize, config: Arc<Config>, places: Places, events: Events) {
    let module = &config.modules[index];
    let Some(update) = &module.update else {
        return;
    };
    let incoming = places.download(&config, module).with_file_name("incoming");
    let mut validators = Validators::default();
    let mut wait = update.every;
    sleep(BEGIN_AFTER).await;
    loop {
        let attempt = async {
            if let Download::Fetched(bytes, new) =
                http::download(&update.url, &validators, MAX_MODULE_BYTES as usize).await?
            {
                let folder = incoming.clone();
                let file = tokio::task::spawn_blocking(move || save(&folder, &bytes)).await??;
                let (on_failed_trial, failed_trial) = oneshot::channel();
                drop(events.send(Event::Changed(index, Source::Download(loader::Download { file, on_failed_trial }))));
                if failed_trial.await.is_ok() {
                    return Ok(false);
                }
                validators = new;
            }
            anyhow::Ok(true)
        };
        let longer = (wait * 2).min(MAX_BACKOFF.max(update.every));
        wait = match attempt.await {
            Ok(true) => update.every,
            Ok(false) => longer,
            Err(error) => {
                // The rest of the URL may hold a token.
                let (name, origin) = (&module.name, update.url.origin().ascii_serialization());
                drop(events.send(Event::UpdateFailed(
                    index,
                    format!("module \"{name}\" could not be updated from {origin}: {error}"),
                )));
                longer
            }
        };
        sleep(wait).await;
    }
}

fn save(folder: &Path, bytes: &[u8]) -> io::Result<TempPath> {
    create_private(folder)?;
    remove_older_than(folder, INCOMING_LIFETIME);
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file.into_temp_path())
}
