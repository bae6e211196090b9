//! The connector on real networks, and with real servers.
