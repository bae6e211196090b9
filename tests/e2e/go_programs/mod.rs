//! Go programs with no edit, beside their native runs.

mod entry;
mod probes;
mod small;
mod toolchains;
