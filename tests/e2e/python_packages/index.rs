//! Wheels, and a package index on loopback that serves them.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};

use sha2::{Digest, Sha256};
use zip::write::SimpleFileOptions;

use crate::support::Server;

pub const PURE: &str = "py3-none-any";

#[derive(Clone)]
pub struct Wheel {
    pub file: String,
    pub bytes: Vec<u8>,
}

impl Wheel {
    /// `release` is `NAME-VERSION`, and the module's `ORIGIN` is `origin`.
    pub fn pure(release: &str, origin: &str, requires: &[&str]) -> Self {
        let metadata = String::from_iter(requires.iter().map(|text| format!("Requires-Dist: {text}\n")));
        let module = format!("{}.py", release.split('-').next().unwrap());
        Self::new(release, PURE, &metadata, &[(&module, &format!("ORIGIN = '{origin}'"))])
    }

    pub fn new(release: &str, tag: &str, metadata: &str, files: &[(&str, &str)]) -> Self {
        let (name, version) = release.split_once('-').unwrap();
        let mut files = BTreeMap::from_iter(files.iter().map(|&(path, text)| (path.to_owned(), text.to_owned())));
        let mut describe = |file, text| files.insert(format!("{release}.dist-info/{file}"), text);
        describe("METADATA", format!("Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{metadata}"));
        describe("WHEEL", format!("Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n"));
        describe("RECORD", String::new());
        let record = files.keys().map(|path| format!("{path},,\n")).collect();
        files.insert(format!("{release}.dist-info/RECORD"), record);

        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (path, text) in files {
            zip.start_file(path, SimpleFileOptions::default().unix_permissions(0o755)).unwrap();
            zip.write_all(text.as_bytes()).unwrap();
        }
        Self { file: format!("{release}-{tag}.whl"), bytes: zip.finish().unwrap().into_inner() }
    }

    pub fn digest(&self) -> String {
        hex::encode(Sha256::digest(&self.bytes))
    }
}

pub fn index(wheels: impl Into<Vec<Wheel>>) -> Server {
    let wheels = wheels.into();
    Server::start(move |request, stream| {
        let asked = request.line.trim_end_matches('/').rsplit('/').next().unwrap();
        if let Some(wheel) = wheels.iter().find(|wheel| wheel.file == asked) {
            return Server::respond(stream, "200 OK\r\nconnection: close", &wheel.bytes);
        }
        let releases = wheels.iter().filter(|wheel| wheel.file.starts_with(&format!("{}-", asked.replace('-', "_"))));
        let link = |wheel: &Wheel| format!("<a href=\"/{0}#sha256={1}\">{0}</a>", wheel.file, wheel.digest());
        let page = String::from_iter(releases.map(link));
        let status = if page.is_empty() { "404 Not Found" } else { "200 OK" };
        Server::respond(stream, &format!("{status}\r\ncontent-type: text/html\r\nconnection: close"), page)
    })
}
