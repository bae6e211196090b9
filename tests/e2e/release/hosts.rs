//! `pack --hosts URL`, against a release that the project's own script has finished.

use std::fs;
use std::io::Write;

use super::fixtures::{PLATFORMS, files_in, header_of_executable, packable, put_host, release_script, serve};
use crate::support::{Finished, Project, Server, assert_contains};

const LINUX: &str = "hosts/executa-wasm-linux-x86_64";

/// A project with a signed release in `../hosts`.
fn with_release() -> Project {
    let project = packable("");
    project.run(&["keygen", "../release.key", "--no-password"]).ok();
    sign(&project);
    project
}

fn sign(project: &Project) {
    release_script(project, "bash", "checksums.sh", &["../release.key", "../release.key.pub"]);
}

fn pack(project: &Project, hosts: &str, key: &str) -> Finished {
    let mut command = project.command();
    Finished::of(command.args(["pack", "--hosts", hosts, "--hosts-key", key]).env("EXECUTA_WASM_CACHE_DIR", "../cache"))
}

fn url(server: &Server) -> String {
    format!("{}/release", server.origin())
}

#[track_caller]
fn assert_nothing_was_written(project: &Project, listing: &str) {
    assert!(!project.path("dist").exists() && !project.outside("cache/hosts").exists());
    assert_eq!(project.read("executa.json"), listing);
}

#[test]
fn the_hosts_are_fetched_once_verified_and_kept() {
    let project = with_release();
    let server = serve(project.outside("hosts"));
    let archives = pack(&project, &url(&server), "../release.key.pub").ok();
    for (platform, archive) in std::iter::zip(PLATFORMS, archives.lines()) {
        let files = files_in(archive.as_ref());
        assert!(files.iter().any(|(path, file)| path.starts_with("bin/") && file.1 == header_of_executable(platform)));
    }
    assert_eq!((archives.lines().count(), server.seen().len()), (5, 7));

    let key = fs::read_to_string(project.outside("release.key.pub")).unwrap().lines().nth(1).unwrap().to_owned();
    assert_eq!(pack(&project, &format!("{}/", url(&server)), &key).ok(), archives);
    assert_eq!(server.seen(), ["GET /release/SHA256SUMS", "GET /release/SHA256SUMS.minisig"]);

    let newer = [header_of_executable("linux-x86_64"), vec![1]].concat();
    put_host(&project, "linux-x86_64", &newer);
    sign(&project);
    pack(&project, &url(&server), &key).ok();
    fs::remove_dir_all(project.outside("hosts")).unwrap();
    let offline = pack(&project, &url(&server), &key);
    assert_contains(&offline.stderr, "using the release as it was last fetched");
    assert_eq!(files_in(offline.ok().lines().nth(3).unwrap().as_ref())["bin/notes"].1, newer);

    // What is kept is trusted no more than what is fetched.
    let stranger = project.run(&["keygen", "../stranger", "--no-password"]).ok();
    assert_contains(&pack(&project, &url(&server), &stranger).failed(1), "404");
    for kept in fs::read_dir(project.outside("cache/hosts")).unwrap().map(|entry| entry.unwrap().path()) {
        if kept.extension().is_none() {
            fs::File::options().append(true).open(kept).unwrap().write_all(b"!").unwrap();
        }
    }
    assert_contains(&pack(&project, &url(&server), &key).failed(1), "404");
}

#[test]
fn a_wrong_signature_or_checksum_writes_nothing() {
    type Fault = fn(&Project);
    let faults: [(&str, Fault); 6] = [
        ("has the checksum", |p| {
            fs::write(p.outside(LINUX), [header_of_executable("linux-x86_64"), vec![1]].concat()).unwrap()
        }),
        ("does not match its signature", |p| {
            put_host(p, "linux-x86_64", &[header_of_executable("linux-x86_64"), vec![1]].concat())
        }),
        ("no host for linux-x86_64", |p| {
            fs::remove_file(p.outside(LINUX)).unwrap();
            sign(p);
        }),
        ("is not a minisign signature", |p| {
            fs::write(p.outside("hosts/SHA256SUMS.minisig"), "untrusted comment").unwrap()
        }),
        ("signed by another key", |p| {
            p.run(&["keygen", "../other", "--no-password"]).ok();
            release_script(p, "bash", "checksums.sh", &["../other", "../other.pub"]);
        }),
        ("is built for linux-aarch64", |p| {
            put_host(p, "linux-x86_64", &header_of_executable("linux-aarch64"));
            sign(p);
        }),
    ];
    for (words, fault) in faults {
        let project = with_release();
        let (server, listing) = (serve(project.outside("hosts")), project.read("executa.json"));
        fault(&project);
        for hosts in [&url(&server), "../hosts"] {
            assert_contains(&pack(&project, hosts, "../release.key.pub").failed(1), words);
            assert_nothing_was_written(&project, &listing);
        }
    }
}

#[test]
fn a_download_that_is_cut_short_writes_nothing() {
    for (head, words) in [("content-length: 256\r\n", "end of file before message length"), ("", "has the checksum")] {
        let project = with_release();
        let (folder, listing) = (project.outside("hosts"), project.read("executa.json"));
        let server = Server::start(move |request, stream| {
            let bytes = fs::read(folder.join(&request.line["GET /release/".len()..]))?;
            match request.line.ends_with(".exe") {
                true => {
                    stream.write_all(&[format!("HTTP/1.1 200 OK\r\n{head}\r\n").as_bytes(), &bytes[..100]].concat())
                }
                false => Server::respond(stream, "200 OK", bytes),
            }
        });
        assert_contains(&pack(&project, &url(&server), "../release.key.pub").failed(1), words);
        assert_nothing_was_written(&project, &listing);
    }
}

#[test]
fn a_url_needs_a_public_key_and_tls() {
    let project = with_release();
    let server = serve(project.outside("hosts"));
    assert_contains(&project.run(&["pack", "--hosts", &url(&server)]).failed(2), "needs --hosts-key");
    assert_contains(&pack(&project, &url(&server), "../release.key").failed(2), "must be the release's public key");
    assert_contains(
        &pack(&project, "http://hosts.test/v1", "../release.key.pub").failed(2),
        "plain HTTP is for loopback",
    );
    assert_eq!(server.seen(), [""; 0]);
}
