//! A forward proxy that reaches only this machine.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

/// `me:p@ss word`, as it stands in a URL and in a header.
pub const USER: &str = "me:p%40ss%20word";
pub const AUTHORIZATION: &str = "Basic bWU6cEBzcyB3b3Jk";

pub struct Proxy {
    pub port: u16,
    /// The first line of each connection.
    lines: Receiver<String>,
}

impl Proxy {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (port, (sender, lines)) = (listener.local_addr().unwrap().port(), mpsc::channel());
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let sender = sender.clone();
                thread::spawn(move || serve(client, &sender));
            }
        });
        Self { port, lines }
    }

    pub fn url(&self) -> String {
        format!("http://{USER}@127.0.0.1:{}", self.port)
    }

    pub fn seen(&self) -> Vec<String> {
        self.lines.try_iter().collect()
    }
}

fn serve(mut client: TcpStream, lines: &Sender<String>) -> io::Result<()> {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        let mut byte = [0];
        client.read_exact(&mut byte)?;
        head.push(byte[0].into());
    }
    let line = head.lines().next().unwrap().trim_end_matches(" HTTP/1.1");
    _ = lines.send(line.into());
    if !head.contains(&format!("\r\nproxy-authorization: {AUTHORIZATION}\r\n")) {
        return client.write_all(b"HTTP/1.1 407 Proxy Authentication Required\r\ncontent-length: 0\r\n\r\n");
    }
    let port: u16 =
        line.split(':').nth(1 + usize::from(line.contains("://"))).unwrap().split('/').next().unwrap().parse().unwrap();
    let Ok(mut server) = TcpStream::connect(("127.0.0.1", port)) else {
        return client.write_all(b"HTTP/1.1 502 Bad Gateway\r\ncontent-length: 0\r\n\r\n");
    };
    match line.starts_with("CONNECT") {
        true => client.write_all(b"HTTP/1.1 200 Connection established\r\n\r\n")?,
        false => server.write_all(head.as_bytes())?,
    }
    let pass = |mut from: TcpStream, mut to: TcpStream| {
        _ = to.set_nodelay(true).and_then(|()| io::copy(&mut from, &mut to));
        to.shutdown(Shutdown::Both)
    };
    let (from, to) = (server.try_clone()?, client.try_clone()?);
    thread::spawn(move || pass(from, to));
    pass(client, server)
}
