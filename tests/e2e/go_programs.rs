//! Go programs with no edit, beside their native runs.
