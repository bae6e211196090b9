//! Packages that a project declares elsewhere than in the lists at its top.

use std::fs;

use serde_json::json;

use super::index::{Wheel, index};
use super::{PROGRAM, Tool};
use crate::support::assert_contains;

#[test]
fn a_scripts_own_block_names_packages_and_their_sources() {
    let tool = Tool::new(["mine-99", "secret-99", "plain-1"].map(|release| Wheel::pure(release, "public", &[])));
    let private = index([Wheel::pure("secret-1", "private", &[])]);
    fs::remove_file(tool.project.path("tool/pyproject.toml")).unwrap();
    tool.local("mine", "");
    let block = format!(
        "# /// script\n# dependencies = [\n#   'plain', 'mine', 'secret',\n# ]\n#\n# [tool.uv]\n\
         # sources.mine.path = '../mine'\n# index = [{{ url = '{}' }}]\n# ///\n",
        private.origin()
    );
    tool.project.write("tool/probe.py", format!("\u{feff}{block}{PROGRAM}").replace('\n', "\r\n"));
    tool.built();
    assert_eq!(tool.asked(), ["plain"]);
    let expected = json!({ "mine": "local 7", "secret": "private 1", "plain": "public 1" });
    assert_eq!(tool.origins("mine secret plain"), expected);

    tool.project.edit("tool/probe.py", "# ]", "#");
    assert_contains(&tool.build().failed(1), "correct the block `# /// script` in ");
}

#[test]
fn the_command_may_add_packages() {
    let tool = Tool::new(["a-1", "a-2", "b-1", "c-1", "d-1"].map(|release| Wheel::pure(release, "public", &[])));
    tool.declare("optional-dependencies = { more = ['c'], other = ['d'] }");
    tool.local("mine", "");
    tool.project.write("tool/my list.txt", "../mine");
    let command = "uv run --with 'a[x,y]>=1,<2,b' --with-requirements 'my list.txt' --extra=more probe";
    tool.project.write("tool/executa.json", json!({ "command": command }).to_string());
    tool.built();
    let expected = json!({ "a": "public 1", "b": "public 1", "c": "public 1", "mine": "local 7" });
    assert_eq!(tool.origins("a b c d mine"), expected);
}

#[test]
fn a_list_beside_a_nested_entry_counts_where_the_top_has_none() {
    let tool = Tool::new([]);
    tool.local("mine", "");
    tool.project.write("tool/pyproject.toml", "[tool.ruff]");
    tool.project.write("tool/server/requirements.txt", "../../mine");
    fs::rename(tool.project.path("tool/probe.py"), tool.project.path("tool/server/probe.py")).unwrap();
    tool.built();
    assert_eq!(tool.origins("mine"), json!({ "mine": "local 7" }));
}
