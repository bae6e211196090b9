//! Resolves names on a bounded number of threads. The system's resolver blocks, and cannot be cancelled.

use std::io;
use std::net::{IpAddr, ToSocketAddrs};
use std::sync::Arc;

use tokio::sync::Semaphore;

use super::error::HttpError;
use crate::config::Origin;

/// Further lookups wait their turn.
const MAX_LOOKUPS: usize = 32;

/// One module's. A lookup can outlast its request and its instance, so neither could bound them.
#[derive(Clone)]
pub struct Lookups(Arc<Semaphore>);

impl Default for Lookups {
    fn default() -> Self {
        Self(Semaphore::new(MAX_LOOKUPS).into())
    }
}

impl Lookups {
    pub(super) async fn resolve(&self, origin: &Origin) -> Result<Vec<IpAddr>, HttpError> {
        if let Some(address) = origin.address() {
            return Ok(vec![address]);
        }
        let target = (origin.host.to_string(), origin.port);
        let found = self.run(move || Ok(target.to_socket_addrs()?.map(|socket| socket.ip()).collect())).await;
        found.map_err(|error| HttpError::Dns(origin.host.to_string(), error.into()))
    }

    async fn run<T: Send + 'static>(&self, lookup: impl FnOnce() -> io::Result<T> + Send + 'static) -> io::Result<T> {
        let turn = self.0.clone().acquire_owned().await;
        tokio::task::spawn_blocking(move || {
            let _turn = turn;
            lookup()
        })
        .await?
    }
}

#[cfg(test)]
mod tests {
    use std::sync::RwLock;

    use futures::FutureExt;

    use super::*;

    #[test]
    fn a_lookup_that_was_given_up_keeps_its_turn_until_it_returns() {
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        let _context = runtime.enter();
        let (lookups, resolver) = (Lookups::default(), Arc::new(RwLock::new(())));
        let hang = resolver.write().unwrap();
        for _ in 0..10 * MAX_LOOKUPS {
            let resolver = resolver.clone();
            assert!(lookups.run(move || Ok(resolver.read().is_ok())).now_or_never().is_none());
        }
        assert_eq!(Arc::strong_count(&resolver), 1 + MAX_LOOKUPS);
        assert_eq!(runtime.block_on(Lookups::default().run(|| Ok("another module"))).unwrap(), "another module");
        drop(hang);
        assert_eq!(runtime.block_on(lookups.run(|| Ok("this one"))).unwrap(), "this one");
    }
}
