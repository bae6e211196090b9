//! End-to-end tests: the real binary, with guests built from source. `make test`
//! installs what they need.

mod bad_guests;
mod release;
mod support;
