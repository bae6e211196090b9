//! Upload and download links on the loopback interface, standing in for Anna's presigned URLs.

use std::collections::HashMap;
use std::convert::Infallible;
use std::fs::File;
use std::io::{self, Read, Write};
use std::iter;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use http::header::{CONTENT_LENGTH, CONTENT_TYPE, ETAG};
use http::{HeaderValue, Method, Request, Response, StatusCode};
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full, StreamBody};
use hyper::body::{Frame, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tempfile::NamedTempFile;
use tokio::net::TcpListener;
use tokio::runtime::{self, Runtime};

use super::refusal::MAX_FILE_BYTES;
use crate::agent::id::random_id;
use crate::lock;

/// What guests are told. A link really lasts as long as the call does.
pub(super) const LINK_LIFETIME: Duration = Duration::from_secs(30 * 60);
const CHUNK_BYTES: u64 = 64 << 10;
/// Accepting fails while the process has no descriptor to spare.
const ACCEPT_AGAIN_AFTER: Duration = Duration::from_millis(50);

type Reply = Response<BoxBody<Bytes, io::Error>>;
type ByPath = Arc<Mutex<HashMap<String, Link>>>;

#[derive(Clone)]
pub(super) enum Link {
    Put(PathBuf),
    Get { file: PathBuf, content_type: String },
}

/// Listens only once a link has been issued, and until it is dropped. Other users
/// of the machine can reach the port, so each link has a path that cannot be guessed.
#[derive(Default)]
pub(super) struct Links {
    server: Option<(SocketAddr, Runtime)>,
    by_path: ByPath,
}

pub(super) fn expiry() -> String {
    humantime::format_rfc3339_seconds(SystemTime::now() + LINK_LIFETIME).to_string()
}

impl Links {
    pub(super) fn address(&self) -> Option<SocketAddr> {
        self.server.as_ref().map(|(address, _)| *address)
    }

    pub(super) fn issue(&mut self, link: Link) -> io::Result<String> {
        let (address, _) = match &self.server {
            Some(server) => server,
            None => self.server.insert(self.listen()?),
        };
        let path = format!("/{}", random_id()?);
        let url = format!("http://{address}{path}");
        lock(&self.by_path).insert(path, link);
        Ok(url)
    }

    /// The runtime serves nothing else, so its one thread may wait for the disk.
    fn listen(&self) -> io::Result<(SocketAddr, Runtime)> {
        let runtime = runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let listener = runtime.block_on(TcpListener::bind((Ipv4Addr::LOCALHOST, 0)))?;
        let address = listener.local_addr()?;
        runtime.spawn(accept(listener, self.by_path.clone()));
        Ok((address, runtime))
    }
}

async fn accept(listener: TcpListener, by_path: ByPath) {
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            tokio::time::sleep(ACCEPT_AGAIN_AFTER).await;
            continue;
        };
        let by_path = by_path.clone();
        let service = service_fn(move |request: Request<Incoming>| {
            let link = lock(&by_path).get(request.uri().path()).cloned();
            answer(request, link)
        });
        // A guest may hold one transfer open while it makes another.
        tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
    }
}

async fn answer(request: Request<Incoming>, link: Option<Link>) -> Result<Reply, Infallible> {
    let outcome = match (request.method(), link) {
        (&Method::PUT, Some(Link::Put(file))) => receive(request.into_body(), &file).await,
        (&Method::GET, Some(Link::Get { file, content_type })) => send(&file, &content_type),
        _ => Ok(reply(StatusCode::FORBIDDEN, "")),
    };
    Ok(outcome.unwrap_or_else(|error| reply(StatusCode::INTERNAL_SERVER_ERROR, error.to_string())))
}

