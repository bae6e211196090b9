//! An HTTP server on a loopback port that gives scripted responses, and records what it was asked.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::{mem, thread};

use serde_json::{Map, Value, json};

pub struct Server {
    pub origin: String,
    exchanges: Arc<Mutex<Exchanges>>,
}

#[derive(Default)]
struct Exchanges {
    responses: VecDeque<Value>,
    requests: Vec<Value>,
}

impl Server {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { origin: format!("http://{}", listener.local_addr().unwrap()), exchanges: Arc::default() };
        let exchanges = server.exchanges.clone();
        thread::spawn(move || {
            for stream in listener.incoming() {
                let (stream, exchanges) = (stream.unwrap(), exchanges.clone());
                thread::spawn(move || serve(stream, &exchanges));
            }
        });
        server
    }

    /// Sets the next responses. For a null one, or none, the server hangs up.
    pub fn script(&self, responses: impl Iterator<Item = Value>) {
        self.exchanges.lock().unwrap().responses = responses.collect();
    }

    pub fn take_requests(&self) -> Vec<Value> {
        mem::take(&mut self.exchanges.lock().unwrap().requests)
    }
}

fn serve(mut stream: TcpStream, exchanges: &Mutex<Exchanges>) {
    let Some(request) = read_request(&stream) else { return };
    let mut exchanges = exchanges.lock().unwrap();
    exchanges.requests.push(request);
    let Some(response) = exchanges.responses.pop_front().filter(Value::is_object) else { return };

    let body = hex::decode(response["body_hex"].as_str().unwrap_or_default()).unwrap();
    let mut head =
        format!("HTTP/1.1 {} Scripted\r\nconnection: close\r\ncontent-length: {}\r\n", response["status"], body.len());
    for (name, value) in response["headers"].as_object().into_iter().flatten() {
        head += &format!("{name}: {}\r\n", value.as_str().unwrap());
    }
    stream.write_all(&[head.as_bytes(), b"\r\n", &body].concat()).unwrap();
}

/// Clients may open a connection and never use it, which gives `None`.
fn read_request(stream: &TcpStream) -> Option<Value> {
    let mut reader = BufReader::new(stream);
    let mut lines = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let first = lines.next()?;
    let mut words = first.split(' ');
    let mut headers = Map::new();
    for line in lines {
        let (name, value) = line.split_once(':').unwrap();
        assert_eq!(headers.insert(name.to_ascii_lowercase(), value.trim().into()), None, "{name} was sent twice");
    }
    let size = headers.get("content-length").map_or(0, |size| size.as_str().unwrap().parse().unwrap());
    let mut body = vec![0; size];
    reader.read_exact(&mut body).unwrap();
    Some(json!({
        "method": words.next(),
        "path": words.next(),
        "headers": headers,
        "body_size": size,
        "body_hex": hex::encode(body),
    }))
}
