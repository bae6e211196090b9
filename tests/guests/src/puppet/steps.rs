//! The steps that involve no file.

use std::hint::black_box;
use std::io::Write;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::{Puppet, files, listing, print_bytes, print_line, read_line};

impl Puppet {
    pub fn run(&mut self, steps: &Value) -> Vec<Value> {
        steps.as_array().into_iter().flatten().map(|step| self.step(step)).collect()
    }

    fn step(&mut self, step: &Value) -> Value {
        let text = |index: usize| step[index].as_str().unwrap().replace("$ID", &self.id);
        let number = |index: usize| step[index].as_u64().unwrap();
        match step[0].as_str().unwrap() {
            "params" => return serde_json::from_str(&self.params).unwrap(),
            "id" => return serde_json::from_str(&self.id).unwrap(),
            "initialize" => return self.initialize.clone(),
            "version" => return self.manifest["version"].clone(),
            "value" => return step[1].clone(),
            "env" => return std::env::vars().map(|(name, value)| (name, Value::from(value))).collect(),
            "args" => return std::env::args().collect(),
            "big" => return "x".repeat(number(1) as usize).into(),
            "count" => {
                self.count += 1;
                return self.count.into();
            }
            "call" => return self.call(&step[1], &step[2]),
            "read" => {
                let frame: Value = serde_json::from_str(&read_line().unwrap()).unwrap();
                self.read_ids.extend((frame["method"] == "invoke").then(|| frame["id"].clone()));
                return frame;
            }
            "answer_read" => {
                let id = self.read_ids.pop_front().unwrap();
                print_line(&json!({ "jsonrpc": "2.0", "id": id, "result": { "success": true, "data": { "out": [] } } }))
            }
            "socket" => return std::net::TcpStream::connect(text(1)).is_ok().into(),
            "look_up" => return std::net::ToSocketAddrs::to_socket_addrs(&(text(1), 80)).is_ok().into(),
            "listen" => return std::net::TcpListener::bind("127.0.0.1:0").is_ok().into(),
            #[cfg(target_env = "p2")]
            "wasi_http" => return crate::http::send(&step[1]).unwrap_or_else(|error| json!({ "error": error })),
            #[cfg(target_env = "p1")]
            "stream_http" => return crate::stream::request(&step[1]).unwrap_or_else(|error| json!({ "error": error })),
            #[cfg(target_env = "p1")]
            "leak_streams" => {
                let opened = std::iter::from_fn(|| crate::stream::open(&text(1), false).ok());
                return opened.map(std::mem::forget).count().into();
            }
            "progress" => {
                print_line(&json!({ "jsonrpc": "2.0", "method": "executa/progress", "params": { "data": step[1] } }))
            }
            "print" => print_bytes(text(1).as_bytes()),
            "bytes" => print_bytes(&serde_json::from_value::<Vec<u8>>(step[1].clone()).unwrap()),
            "print_many" => print_bytes(text(1).repeat(number(2) as usize).as_bytes()),
            "eprint" => eprint!("{}", text(1)),
            "eprint_many" => std::io::stderr().write_all(text(1).repeat(number(2) as usize).as_bytes()).unwrap(),
            "log" => eprintln!("{}", self.step(&step[1])),
            "eprint_params" => eprintln!("{}", self.params),
            "answer" => self.answer("result", &json!({ "success": true, "data": { "out": [] } })),
            "no_answer" => self.is_answered = true,
            "sleep" => std::thread::sleep(Duration::from_millis(number(1))),
            "burn" => burn(Duration::from_millis(number(1))),
            "spin" => loop {
                black_box(());
            },
            "forever" => loop {
                self.run(&step[1]);
            },
            // `$N` in the steps is the number of the round.
            "repeat" => {
                for round in 0..number(1) {
                    let steps = step[2].to_string().replace("$N", &round.to_string());
                    let outputs = self.run(&serde_json::from_str(&steps).unwrap());
                    if let Some(failure) = outputs.into_iter().find(|output| output.get("error").is_some()) {
                        return failure;
                    }
                }
            }
            "allocate" => std::mem::forget(black_box(vec![1_u8; number(1) as usize])),
            "try_allocate" => return black_box(Vec::<u8>::new()).try_reserve(number(1) as usize).is_ok().into(),
            "recurse" => return recurse(0).into(),
            "panic" => panic!("{}", text(1)),
            "exit" => std::process::exit(number(1) as i32),
            "thread" => std::thread::spawn(|| ()).join().unwrap(),
            name => {
                #[cfg(target_env = "p2")]
                if let Some(output) = crate::handles::step(name, &text, &number) {
                    return output;
                }
                let step = if name.starts_with("list_") { listing::step } else { files::step };
                return step(name, &text, &number).unwrap_or_else(|error| json!({ "error": error.to_string() }));
            }
        }
        Value::Null
    }

    /// Gives the reply, with any notifications that came before it under `notifications`.
    fn call(&mut self, method: &Value, params: &Value) -> Value {
        self.reverse_calls += 1;
        let id = format!("puppet-{}", self.reverse_calls);
        print_line(&json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }));
        let mut notifications = Vec::new();
        loop {
            let mut frame: Value = serde_json::from_str(&read_line().unwrap()).unwrap();
            if frame["method"].is_null() {
                assert_eq!(frame["id"], id);
                frame["notifications"] = notifications.into();
                return frame;
            }
            match frame.get("id") {
                Some(_) => self.backlog.push_back(frame.to_string()),
                None => notifications.push(frame),
            }
        }
    }
}

fn burn(time: Duration) {
    let began = Instant::now();
    while began.elapsed() < time {
        (0..10_000).for_each(|number| _ = black_box(number));
    }
}

fn recurse(depth: u64) -> u64 {
    if black_box(depth) == u64::MAX { 0 } else { black_box(recurse(depth + 1)) + 1 }
}
