//! Bodies that stream through Python's and Node's own clients.
