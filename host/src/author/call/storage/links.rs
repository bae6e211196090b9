//! Upload and download links on the loopback interface, standing in for Anna's presigned URLs.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::thread;

use tempfile::NamedTempFile;
use tiny_http::{Header, Method, Request, Response, ResponseBox, Server};

use crate::author::call::random_id;
use crate::lock;

/// Keeps a runaway guest from filling the disk with one upload.
const MAX_UPLOAD_BYTES: u64 = 1 << 30;

#[derive(Clone)]
pub(super) enum Link {
    Put(PathBuf),
    Get { file: PathBuf, content_type: String },
}

/// Listens only once a link has been issued. Other users of the machine can
/// reach the port, so each link has a path that cannot be guessed.
#[derive(Default)]
pub(super) struct Links {
    server: Option<Arc<Server>>,
    by_path: Arc<Mutex<HashMap<String, Link>>>,
}

impl Links {
    pub(super) fn issue(&mut self, link: Link) -> io::Result<String> {
        let server = match &self.server {
            Some(server) => server,
            None => self.server.insert(self.listen()?),
        };
        let path = format!("/{}", random_id()?);
        let url = format!("http://{}{path}", server.server_addr());
        lock(&self.by_path).insert(path, link);
        Ok(url)
    }

    fn listen(&self) -> io::Result<Arc<Server>> {
        let server = Arc::new(Server::http((Ipv4Addr::LOCALHOST, 0)).map_err(io::Error::other)?);
        let (listener, by_path) = (server.clone(), self.by_path.clone());
        thread::Builder::new().spawn(move || {
            for request in listener.incoming_requests() {
                let link = lock(&by_path).get(request.url()).cloned();
                // A guest may hold one transfer open while it makes another. With no
                // thread to be had, the request is dropped, which answers it with a 500.
                let _ = thread::Builder::new().spawn(move || answer(request, link));
            }
        })?;
        Ok(server)
    }
}

impl Drop for Links {
    fn drop(&mut self) {
        if let Some(server) = &self.server {
            server.unblock();
        }
    }
}

fn answer(mut request: Request, link: Option<Link>) -> io::Result<()> {
    let response = match (request.method(), link) {
        (Method::Put, Some(Link::Put(file))) => receive(&mut request, &file),
        (Method::Get, Some(Link::Get { file, content_type })) => send(&file, &content_type),
        _ => Ok(Response::empty(403).boxed()),
    };
    request.respond(
        response.unwrap_or_else(|error| Response::from_string(error.to_string()).with_status_code(500).boxed()),
    )
}

fn receive(request: &mut Request, file: &Path) -> io::Result<ResponseBox> {
    let mut partial = NamedTempFile::new_in(file.parent().unwrap_or(file))?;
    let size = io::copy(&mut request.as_reader().take(MAX_UPLOAD_BYTES + 1), &mut partial)?;
    if size > MAX_UPLOAD_BYTES {
        return Ok(Response::empty(413).boxed());
    }
    if request.body_length().is_some_and(|announced| announced as u64 != size) {
        return Ok(Response::empty(400).boxed());
    }
    partial.persist(file)?;
    Ok(with_header(Response::empty(200).boxed(), "ETag", &format!("\"{}\"", random_id()?)))
}

fn send(file: &Path, content_type: &str) -> io::Result<ResponseBox> {
    let response = Response::from_file(File::open(file)?).with_chunked_threshold(usize::MAX);
    Ok(with_header(response.boxed(), "Content-Type", content_type))
}

/// Leaves the header out if a guest chose a value that no header can have.
fn with_header(response: ResponseBox, name: &str, value: &str) -> ResponseBox {
    match Header::from_bytes(name, value) {
        Ok(header) if http::HeaderValue::from_str(value).is_ok() => response.with_header(header),
        _ => response,
    }
}
