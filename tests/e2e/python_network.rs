//! Python's asyncio, sockets and HTTP libraries: one source, natively and in the host. Every server is the test's own.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::connector::kept_server::KeptServer;
use crate::connector::proxy::Proxy;
use crate::support::{BINARY, Finished, Host, Project, assert_contains, repository};

const PYTHON: &str = "python3.14";
const KEY: &str = "sk-live-0123456789";
pub const CLIENTS: [&str; 6] = ["urllib", "http.client", "requests", "httpx", "httpx-async", "aiohttp"];

/// The servers of python_network_server.py, which end with their stdin.
struct Servers {
    process: Child,
    origins: Value,
}

impl Servers {
    /// Writes `roots.pem` beside the project. It vouches for all but the origin `untrusted`.
    fn start(project: &Project) -> Self {
        let [trusted, untrusted] = ["trusted.pem", "untrusted.pem"].map(|name| {
            let issued = rcgen::generate_simple_self_signed(["localhost".into()]).unwrap();
            std::fs::write(project.outside(name), issued.signing_key.serialize_pem() + &issued.cert.pem()).unwrap();
            (project.outside(name), issued.cert.pem())
        });
        std::fs::write(project.outside("roots.pem"), trusted.1).unwrap();
        let mut command = Command::new(PYTHON);
        command.arg(repository().join("tests/e2e/python_network_server.py")).args([trusted.0, untrusted.0]);
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { process, origins: serde_json::from_str(&line).unwrap() }
    }

    fn origin(&self, name: &str) -> &str {
        self.origins[name].as_str().unwrap()
    }

    fn grants(&self) -> String {
        let listed = ["plain", "secure", "with_key", "untrusted", "closed"].map(|name| self.origin(name));
        format!("http = {}\nsecrets = {{ API_KEY = ['{}'] }}", json!(listed), self.origin("with_key"))
    }
}

impl Drop for Servers {
    fn drop(&mut self) {
        _ = self.process.wait();
    }
}

/// A program of tests/projects, running both ways.
pub struct Survey {
    host: Host,
    native: Host,
    servers: Servers,
    project: Project,
}

impl Survey {
    pub fn start(name: &str, settings: &str) -> Self {
        Self::of(Project::copy_of(&format!("tests/projects/{name}")), settings)
    }

    pub fn of(project: Project, settings: &str) -> Self {
        let servers = Servers::start(&project);
        project.configure(&format!("{settings}\n{}", servers.grants()));
        project.run(&["build"]).ok();

        let roots = project.outside("roots.pem");
        let mut native = native_python(&project, "requirements.txt");
        native.arg("main.py").env("no_proxy", "*");
        native.env("SSL_CERT_FILE", &roots).env("REQUESTS_CA_BUNDLE", &roots);
        Self { host: Self::start_host(&project, &[]), native: Host::start(&mut native), servers, project }
    }

    /// With so few descriptors, an instance gets the least number of handles.
    fn start_host(project: &Project, environment: &[(&str, &str)]) -> Host {
        let mut command = project.program("sh");
        command.args(["-c", "ulimit -n 1024 && exec \"$0\" run", BINARY]).envs(environment.iter().copied());
        Host::start(command.env("SSL_CERT_FILE", project.outside("roots.pem")).env_remove("SSL_CERT_DIR"))
    }

    pub fn origin(&self, name: &str) -> String {
        self.servers.origin(name).into()
    }

    #[track_caller]
    fn in_host(&mut self, arguments: Value) -> Value {
        ask(&mut self.host, &arguments, self.servers.origin("with_key"))
    }

    /// The answer, which must be the native one.
    #[track_caller]
    pub fn both(&mut self, arguments: Value) -> Value {
        let native = ask(&mut self.native, &arguments, self.servers.origin("with_key"));
        assert_eq!(self.in_host(arguments.clone()), native, "{arguments}");
        native
    }
}

/// With the packages that the project's file `list` names, if it has one.
pub fn native_python(project: &Project, list: &str) -> Command {
    let packages = project.outside("packages");
    if project.path(list).exists() {
        let install = ["pip", "install", "--quiet", "--python", PYTHON, "-r", list, "--target"];
        Finished::of(project.program("uv").args(install).arg(&packages)).ok();
    }
    let mut python = project.program(PYTHON);
    python.arg("-B").env("PYTHONPATH", packages);
    python
}

/// A scenario that uses the origin `with_key` gets the credential.
#[track_caller]
fn ask(program: &mut Host, arguments: &Value, with_key: &str) -> Value {
    let credentials = if arguments["origin"] == with_key { json!({ "API_KEY": KEY }) } else { json!({}) };
    let params = json!({ "tool": "survey", "arguments": arguments, "context": { "credentials": credentials } });
    let mut response = program.request("invoke", params);
    let why = response["result"]["error"].as_str().map_or_else(|| response.to_string(), String::from);
    assert!(response["result"]["success"] == true, "{arguments}: {why}");
    response["result"]["data"].take()
}

