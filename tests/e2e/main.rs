//! End-to-end tests: the real binary, with guests built from source. `make test`
//! installs what they need.

mod anna_input;
mod bad_guests;
mod build_js;
mod build_projects;
mod build_python;
mod commands;
mod conformance;
mod credentials;
mod docs;
mod example_notebook;
mod example_route;
mod example_summariser;
mod example_text_diff;
mod file_transport;
mod files;
mod gate;
mod interleaving;
mod launch;
mod lifecycle;
mod machine;
mod modes;
mod module_files;
mod network;
mod plain_compilers;
mod plain_examples;
mod python_packages;
mod release;
mod reverse_calls;
mod several_modules;
mod soak;
mod support;
mod swap;
mod trust;
mod unnamed_calls;
mod update;
