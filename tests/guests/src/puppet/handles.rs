//! The steps that use WASI 0.2 directly, to reach what no standard library does.

use std::mem::forget;

use serde_json::Value;
use wasip2::filesystem::preopens::get_directories;
use wasip2::filesystem::types::{Descriptor, DescriptorFlags, OpenFlags, PathFlags};
use wasip2::http::types::{Fields, Method, OutgoingBody, OutgoingRequest, Scheme};
use wasip2::io::streams::OutputStream;

const CHUNK_BYTES: u64 = 4096;

pub fn step(name: &str, text: &dyn Fn(usize) -> String, number: &dyn Fn(usize) -> u64) -> Option<Value> {
    match name {
        "stream" => stream(&open(&text(2)), &text(1), number(3)),
        "read_in_background" => return Some(read_in_background(&open(&text(1)), number(2))),
        "leak_requests" => {
            let (part, filling) = (text(1), "a".repeat(number(2) as usize));
            return Some((0..number(3)).filter(|_| leak_request(&part, &filling)).count().into());
        }
        "send_requests" => return Some(send_requests(&text(1), number(2) as usize, number(3))),
        "leak_writes" => {
            let (file, bytes) = (open(&text(1)), vec![1; number(2) as usize]);
            for _ in 0..number(3) {
                let stream = file.write_via_stream(0).unwrap();
                stream.write(&bytes).unwrap();
                forget(stream);
            }
            forget(file);
        }
        // Its entries share one value, so the list costs the guest little.
        "alias_fields" => alias_fields(number(1) as usize, number(2) as usize),
        "random" => return Some(wasip2::random::random::get_random_bytes(number(1)).len().into()),
        _ => return None,
    }
    Some(Value::Null)
}

fn open(path: &str) -> Descriptor {
    let inside = |(root, name): (Descriptor, String)| Some((root, path.strip_prefix(&name)?.strip_prefix('/')?));
    let (root, relative) = get_directories().into_iter().find_map(inside).unwrap();
    root.open_at(PathFlags::empty(), relative, OpenFlags::CREATE, DescriptorFlags::READ | DescriptorFlags::WRITE)
        .unwrap()
}

fn stream(file: &Descriptor, how: &str, bytes: u64) {
    let stream = file.append_via_stream().unwrap();
    if how == "unflushed" {
        stream.check_write().unwrap();
        stream.write(&vec![1; bytes as usize]).unwrap();
        return forget(stream);
    }
    let source = open("/tmp/source");
    source.write(&[1; CHUNK_BYTES as usize], 0).unwrap();
    for _ in 0..bytes / CHUNK_BYTES {
        match how {
            "blocking" => stream.blocking_write_and_flush(&[1; CHUNK_BYTES as usize]).unwrap(),
            "zeroes" => when_ready(&stream).write_zeroes(CHUNK_BYTES).unwrap(),
            "splice" => {
                let input = source.read_via_stream(0).unwrap();
                input.subscribe().block();
                assert_eq!(when_ready(&stream).splice(&input, CHUNK_BYTES).unwrap(), CHUNK_BYTES);
            }
            _ => panic!("no stream is written by {how}"),
        }
    }
    stream.blocking_flush().unwrap();
}

fn when_ready(stream: &OutputStream) -> &OutputStream {
    while stream.check_write().unwrap() == 0 {
        stream.subscribe().block();
    }
    stream
}

/// Starts a read at each of the first offsets at once, and gives the bytes that they found.
fn read_in_background(file: &Descriptor, reads: u64) -> Value {
    let streams = Vec::from_iter((0..reads).map(|offset| file.read_via_stream(offset).unwrap()));
    streams.iter().for_each(|stream| assert!(stream.read(1).unwrap().is_empty()));
    String::from_utf8(streams.iter().flat_map(|stream| stream.blocking_read(1).unwrap()).collect()).unwrap().into()
}

/// Gives whether the host took the part.
fn leak_request(part: &str, filling: &str) -> bool {
    let fields = || Fields::from_list(&[("name".into(), filling.into())]).unwrap();
    let request = OutgoingRequest::new(if part == "headers" { fields() } else { Fields::new() });
    let taken = match part {
        "method" => request.set_method(&Method::Other(filling.into())),
        "scheme" => request.set_scheme(Some(&Scheme::Other(filling.into()))),
        "authority" => request.set_authority(Some(filling)),
        "path" => request.set_path_with_query(Some(&format!("/#{filling}"))),
        "headers" => Ok(()),
        "trailers" => OutgoingBody::finish(request.body().unwrap(), Some(fields())).map_err(drop),
        "body" => {
            let body = request.body().unwrap();
            let (stream, mut rest) = (body.write().unwrap(), filling.as_bytes());
            while let room @ 1.. = rest.len().min(stream.check_write().unwrap() as usize) {
                stream.write(rest.split_off(..room).unwrap()).unwrap();
            }
            if rest.is_empty() { Ok(()) } else { Err(()) }
        }
        _ => panic!("a request has no {part}"),
    };
    forget(request);
    taken.is_ok()
}

/// Sends requests with a header of that size, and gives how the first to end did.
fn send_requests(authority: &str, bytes: usize, count: u64) -> Value {
    let send = |_| {
        let request = OutgoingRequest::new(Fields::from_list(&[("name".into(), vec![b'a'; bytes])]).unwrap());
        request.set_scheme(Some(&Scheme::Http)).and(request.set_authority(Some(authority))).unwrap();
        request.set_path_with_query(Some("/")).unwrap();
        wasip2::http::outgoing_handler::handle(request, None).unwrap()
    };
    let responses = Vec::from_iter((0..count).map(send));
    let ends = Vec::from_iter(responses.iter().map(|response| response.subscribe()));
    let first = wasip2::io::poll::poll(&Vec::from_iter(&ends))[0] as usize;
    let outcome = responses[first].get().unwrap().unwrap().map(|response| response.status());
    serde_json::json!([first, format!("{outcome:?}")])
}

fn alias_fields(bytes: usize, count: usize) {
    #[link(wasm_import_module = "wasi:http/types@0.2.0")]
    unsafe extern "C" {
        #[link_name = "[static]fields.from-list"]
        fn from_list(entries: *const [usize; 4], count: usize, result: *mut [u32; 2]);
    }
    let (name, value) = ("name", vec![b'a'; bytes]);
    let entries = vec![[name.as_ptr().addr(), name.len(), value.as_ptr().addr(), value.len()]; count];
    // SAFETY: this is the canonical layout of the list and of the result, and all of it outlives the call.
    unsafe { from_list(entries.as_ptr(), count, &mut [0; 2]) };
}
