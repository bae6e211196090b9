//! The connections that one module keeps. No other module, and none of Anna's URLs, shares them.

use std::sync::{Arc, Mutex, Weak};

use tokio::time::{Instant, sleep_until};

use super::dial::Dialer;
use super::error::HttpError;
use super::exchange::{Channel, IDLE_LIFETIME};
use super::lookups::Lookups;
use crate::config::Origin;
use crate::grants::Route;
use crate::lock;

/// A grant with `*` has no end of origins, and descriptors are the whole host's.
const MAX_ORIGINS: usize = 8;
const MAX_IDLE_PER_ORIGIN: usize = 16;

#[derive(Default)]
pub struct Connections {
    lookups: Lookups,
    /// The one used longest ago comes first. While there are any, a task watches their age.
    kept: Arc<Mutex<Vec<Kept>>>,
}

struct Kept {
    origin: Origin,
    /// A setting may lead to an address that the config would not allow another invoke.
    is_chosen: bool,
    channel: Arc<Channel>,
    used: Instant,
}

impl Connections {
    pub(super) fn lookups(&self) -> &Lookups {
        &self.lookups
    }

    pub(super) fn channel(&self, route: Route) -> Result<Arc<Channel>, HttpError> {
        let is_chosen = route.is_chosen();
        if !route.is_listed() && !is_chosen {
            // It may lead to an address that the config would not allow.
            return Ok(Channel::new(Dialer::new(route, self.lookups.clone())?, 0));
        }
        let (mut kept, origin) = (lock(&self.kept), route.origin().clone());
        let was_empty = kept.is_empty();
        let channel = match kept.iter().position(|kept| kept.origin == origin && kept.is_chosen == is_chosen) {
            Some(position) => kept.remove(position).channel,
            None => Channel::new(Dialer::new(route, self.lookups.clone())?, MAX_IDLE_PER_ORIGIN),
        };
        if kept.len() == MAX_ORIGINS {
            kept.remove(0);
        }
        kept.push(Kept { origin, is_chosen, channel: channel.clone(), used: Instant::now() });
        if was_empty {
            tokio::spawn(close_idle(Arc::downgrade(&self.kept)));
        }
        Ok(channel)
    }
}

/// The library's own timer would wake an idle host for ever.
async fn close_idle(kept: Weak<Mutex<Vec<Kept>>>) {
    let sweep = || {
        let kept = kept.upgrade()?;
        let mut kept = lock(&kept);
        kept.retain(|kept| kept.used.elapsed() < IDLE_LIFETIME);
        kept.first().map(|oldest| oldest.used + IDLE_LIFETIME)
    };
    while let Some(next) = sweep() {
        sleep_until(next).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::{ModuleConfig, OriginPattern};
    use crate::grants::Allowance;

    #[tokio::test]
    async fn a_setting_opens_a_private_address_to_no_other_invoke() {
        let http = OriginPattern::parse("http://shop.test").into_iter().collect();
        let config = Arc::new(ModuleConfig { http, ..ModuleConfig::with_defaults("m".into(), "m.wasm".into()) });
        let route = |allowance| Route::for_guest(&config, &"http://shop.test".parse().unwrap(), allowance).unwrap();
        let both = [Allowance::Setting, Allowance::None];
        assert_eq!(both.map(|it| route(it).check_addresses(vec![[10, 0, 0, 5].into()]).is_ok()), [true, false]);

        let connections = Connections::default();
        let channel = |allowance| connections.channel(route(allowance)).unwrap();
        let chosen = channel(Allowance::Setting);
        assert_eq!(both.map(|it| Arc::ptr_eq(&channel(it), &chosen)), [true, false]);
    }
}
