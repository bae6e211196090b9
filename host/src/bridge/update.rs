//! Polls a module's `update` URL. Whether a download is fit to run is for its versions to say.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use sha2::{Digest, Sha256};
use tokio::time::{sleep, timeout};

use super::download::{Download, Judged};
use super::event::{Event, Events};
use crate::artifact::{MAX_MODULE_BYTES, Updates};
use crate::config::{Config, Places, Update};
use crate::http::{self, Validators};

/// Start-up has the machine to itself first.
const BEGIN_AFTER: Duration = Duration::from_millis(250);
/// After a failure the wait doubles, up to this or `every`, whichever is longer.
const MAX_BACKOFF: Duration = Duration::from_secs(3600);
/// Polling goes on beside a download that takes longer than this to be judged, as a newer one may mend it.
const JUDGING_PATIENCE: Duration = Duration::from_secs(5);

struct Poller<'a> {
    module: usize,
    update: &'a Update,
    incoming: PathBuf,
    events: Events,
    /// Those of the last file that was kept, or refused for good.
    validators: Validators,
    offer: Option<Offer>,
}

/// A download that has yet to be judged.
struct Offer {
    digest: [u8; 32],
    validators: Validators,
    judged: Judged,
}

pub async fn poll(module: usize, config: Arc<Config>, places: Places, events: Events) {
    let settings = &config.modules[module];
    let (Some(update), Some(updates)) = (&settings.update, Updates::of(&places, &config, settings)) else {
        return;
    };
    let incoming = updates.incoming();
    let mut poller = Poller { module, update, incoming, events, validators: Validators::default(), offer: None };
    let mut wait = update.every;
    sleep(BEGIN_AFTER).await;
    loop {
        let fetched = poller.fetch().await.inspect_err(|error| {
            // The rest of the URL may hold a token.
            let (name, origin) = (&settings.name, update.url.origin().ascii_serialization());
            let why = format!("module \"{name}\" could not be updated from {origin}: {error}");
            drop(poller.events.send(Event::UpdateFailed { module, why }));
        });
        wait = match poller.await_judgement().await {
            None => wait,
            Some(true) if fetched.is_ok() => update.every,
            Some(_) => (wait * 2).min(MAX_BACKOFF.max(update.every)),
        };
        sleep(wait).await;
    }
}

impl Poller<'_> {
    async fn fetch(&mut self) -> anyhow::Result<()> {
        let known = self.offer.as_ref().map_or(&self.validators, |offer| &offer.validators);
        let http::Download::Fetched(bytes, validators) =
            http::download(&self.update.url, known, MAX_MODULE_BYTES as usize).await?
        else {
            return Ok(());
        };
        let (incoming, offered) = (self.incoming.clone(), self.offer.as_ref().map(|offer| offer.digest));
        let saving = tokio::task::spawn_blocking(move || {
            let digest = Sha256::digest(&bytes).into();
            // A server with no validators sends the same file each time, which must not restart its compile.
            (offered != Some(digest)).then(|| Download::save(&incoming, &bytes).map(|saved| (digest, saved)))
        });
        if let Some((digest, (download, judged))) = saving.await?.transpose()? {
            self.offer = Some(Offer { digest, validators, judged });
            drop(self.events.send(Event::Downloaded { module: self.module, download }));
        }
        Ok(())
    }

    /// Says whether the offer needs no second fetch, or gives `None` while that is open.
    async fn await_judgement(&mut self) -> Option<bool> {
        let Some(offer) = &mut self.offer else {
            return Some(true);
        };
        let is_final = timeout(JUDGING_PATIENCE, &mut offer.judged).await.ok()?.is_ok();
        let offer = self.offer.take()?;
        if is_final {
            self.validators = offer.validators;
        }
        Some(is_final)
    }
}
