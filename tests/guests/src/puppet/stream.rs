//! A request through `executa_http_v1`, from the same description that `sandbox/http` takes.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsRawFd, FromRawFd};

use serde_json::{Value, json};

use crate::files::wait_for;

const KEPT_BODY_BYTES: usize = 1 << 20;

#[link(wasm_import_module = "executa_http_v1")]
unsafe extern "C" {
    fn send(head: *const u8, length: usize, has_body: i32, fd: *mut i32) -> i32;
    safe fn finish(fd: i32) -> i32;
    fn error(fd: i32, buffer: *mut u8, capacity: usize, length: *mut usize) -> i32;
}

/// Gives the descriptor, or the errno.
pub fn open(head: &str, has_body: bool) -> Result<File, i32> {
    let mut fd = 0;
    // SAFETY: the head has that many bytes, and the descriptor is new.
    unsafe {
        match send(head.as_ptr(), head.len(), has_body.into(), &mut fd) {
            0 => Ok(File::from_raw_fd(fd)),
            errno => Err(errno),
        }
    }
}

/// The body is `body`, repeated `repeat` times.
pub fn request(params: &Value) -> Result<Value, String> {
    let words = ["method", "url", "invoke_id"].map(|name| params[name].as_str());
    let headers: Vec<(String, String)> = serde_json::from_value(params["headers"].clone()).unwrap_or_default();
    let lines: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    let head = format!("{}\r\n{lines}", Vec::from_iter(words.into_iter().flatten()).join(" "));
    let mut stream = open(&head, params["body"].is_string()).map_err(|errno| format!("errno {errno}"))?;
    if let Some(text) = params["body"].as_str() {
        // A failure shows when the response is read.
        _ = (0..params["repeat"].as_u64().unwrap_or(1)).try_for_each(|_| write_all(&mut stream, text.as_bytes()));
        finish(stream.as_raw_fd());
    }
    let (kept, length) = read_all(&mut stream, params["timeout_ms"].as_i64().unwrap_or(-1) as i32)?;
    let text = String::from_utf8_lossy(&kept);
    let (head, body) = text.split_once("\r\n\r\n").unwrap();
    let status: u16 = head.split(' ').nth(1).unwrap().parse().unwrap();
    let headers = Vec::from_iter(head.lines().skip(1).map(|line| line.split_once(": ")));
    Ok(json!({ "head": head, "status": status, "headers": headers, "body": body, "length": length - head.len() - 4 }))
}

fn write_all(stream: &mut File, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        match stream.write(bytes) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => _ = wait_for(stream, true, -1),
            written => bytes = &bytes[written?..],
        }
    }
    Ok(())
}

fn read_all(stream: &mut File, timeout_millis: i32) -> Result<(Vec<u8>, usize), String> {
    let (mut kept, mut total, mut buffer) = (Vec::new(), 0, vec![0; 1 << 17]);
    loop {
        match stream.read(&mut buffer) {
            Ok(0) => return Ok((kept, total)),
            Ok(count) => {
                kept.extend(&buffer[..count.min(KEPT_BODY_BYTES.saturating_sub(total))]);
                total += count;
            }
            Err(failure) if failure.kind() != ErrorKind::WouldBlock => {
                let mut length = 0;
                // SAFETY: the buffer has that much room.
                unsafe { error(stream.as_raw_fd(), buffer.as_mut_ptr(), buffer.len(), &mut length) };
                return Err(String::from_utf8_lossy(&buffer[..length]).into());
            }
            Err(_) if wait_for(stream, false, timeout_millis) => {}
            Err(_) => return Err("Timeout".into()),
        }
    }
}
