//! End-to-end tests: the real binary, with guests built from source. `make test`
//! installs what they need.

mod bad_guests;
mod commands;
mod conformance;
mod docs;
mod example_notebook;
mod example_route;
mod plain_compilers;
mod release;
mod support;
