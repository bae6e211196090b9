use std::fs;

use serde_json::json;
use sha2::{Digest, Sha256};

use super::{MANIFEST, build, files_of, project_of, script, told};
use crate::support::{Finished, Project, assert_contains, symlink};

fn git(project: &Project, arguments: &[&str]) {
    Finished::of(project.program("git").args(arguments)).ok();
}

fn private_key() -> String {
    rcgen::KeyPair::generate().unwrap().serialize_pem()
}

#[test]
fn the_files_are_those_that_git_would_track_less_what_is_private() {
    let kept = ["assets/a.txt", "credentials.py", "keep.log", "logs/.gitkeep"];
    let left = [".env", "token.json", "a.log", "build/x.py", "env/pyvenv.cfg", "node_modules/a", "a:b", "logs/b.log"];
    let project = project_of(&[("tool.py", &script("0")), (".gitignore", "\u{feff}*.log\r\n!keep.log\r\n/build/\r\n")]);
    [&kept[..], &left].concat().iter().for_each(|file| _ = project.write(file, ""));
    project.write("assets/notes.txt", private_key());
    project.write("requirements-dev.txt", "lint @ git+https://me:hunter2@example.test/lint");
    // Neither a folder above that is no repository nor the user's own rules have a say.
    for rules in ["../.gitignore", "../config/git/ignore"] {
        project.write(rules, "assets");
    }
    symlink(project.write("../outside.txt", "private"), project.path("out.txt")).unwrap();
    symlink(".env", project.path("env.txt")).unwrap();
    symlink(".", project.path("loop")).unwrap();
    symlink("assets/a.txt", project.path("z.txt")).unwrap();

    let built = Finished::of(project.command().arg("build").env("XDG_CONFIG_HOME", project.outside("config")));
    for line in [
        "Took 6 files",
        "keys and credentials: env.txt, requirements-dev.txt, token.json, assets/notes.txt\n",
        "links that lead outside or nowhere: loop, out.txt\n",
        "names that not every system allows: a:b\n",
        "ignored by git: a.log, build, logs/b.log\n",
    ] {
        assert_contains(&built.stderr, line);
    }
    built.ok();
    assert_eq!(files_of(&project, "project.wasm"), [&kept[..], &["tool.py", "z.txt"]].concat());
}

#[test]
fn a_repositorys_rules_and_its_committed_files_count() {
    let project = project_of(&[("t/tool.py", &script("0")), (".gitignore", "data/")]);
    for file in ["t/data/committed.txt", "t/data/local.txt", "shared/a.py"] {
        project.write(file, "");
    }
    symlink("../shared", project.path("t/lib")).unwrap();
    git(&project, &["init"]);
    git(&project, &["add", "--force", "t/data/committed.txt"]);
    assert_contains(&build(&project, &["t"]), "from outside the project: ../shared (by the link lib)");
    assert_eq!(files_of(&project, "t/t.wasm"), ["data/committed.txt", "lib/a.py", "tool.py"]);
}

#[test]
fn include_and_exclude_overrule() {
    let project = project_of(&[("t/tool.py", &script("0")), ("t/.gitignore", "*.db")]);
    for file in
        ["t/.prompts/a", "t/x/y.db", "t/x/y.csv", "t/fixtures/a.db", "lib/a.py", "lib/.env", "lib/b.key", "t/c.key"]
    {
        project.write(file, "");
    }
    let lists = "include = ['.prompts/*', '*.db', '../lib/**', 'c.key', 'typo']\nexclude = ['fixtures/**', '*.csv']";
    project.write("t/executa-wasm.toml", format!("[modules.t]\npath = 't.wasm'\n{lists}"));
    let said = build(&project, &["t"]);
    assert_contains(&said, "c.key seems to hold a key");
    assert_contains(&said, "\"typo\" under `include` takes no file");
    assert_eq!(files_of(&project, "t/t.wasm"), ["lib/a.py", "t/.prompts/a", "t/c.key", "t/tool.py", "t/x/y.db"]);

    project.edit("t/executa-wasm.toml", "typo", "[a");
    assert_contains(&project.run(&["build", "t"]).failed(2), "`include` has \"[a\"");
}

#[test]
fn a_project_too_large_for_a_module_is_told_its_largest_files() {
    let project = project_of(&[("tool.py", &script("0"))]);
    fs::File::create(project.path("model.bin")).unwrap().set_len(1 << 30).unwrap();
    assert_contains(&project.run(&["build"]).failed(1), "The largest are model.bin (1.00 GiB), tool.py");
}

