//! End-to-end tests: the real binary, with guests built from source. `make test`
//! installs what they need.

mod bad_guests;
mod build_js;
mod build_python;
mod commands;
mod conformance;
mod docs;
mod example_notebook;
mod example_route;
mod example_summariser;
mod example_text_diff;
mod plain_compilers;
mod release;
mod support;
