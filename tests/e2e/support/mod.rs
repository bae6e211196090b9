//! What the tests share: guests built from source, a temporary project, and a running host.

mod dev;
mod guests;
mod host;
mod in_place;
#[cfg(target_os = "linux")]
mod process;
mod project;
mod random;
mod server;
mod symlink;

pub use dev::Dev;
pub use guests::{Flavour, go_guest, manifest, puppet, puppet_variant, puppet_version, rust_guest, sealed};
pub use host::{Host, PATIENCE, failure, in_millis, outputs};
pub use in_place::build_in_place;
#[cfg(target_os = "linux")]
pub use process::peak_memory;
pub use project::{BINARY, Finished, Project, call_steps, code_in, repository, shared_folder};
pub use random::Random;
pub use server::{Request, Server, Stream, bind_loopback, tls_for_localhost};
pub use symlink::symlink;

/// Makes two tests of each named function, one for each WASI flavour.
macro_rules! in_both_flavours {
    ($($name:ident),* $(,)?) => {$(
        mod $name {
            #[test]
            fn preview1() {
                super::$name(crate::support::Flavour::Preview1);
            }

            #[test]
            fn preview2() {
                super::$name(crate::support::Flavour::Preview2);
            }
        }
    )*};
}
pub(crate) use in_both_flavours;

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}