#[test]
fn a_program_finds_what_it_climbs_to_in_its_repository() {
    let preamble = "import sys\nfrom pathlib import Path\nROOT = Path(__file__).resolve().parents[2]\n\
                    sys.path.insert(0, str(ROOT / 'sdk' / 'python'))\nsys.path.append(str(ROOT))\nimport kit, common\n";
    let answer =
        "[kit.NAME, common.NAME, (ROOT / 'rules' / 'a.md').read_text(), os.getcwd(), (ROOT / '.env').exists()]";
    let project = project_of(&[
        ("tools/t/tool.py", &format!("{preamble}{}", script(answer))),
        ("tools/t/bench.py", "from pathlib import Path\nPath(__file__).parents[2] / 'site'"),
        ("sdk/python/kit.py", "NAME = 'kit'"),
        ("common/__init__.py", "NAME = 'common'"),
        ("rules/a.md", "Be kind"),
        ("site/index.html", ""),
        (".env", "SECRET=1"),
    ]);
    assert_contains(&project.run(&["build", "tools/t"]).failed(1), r#"include = ["../../sdk/python"]"#);

    git(&project, &["init"]);
    assert_contains(
        &build(&project, &["tools/t"]),
        "outside the project: ../../common, ../../rules/a.md, ../../sdk/python\n",
    );
    assert_eq!(told(&project, "tools/t"), json!(["kit", "common", "Be kind", "/app/tools/t", false]));
    assert_eq!(files_of(&project, "tools/t/t.wasm").len(), 5);
}

#[test]
fn neither_the_projects_place_nor_the_builds_own_outputs_change_the_module() {
    let source = script("str(Path(__file__).parents[2])");
    let project = project_of(&[("a/b/tool/tool.py", &source), ("elsewhere/tool/tool.py", &source)]);
    for dir in ["a/b/tool", "elsewhere/tool"] {
        project.write(&format!("{dir}/package.py"), "open('executa.json')");
    }
    let module = |dir: &str| fs::read(project.path(dir).join("tool.wasm")).unwrap();
    build(&project, &["a/b/tool"]);
    assert_eq!(told(&project, "a/b/tool"), "/app");

    build(&project, &["elsewhere/tool"]);
    project.run(&["keygen", "elsewhere/tool/release.key", "--no-password"]).ok();
    project.write("elsewhere/tool/dist/tool-1.0.0-linux-x86_64.tar.gz", "");
    project.write("elsewhere/tool/executa.json", "{}");
    build(&project, &["elsewhere/tool"]);
    assert!(module("a/b/tool") == module("elsewhere/tool"));
}

#[test]
fn a_manifest_file_that_the_source_names_is_source() {
    let project = project_of(&[("tool.py", &script("json.load(open('manifest.json'))['version']"))]);
    build(&project, &[]);
    assert_eq!(told(&project, "."), "1.0.0");

    let edited = MANIFEST.replace("1.0.0", "2.0.0");
    project.write("manifest.json", &edited);
    assert_contains(&build(&project, &[]), "left alone as the source names it");
    assert_eq!((told(&project, "."), project.read("manifest.json")), (json!("2.0.0"), edited));
}

#[test]
fn a_project_with_an_early_config_keeps_its_entry_its_files_and_its_home() {
    let project = project_of(&[
        ("main.py", &script("[os.getcwd(), open('diary').read(), os.getenv('TZ'), __import__('aux').NAME]")),
        ("aux.py", "NAME = 'a device on Windows'"),
        ("pyproject.toml", "[project]\nname = 'old'\nversion = '1'\nscripts = { other = 'local:main' }"),
        ("executa-wasm.toml", "[modules.old]\npath = 'old.wasm'\n"),
        (".gitignore", "data\nlocal.*\npkg"),
    ]);
    for file in ["data/a.csv", "local.py", "local.txt", "pkg/__init__.py", "pkg/deep/words.txt", "release.key"] {
        project.write(file, "");
    }
    // Where version 0.1.0 kept it.
    let config = project.path("executa-wasm.toml").canonicalize().unwrap();
    let executa = &hex::encode(Sha256::digest(config.as_os_str().as_encoded_bytes()))[..32];
    project.write(&format!("../state/local/{executa}/modules/old/home/diary"), "dear");

    assert_contains(&build(&project, &[]), "unless `exclude` in the config names them: pyproject.toml\n");
    assert_eq!(
        files_of(&project, "old.wasm"),
        ["data/a.csv", "local.py", "main.py", "pkg/__init__.py", "pkg/deep/words.txt", "pyproject.toml"]
    );
    assert_eq!(told(&project, "."), json!(["/home", "dear", null, "a device on Windows"]));
}