async fn receive(mut body: Incoming, file: &Path) -> io::Result<Reply> {
    let mut partial = NamedTempFile::new_in(file.parent().unwrap_or(file))?;
    let mut size = 0;
    while let Some(frame) = body.frame().await {
        let Ok(frame) = frame else { return Ok(reply(StatusCode::BAD_REQUEST, "")) };
        let data = frame.into_data().unwrap_or_default();
        size += data.len() as u64;
        if size > MAX_FILE_BYTES {
            return Ok(reply(StatusCode::PAYLOAD_TOO_LARGE, ""));
        }
        partial.write_all(&data)?;
    }
    partial.persist(file)?;
    let mut stored = reply(StatusCode::OK, "");
    stored.headers_mut().insert(ETAG, format!("\"{}\"", random_id()?).try_into().map_err(io::Error::other)?);
    Ok(stored)
}

fn send(file: &Path, content_type: &str) -> io::Result<Reply> {
    let file = File::open(file)?;
    let length = file.metadata()?.len();
    let chunks = iter::from_fn(move || {
        let mut chunk = Vec::new();
        let read = (&file).take(CHUNK_BYTES).read_to_end(&mut chunk);
        read.map(|size| (size > 0).then(|| Frame::data(chunk.into()))).transpose()
    });
    let mut response = Response::new(StreamBody::new(futures::stream::iter(chunks)).boxed());
    response.headers_mut().insert(CONTENT_LENGTH, length.into());
    // A guest may have chosen a value that no header can have.
    if let Ok(content_type) = HeaderValue::from_str(content_type) {
        response.headers_mut().insert(CONTENT_TYPE, content_type);
    }
    Ok(response)
}

fn reply(status: StatusCode, text: impl Into<Bytes>) -> Reply {
    let mut response = Response::new(Full::new(text.into()).map_err(|never| match never {}).boxed());
    *response.status_mut() = status;
    response
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::net::{Shutdown, TcpStream};

    use super::*;

    /// Sends the start of a request to a link. `rest` follows the usual headers.
    fn begin(method: &str, url: &str, rest: &str) -> TcpStream {
        let (address, path) = url.strip_prefix("http://").unwrap().split_once('/').unwrap();
        let mut stream = TcpStream::connect(address).unwrap();
        write!(stream, "{method} /{path} HTTP/1.1\r\nhost: {address}\r\nconnection: close\r\n{rest}").unwrap();
        stream
    }

    fn response(stream: TcpStream) -> String {
        io::read_to_string(stream).unwrap()
    }

    #[test]
    fn a_link_serves_its_own_method_while_another_transfer_is_open() {
        let (folder, mut links) = (tempfile::tempdir().unwrap(), Links::default());
        let (new, old) = (folder.path().join("new"), folder.path().join("old"));
        let text = "x".repeat(2 * CHUNK_BYTES as usize + 1);
        fs::write(&old, &text).unwrap();
        let put = links.issue(Link::Put(new.clone())).unwrap();
        let get = links.issue(Link::Get { file: old, content_type: "text/plain\r\nx-extra: 1".into() }).unwrap();

        let mut upload = begin("PUT", &put, "transfer-encoding: chunked\r\n\r\n2\r\nab\r\n");
        let download = response(begin("GET", &get, "\r\n"));
        let (head, body) = download.split_once("\r\n\r\n").unwrap();
        assert!(head.contains(&format!("content-length: {}", text.len())) && !head.contains("x-extra"), "{head}");
        assert_eq!(body, text);
        upload.write_all(b"1\r\nc\r\n0\r\n\r\n").unwrap();
        assert!(response(upload).contains("etag: \""));
        assert_eq!(fs::read_to_string(new).unwrap(), "abc");

        for (method, url) in [("GET", &put), ("PUT", &get), ("GET", &format!("{get}0"))] {
            assert!(response(begin(method, url, "\r\n")).starts_with("HTTP/1.1 403"), "{method} {url}");
        }
    }

    #[test]
    fn an_upload_that_is_cut_short_leaves_no_file() {
        let (folder, mut links) = (tempfile::tempdir().unwrap(), Links::default());
        let put = links.issue(Link::Put(folder.path().join("new"))).unwrap();
        let upload = begin("PUT", &put, "content-length: 5\r\n\r\nab");
        upload.shutdown(Shutdown::Write).unwrap();
        assert!(response(upload).starts_with("HTTP/1.1 400"));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }
}
