//! The one connector, behind `wasi:http`, `sandbox/http`, `executa_http_v1` and `update`.

mod access;
mod connections;
mod dial;
mod download;
mod error;
mod exchange;
mod intercept;
mod line;
mod lookups;
mod permit;
mod proxy;
mod relay;
mod reverse_call;
mod secrets;
mod socket;
mod stream;
mod tap;
mod tls;
mod traffic;
mod upload;

pub use access::{Access, Outgoing};
pub use connections::Connections;
pub use download::{Download, Validators, download, download_pinned};
pub use error::{Body, HttpError};
pub use exchange::Timeouts;
pub use intercept::{Exchange, Interceptor, Sample, Sent};
pub use permit::Permit;
pub use reverse_call::answer_reverse_call;
pub use stream::Stream;
