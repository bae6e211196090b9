//! The connector on real networks, and with real servers. Every server and proxy is the test's own, on loopback.

mod kept_server;
mod pooling;
mod proxies;
mod proxy;
mod servers;
mod streams;
mod timeouts;
