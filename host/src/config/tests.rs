use std::path::Path;
use std::time::Duration;

use super::*;

const KEY: &str = "RWQAAQIDBAUGBwgJCgsMDQ4PEBESExQVFhcYGRobHB0eHyAhIiMkJSYn";

fn parse(text: impl AsRef<[u8]>) -> Result<Config, String> {
    Config::parse(text.as_ref(), Path::new("/p/c.toml")).map_err(|error| error.to_string())
}

fn module(line: &str) -> Arc<ModuleConfig> {
    parse(format!("[modules.m]\npath = 'm.wasm'\n{line}")).unwrap().modules.remove(0)
}

#[test]
fn the_defaults_are_the_documented_ones() {
    let module = module("");
    assert_eq!((module.mode, module.instances, module.memory, module.disk), (Mode::Serial, 8, 256 << 20, 1 << 30));
    assert_eq!((module.timeout, &module.capabilities, &module.credentials), (None, &None, &None));
}

#[test]
fn the_manuals_example_is_valid() {
    let page = include_str!("../../../docs/config.md");
    let example = page.split("```toml\n").nth(1).unwrap().split("```").next().unwrap();
    let config = parse(example.replace("RW…", KEY)).unwrap();
    assert_eq!(config.modules[0].update.as_ref().unwrap().every, Duration::from_secs(600));
}

#[test]
fn the_file_reads_the_same_however_it_was_saved() {
    let text = "# café\r\n[modules.m]\r\npath = 'tools\\é.wasm'\r\n";
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1_comment = [b"# caf\xe9\n", &text.as_bytes()[9..]].concat();
    for bytes in [
        text.into(),
        format!("\u{feff}{text}").into(),
        utf16,
        latin1_comment,
        text.replace("'tools\\", "'./tools//").into(),
    ] {
        assert_eq!(parse(bytes).unwrap().modules[0].path, Path::new("/p/tools/é.wasm"));
    }
    assert_eq!(
        parse(b"[modules.m]\npath = '\xe9.wasm'").unwrap_err(),
        "/p/c.toml, line 2: this line is not UTF-8; save the file as UTF-8"
    );
}

#[test]
fn values_are_read_in_their_usual_spellings() {
    for (text, bytes) in [
        ("256MiB", 256 << 20),
        ("256 mib", 256 << 20),
        ("256MB", 256_000_000),
        ("1.5GiB", 3 << 29),
        (" 1g ", 1_000_000_000),
    ] {
        assert_eq!(module(&format!("memory = '{text}'")).memory, bytes, "{text}");
    }
    for (text, millis) in [
        ("30", 30_000),
        ("'30'", 30_000),
        ("0.5", 500),
        ("'30s'", 30_000),
        ("'1m 30s'", 90_000),
        ("'2 minutes'", 120_000),
        ("'250ms'", 250),
    ] {
        assert_eq!(module(&format!("timeout = {text}")).timeout, Some(Duration::from_millis(millis)), "{text}");
    }
    let origins = module("http = ['https://API.example.com/', 'https://*.example.com:443', 'http://[::1]:80']");
    assert_eq!(
        Vec::from_iter(origins.http.listed.iter().map(OriginPattern::to_string)),
        ["https://api.example.com", "https://*.example.com", "http://[::1]"]
    );
    assert_eq!(module("mode = 'Pool'").mode, Mode::Pool);
    assert_eq!(module("mounts = [{ host = 'd', guest = '/data/' }]").mounts[0].guest, "/data");
}

#[test]
fn each_mistake_gets_its_line_its_cause_and_its_fix() {
    let in_module = [
        "memroy = '1GiB'",
        "memory = 256",
        "memory = '256'",
        "memory = '256,5MB'",
        "disk = '1KB'",
        "timeout = 0",
        "timeout = '10M'",
        "timeout = 'soon'",
        "mode = 'parallel'",
        "mode = “pool”",
        "mode\u{a0}= 'pool'",
        "```",
        "instances = 0",
        "args = '--verbose'",
        "capabilities = ['llm.sampel']",
        "capabilities = ['storage/*']",
        "capabilities = ['sandbox/http']",
        "http = ['api.example.com']",
        "http = ['https://api.example.com/v1']",
        "http = ['https://*']",
        "http = ['https://me:pw@example.com']",
        "secrets = ['TOKEN']",
        "env = { PORT = 80 }",
        "pass_env = ['A=b']",
        "mounts = [{ host = 'd', guest = '/d', writable = true }]",
        "mounts = [{ host = 'd' }]",
        "mounts = [{ host = 'd', guest = '/home/d' }]",
        "mounts = [{ host = 'd', guest = 'd' }]",
        "mounts = [{ host = 'a', guest = '/d' }, { host = 'b', guest = '/d/' }]",
        "dir = '~/d'",
        "mounts = [{ host = '${A:-b}/d', guest = '/d' }]",
        "mounts = [{ host = 'd', setting = 'D', guest = '/d' }]",
        "mounts = [{ setting = 'my folder', guest = '/d' }]",
        "mounts = [{ setting = 'D', guest = '/d' }, { setting = 'D', guest = '/e' }]",
        "mounts = [{ setting = 'D', guest = '/d' }]\nhttp = [{ setting = 'D' }]",
        "http = [{ settings = 'URL' }]",
        "http = [{ setting = 'URL' }]\nsecrets = { URL = [] }",
        "secrets = { KEY = [{ setting = 'URL' }] }",
        "mounts = [{ host = \"data\\new\", guest = '/d' }]",
        "mounts = [{ host = \"C:\\Users\\me\", guest = '/d' }]",
        "mounts = [{ host = 'C:\\Users\\me', guest = '/d' }]",
        "update = { url = 'https://example.com/m.wasm' }",
        "update = { url = 'http://example.com/m.wasm' }\n[trust]\nkeys = ['KEY']",
        "[modules.n]\npath = 'n.wasm'",
        "[modules.M]\npath = 'n.wasm'",
        "[trust]\nkeys = []",
        "[trust]\nkeys = ['RWnot']",
        "[executa]\nname = 'a'\nversion = '1'",
    ];
    let whole = ["", "path = 'm.wasm'", "[module.m]", "[modules]\npath = 'm.wasm'", "[modules.m]", "[modules.'../m']"];
    let prefixed = in_module
        .map(|line| (line, format!("[modules.m]\npath = 'm.wasm'\n{}", line.replace("'KEY'", &format!("'{KEY}'")))));
    let cases = prefixed.into_iter().chain(whole.map(|text| (text, text.to_owned())));
    let report: Vec<_> = cases.map(|(shown, text)| format!("{shown}\n=> {}\n", parse(text).unwrap_err())).collect();
    insta::assert_snapshot!(report.join("\n"));
}