#[test]
fn http_libraries_work_unchanged_and_without_threads() {
    let mut survey = Survey::start("python-http", "");
    for client in CLIENTS {
        a_client_answers_as_it_does_natively(&mut survey, client);
        a_client_explains_what_the_sandbox_refuses(&mut survey, client);
    }
    let [plain, secure, with_key, closed] = ["plain", "secure", "with_key", "closed"].map(|name| survey.origin(name));
    for client in ["httpx-async", "aiohttp"] {
        assert_eq!(survey.both(json!({ "scenario": "many", "client": client, "origin": plain, "count": 200 })), true);
        for origin in [&plain, &secure] {
            let cancelled = survey.both(json!({ "scenario": "cancelled", "client": client, "origin": origin }));
            assert_eq!(cancelled, json!([true, true]));
        }
    }
    let chat = survey.both(json!({ "scenario": "chat", "origin": with_key, "closed": closed }));
    assert_eq!([&chat["whole"], &chat["closed"]], ["key accepted", "APIConnectionError"]);
    survey.both(json!({ "scenario": "raw_http", "origin": plain, "secure": secure }));
    for scenario in ["aiohttp_jobs", "one_connection", "unread", "abandoned", "never_read"] {
        survey.both(json!({ "scenario": scenario, "origin": plain }));
    }
    for scenario in ["response_heads", "same_headers", "polled"] {
        survey.both(json!({ "scenario": scenario, "origin": plain }));
    }
    survey.both(json!({ "scenario": "package_files" }));
    let too_large = survey.in_host(json!({ "scenario": "too_large", "origin": plain }));
    assert_contains(too_large["text"].as_str().unwrap(), "limit of 1 GiB");
    assert_eq!(survey.in_host(json!({ "scenario": "keep_a_stream", "origin": plain })), "first");
    let cut_off = survey.in_host(json!({ "scenario": "read_the_kept_stream" }));
    assert_contains(cut_off["text"].as_str().unwrap(), "the invoke that made the request has ended");
    a_lookup_gives_real_addresses(&mut survey);
    what_cannot_work_says_so(&mut survey);
    let log = survey.host.finish();
    assert_eq!(log.matches("bytes that are not HTTP").count(), 1, "{log}");
    assert!(!log.contains("threads") && !log.contains("Traceback"), "{log}");
    clients_reach_http2_through_the_users_proxy(&survey.project, &closed.replace("http:", "https:"));
}

fn clients_reach_http2_through_the_users_proxy(project: &Project, closed: &str) {
    let (proxy, server) = (Proxy::start(), KeptServer::http2());
    let place = |origin: &str| origin.replace("https://", "CONNECT ");
    std::fs::write(project.outside("roots.pem"), &server.certificate).unwrap();
    project.configure(&format!("http = {}", json!([server.origin, closed])));
    let environment = [("https_proxy", &*proxy.url()), ("no_proxy", "none.test")];
    let mut host = Survey::start_host(project, &environment);
    let mut in_host = |arguments| ask(&mut host, &arguments, "");
    for client in CLIENTS {
        let url = format!("{}/echo?a", server.origin);
        assert_eq!(in_host(json!({ "scenario": "text", "client": client, "url": url })), "/echo?a ");
        let [failed, refused] = [closed, "https://unlisted.localhost"]
            .map(|origin| in_host(json!({ "scenario": "refused", "client": client, "origin": origin })));
        for attempt in 0..2 {
            assert_eq!(failed[attempt]["class"], refused[attempt]["class"], "{client}");
            assert_contains(failed[attempt]["text"].as_str().unwrap(), &format!("502 Bad Gateway for {closed}"));
        }
    }
    assert_eq!(proxy.seen().iter().filter(|line| **line == place(&server.origin)).count(), 1);
    // No client looks a name up, so one that only a proxy knows is as good as any.
    let log = host.finish();
    assert!(log.contains("unlisted.localhost") && !log.contains("look up"), "{log}");
}

fn a_lookup_gives_real_addresses(survey: &mut Survey) {
    let secure = survey.origin("secure");
    let scenario = |name| json!({ "scenario": "checked_then_pinned", "secure": secure, "name": name });
    // Only the second spelling is answered without the host.
    assert_eq!(survey.in_host(scenario("localhost.")), json!(["127.0.0.1", 200]));
    survey.both(scenario("localhost"));
    assert_eq!(survey.in_host(json!({ "scenario": "unlisted_name" })), "gaierror");
    survey.host.await_log("may not look up unlisted.localhost");
}

