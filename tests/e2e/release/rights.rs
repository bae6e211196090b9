//! What `inspect` and `pack` say that a tool may do, and how `pack` and `check` treat the user's folders.

use std::fs;

use super::fixtures::{PACK_FOR_WINDOWS, files_in, packable};
use super::report::Report;
use crate::support::{Finished, Project, assert_contains};

const GRANTS: &str = r#"
capabilities = ["llm.agent.auto", "storage/get", "future/method"]
credentials = ["REGION", "NOTES"]
pass_env = ["LANG"]
http = ["https://*.example.com", { setting = "SHOP" }]
secrets = { API_KEY = [{ setting = "SHOP" }] }
mounts = [
  { host = "assets", guest = "/data" },
  { host = "~/Documents/Notes", guest = "/archive", optional = true },
  { host = "${EXECUTA_WASM_NEVER_SET}/out", guest = "/out", write = true },
  { setting = "NOTES", guest = "/notes", write = true },
]
"#;

const WORDS: &str = r#"Module "tool" may:
  - keep up to 1.0 GiB of its own files
  - read the data that comes with it (/data)
  - read the files in ~/Documents/Notes, if it exists
  - read, change and delete the files in ${EXECUTA_WASM_NEVER_SET}/out
  - read, change and delete the files in the folder that you enter as NOTES
  - send requests to https://*.example.com
  - send requests to the server that you enter as SHOP
  - have your API_KEY sent to the server that you enter as SHOP, without seeing it
  - see your REGION
  - see the environment variable LANG
  - ask your language model, at your cost
  - run agent sessions, at your cost
  - read values in Anna's storage
  - give those sessions your own tools, outside the sandbox: files, browser and commands
  - ask Anna for future/method, which this host does not know
The sandbox refuses all other files, servers and variables, and lets no program be started.
"#;

/// What `pack` says, and its archive.
fn pack(project: &Project) -> (String, String) {
    let packed = project.run(&PACK_FOR_WINDOWS);
    (packed.stderr.clone(), packed.ok().trim().to_owned())
}

#[test]
fn a_project_its_archive_and_pack_all_say_the_same() {
    let project = packable(GRANTS);
    project.write("assets/words.txt", "");
    assert_eq!(project.run(&["inspect", "."]).ok(), WORDS);
    let (told, archive) = pack(&project);
    assert_contains(&told, WORDS);
    assert!(project.run(&["inspect", &archive]).ok().starts_with(WORDS));

    // Here the manifest grants, and the archive's config spells that out.
    project.configure("");
    let words = project.run(&["inspect", "executa-wasm.toml"]).ok();
    assert!(
        words.contains("see your API_KEY") && words.contains("write and delete files") && !words.contains("web"),
        "{words}"
    );
    assert!(project.run(&["inspect", &pack(&project).1]).ok().starts_with(&words));
}

#[test]
fn nothing_is_called_harmless_that_is_not() {
    let project =
        packable("mounts = [{ host = 'assets/../..', guest = '/data' }]\npass_env = [\"A\\n  - \\u001b[2J\"]");
    project.write("assets/words.txt", "");
    let words = project.run(&["inspect"]).ok();
    assert_contains(&words, "read the files in assets/../.., which leads out of its own folder");
    assert!(!words.contains('\u{1b}') && !words.contains("A\n"), "{words}");

    Finished::of(project.program("tar").args(["-czf", "native.tar.gz", "assets"])).ok();
    assert_contains(&project.run(&["inspect", "native.tar.gz"]).failed(1), "a native program, with all of your rights");
}

#[test]
fn the_users_folders_are_packed_as_written_and_the_settings_are_published() {
    let project = packable(GRANTS);
    project.write("assets/words.txt", "");
    let files = files_in(pack(&project).1.as_ref());
    let mounts = |text: &str| {
        text.parse::<toml::Table>().unwrap()["modules"]["tool"]["mounts"].as_array().unwrap()[1..].to_vec()
    };
    assert_eq!(
        mounts(str::from_utf8(&files["executa-wasm.toml"].1).unwrap()),
        mounts(&project.read("executa-wasm.toml"))
    );
    assert_eq!(project.read_json("manifest.json")["credentials"][1]["name"], "NOTES");

    fs::create_dir(project.outside("ada")).unwrap();
    let call = r#"do={"steps":[["print","{\"jsonrpc\":\"2.0\",\"id\":$ID,\"result\":{\"success\":false,\"error\":\"none\"}}\n"],["no_answer"]]}"#;
    assert_contains(&Report::of(&project, &["--invoke", call]).about("behaviour.invoke"), "add --setting NOTES=VALUE");
    let report =
        Report::of(&project, &["--invoke", r#"do={"steps":[["list","/notes"]]}"#, "--setting", "NOTES=../ada"]);
    report.assert_clean_but_for_blocked(&["archive.start"]);
    assert_contains(&report.about("behaviour.invoke"), r#""out":[[]]"#);
    assert_contains(&report.about("project.settings"), "Anna's form asks for NOTES, SHOP");
    assert_contains(
        &report.about("project.mounts"),
        "will not start for a user who has no ${EXECUTA_WASM_NEVER_SET}/out",
    );
    let report = Report::of(&project, &["--invoke", "do", "--setting", "NOTES=../gone"]);
    assert_contains(&report.about("module.loads"), "gone, which does not exist");
}
