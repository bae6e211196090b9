//! An HTTP server that keeps its clients waiting. It has no script, so a request may come late or never.

use std::io;
use std::sync::{Mutex, mpsc};

use crate::support::{PATIENCE, Server};

pub fn start() -> Server {
    let (closed, closings) = mpsc::channel();
    let closings = Mutex::new(closings);
    Server::start(move |request, stream| {
        let path = request.line.split_once(' ').unwrap().1;
        match path {
            "/closed" => {
                let status = closings.lock().unwrap().recv_timeout(PATIENCE).map_or("504 Open", |()| "200 OK");
                return Server::respond(stream, &format!("{status}\r\nconnection: close"), "");
            }
            "/partial" | "/watched" => stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\na")?,
            "/cut" => return stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\na"),
            "/endless" => {
                stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
                return io::copy(&mut io::repeat(b'a'), stream).map(drop);
            }
            _ => {}
        }
        _ = io::copy(stream, &mut io::sink());
        if path == "/watched" {
            _ = closed.send(());
        }
        Ok(())
    })
}