fn a_client_answers_as_it_does_natively(survey: &mut Survey, client: &str) {
    let [plain, secure, with_key, closed] = ["plain", "secure", "with_key", "closed"].map(|name| survey.origin(name));
    for origin in [&plain, &secure] {
        let basics = survey.both(json!({ "scenario": "basics", "client": client, "origin": origin }));
        assert_eq!(basics["chunked"]["size"], 70_004);
        let streamed = survey.both(json!({ "scenario": "streamed", "client": client, "origin": origin }));
        assert_eq!(streamed, json!(["first", "second"]));
    }
    let headers = survey.both(json!({ "scenario": "unusual_headers", "client": client, "origin": plain }));
    assert_eq!([&headers["few"][1], &headers["many_sent"]["x-299"]], ["one two", "299"]);
    survey.both(json!({ "scenario": "timed_out", "client": client, "origin": plain }));
    assert_eq!(survey.in_host(json!({ "scenario": "connections", "client": client, "origin": secure })), 1);
    survey.both(json!({ "scenario": "failures", "client": client, "origin": plain, "closed": closed }));
    let secret = survey.both(json!({ "scenario": "secret", "client": client, "origin": with_key }));
    assert_eq!(secret, json!({ "has_the_key": true, "echo_is_as_sent": true, "query_and_basic": [true, true] }));
}

fn a_client_explains_what_the_sandbox_refuses(survey: &mut Survey, client: &str) {
    let [unlisted, closed, untrusted] = ["unlisted", "closed", "untrusted"].map(|name| survey.origin(name));
    let unreachable = survey.in_host(json!({ "scenario": "refused", "client": client, "origin": closed }));
    let refused = survey.in_host(json!({ "scenario": "refused", "client": client, "origin": unlisted }));
    for attempt in 0..2 {
        assert_eq!(refused[attempt]["class"], unreachable[attempt]["class"], "{client}");
        assert_contains(unreachable[attempt]["text"].as_str().unwrap(), &closed);
        assert_contains(refused[attempt]["text"].as_str().unwrap(), &format!("http = [\"{unlisted}\"]"));
    }
    let arguments = json!({ "scenario": "untrusted", "client": client, "origin": untrusted });
    let failure = survey.in_host(arguments.clone());
    assert_contains(failure["text"].as_str().unwrap(), &format!("TLS with {untrusted} failed"));
    let native = ask(&mut survey.native, &arguments, "");
    assert_eq!(failure["class"], native["class"], "{client}");
    if client == "http.client" {
        assert_eq!(failure["class"], "SSLCertVerificationError");
    }
}

fn what_cannot_work_says_so(survey: &mut Survey) {
    let [origin, secure, untrusted] = ["plain", "secure", "untrusted"].map(|name| survey.origin(name));
    let errors =
        survey.in_host(json!({ "scenario": "impossible", "origin": origin, "secure": secure, "untrusted": untrusted }));
    for (attempt, cause) in [
        ("listen", "listening on a port"),
        ("udp", "UDP"),
        ("unix", "Unix-domain"),
        ("not_http", "bytes that are not HTTP"),
        ("binary", "bytes that are not HTTP"),
        ("banner", "before sending it an HTTP request"),
        ("websocket", "WebSocket"),
        ("other_host", "Host header"),
        ("host_of_another", "Host header"),
        ("proxy", "proxy"),
        ("huge_head", "64 KiB of headers"),
        ("heavy_headers", "64 KiB of headers"),
        ("many_headers", "500 headers"),
        ("two_lengths", "one length"),
        ("reverse_dns", "reverse DNS lookup"),
        ("certificate", "reading a server's certificate"),
        ("other_name", "TLS server name"),
        ("own_certificate", "certificate of the program's own"),
        ("unverified", "always verifies"),
    ] {
        assert_contains(errors[attempt].as_str().unwrap(), cause);
    }
}

#[test]
fn asyncio_serves_stdin_as_a_stream_with_and_without_threads() {
    let mut survey = Survey::start("python-asyncio", "mode = 'shared'\nthreads = true");
    assert_eq!(survey.both(json!({ "scenario": "threads" })), json!(["second", "MainThread"]));
    let requests = json!({ "scenario": "requests_in_threads", "origin": survey.origin("plain"), "count": 100 });
    assert_eq!(survey.both(requests)["all_arrived"], true);

    survey.project.configure("mode = 'shared'");
    survey.host = Survey::start_host(&survey.project, &[]);
    let events = survey.both(json!({ "scenario": "groups_and_timeouts" }));
    assert_eq!(events, json!(["cancelled", "on purpose", "cancelled", "timed out"]));
    for scenario in [
        "signal_handler",
        "streams_on_a_socket_pair",
        "numeric_lookup",
        "socket_pair",
        "pipe",
        "standard_streams",
        "captured_output",
        "builtins_stay_ordinary",
        "tls_settings",
    ] {
        survey.both(json!({ "scenario": scenario }));
    }
    let texts = ["é".repeat(200_000), "short".into()];
    for program in [&mut survey.host, &mut survey.native] {
        let meet = |text| json!({ "tool": "survey", "arguments": { "scenario": "meet", "text": text } });
        let calls = texts.each_ref().map(|text| (program.begin("invoke", meet(text)), text));
        for (id, text) in calls {
            assert!(program.response(id)["result"]["data"]["text"] == *text);
        }
    }
    let log = survey.host.finish();
    let (refused, rest) = log.split_once('\n').unwrap();
    assert_contains(refused, r#"may not see "/no/such/file""#);
    assert_eq!(rest.lines().collect::<Vec<_>>(), ["[tool] printed by the tool"; 2]);
}
