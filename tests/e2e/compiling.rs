//! Compiles that are slow, endless or no longer wanted.
