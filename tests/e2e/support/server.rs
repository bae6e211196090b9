//! An HTTP server on loopback that can also misbehave, since a handler writes raw bytes.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Instant;

use rustls::pki_types::PrivateKeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use super::PATIENCE;

pub struct Server {
    pub port: u16,
    /// The certificate of a TLS server, as PEM.
    pub certificate: String,
    /// Each request, before it is answered.
    pub requests: Receiver<Request>,
}

#[derive(Clone, Debug)]
pub struct Request {
    /// Such as `GET /path`.
    pub line: String,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

pub trait Stream: Read + Write {}
impl<T: Read + Write> Stream for T {}

type Handler = dyn Fn(&Request, &mut dyn Stream) -> io::Result<()> + Send + Sync;

impl Server {
    pub fn start(handler: impl Fn(&Request, &mut dyn Stream) -> io::Result<()> + Send + Sync + 'static) -> Self {
        Self::listen(None, Arc::new(handler))
    }

    pub fn start_tls(handler: impl Fn(&Request, &mut dyn Stream) -> io::Result<()> + Send + Sync + 'static) -> Self {
        let (config, certificate) = tls_for_localhost();
        Self { certificate, ..Self::listen(Some(config.into()), Arc::new(handler)) }
    }

    pub fn origin(&self) -> String {
        match self.certificate.as_str() {
            "" => format!("http://127.0.0.1:{}", self.port),
            _ => format!("https://localhost:{}", self.port),
        }
    }

    /// Writes a whole response. `head` is the status, and any header lines after it.
    pub fn respond(stream: &mut dyn Stream, head: &str, body: impl AsRef<[u8]>) -> io::Result<()> {
        write!(stream, "HTTP/1.1 {head}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n", body.as_ref().len())?;
        stream.write_all(body.as_ref())
    }

    pub fn next_request(&self) -> Request {
        self.requests.recv_timeout(PATIENCE).unwrap()
    }

    pub fn await_request(&self, is_it: impl Fn(&Request) -> bool) {
        let began = Instant::now();
        while !is_it(&self.next_request()) {
            assert!(began.elapsed() < PATIENCE, "the awaited request never came");
        }
    }

    /// The first lines of the requests so far.
    pub fn seen(&self) -> Vec<String> {
        self.requests.try_iter().map(|request| request.line).collect()
    }

    fn listen(tls: Option<Arc<ServerConfig>>, handler: Arc<Handler>) -> Self {
        let (port, listeners) = bind_loopback();
        let (sender, requests) = mpsc::channel();
        let accept = move |listener: TcpListener| {
            for tcp in listener.incoming().flatten() {
                let (tls, handler, sender) = (tls.clone(), handler.clone(), sender.clone());
                thread::spawn(move || {
                    let mut stream: Box<dyn Stream> = match tls {
                        Some(config) => Box::new(StreamOwned::new(ServerConnection::new(config).unwrap(), tcp)),
                        None => Box::new(tcp),
                    };
                    let request = Request::read(&mut BufReader::new(&mut stream))?;
                    _ = sender.send(request.clone());
                    handler(&request, &mut stream).and_then(|()| stream.flush())
                });
            }
        };
        for listener in listeners {
            let accept = accept.clone();
            thread::spawn(move || accept(listener));
        }
        Self { port, certificate: String::new(), requests }
    }
}

/// With a new certificate, which is also given as PEM.
pub fn tls_for_localhost() -> (ServerConfig, String) {
    let issued = rcgen::generate_simple_self_signed(["localhost".into()]).unwrap();
    let key = PrivateKeyDer::try_from(issued.signing_key.serialize_der()).unwrap();
    #[allow(deprecated, reason = "the one provider that is built in will do")]
    let config = ServerConfig::builder().with_no_client_auth().with_single_cert(vec![issued.cert.der().clone()], key);
    (config.unwrap(), issued.cert.pem())
}

/// One port at every address that `localhost` may resolve to, so that no test dials a stranger.
pub fn bind_loopback() -> (u16, Vec<TcpListener>) {
    loop {
        let v4 = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = v4.local_addr().unwrap().port();
        match TcpListener::bind(("::1", port)) {
            Err(error) if error.kind() == io::ErrorKind::AddrInUse => {}
            v6 => return (port, v6.into_iter().chain([v4]).collect()),
        }
    }
}

impl Request {
    pub fn header(&self, name: &str) -> &str {
        self.headers.iter().find(|(known, _)| known == name).map_or("", |(_, value)| value)
    }

    fn read(reader: &mut impl BufRead) -> io::Result<Self> {
        let line = read_line(reader)?.trim_end_matches(" HTTP/1.1").to_owned();
        let mut request = Self { line, headers: Vec::new(), body: Vec::new() };
        while let Some((name, value)) = read_line(reader)?.split_once(": ") {
            request.headers.push((name.to_lowercase(), value.into()));
        }
        reader.take(request.header("content-length").parse().unwrap_or(0)).read_to_end(&mut request.body)?;
        while request.header("transfer-encoding") == "chunked" {
            let size = u64::from_str_radix(&read_line(reader)?, 16).map_err(io::Error::other)?;
            reader.take(size).read_to_end(&mut request.body)?;
            read_line(reader)?;
            if size == 0 {
                break;
            }
        }
        Ok(request)
    }
}

fn read_line(reader: &mut impl BufRead) -> io::Result<String> {
    reader.lines().next().unwrap_or(Err(io::ErrorKind::UnexpectedEof.into()))
}
