//! The connector on real networks, and with real servers. Every server and proxy is the test's own, on loopback.

pub mod kept_server;
mod pooling;
mod proxies;
pub mod proxy;
mod servers;
mod streams;
mod timeouts;
