//! examples/thumbnail, which needs the native code of pydantic and Pillow.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use crate::python_network::native_python;
use crate::support::{Finished, Host, Project, assert_contains};

const PNG: &str = "import base64, io; from PIL import Image; \
                   Image.radial_gradient('L').resize((300, 200)).save(file := io.BytesIO(), 'PNG'); \
                   print(base64.b64encode(file.getvalue()).decode())";

#[test]
fn one_command_builds_it_and_its_thumbnail_is_the_native_one() {
    let project = Project::copy_of("examples/thumbnail");
    project.run(&["build"]).ok();
    let png = Finished::of(native_python(&project, "pyproject.toml").args(["-c", PNG])).ok();
    let mut native = Host::start(native_python(&project, "pyproject.toml").arg("thumbnail.py"));
    let mut host = project.host();

    let arguments = json!({ "image": png.trim(), "size": 60 });
    let data = host.invoke("thumbnail", arguments.clone())["result"]["data"].take();
    assert_eq!(data, native.invoke("thumbnail", arguments)["result"]["data"]);
    assert_eq!([&data["width"], &data["height"]], [60, 40]);
    assert!(BASE64_STANDARD.decode(data["jpeg"].as_str().unwrap()).unwrap().starts_with(b"\xff\xd8\xff"));
    let again = host.invoke("thumbnail", json!({ "image": data["jpeg"], "size": 30 }));
    assert_eq!(again["result"]["data"]["height"], 20);

    let too_small = host.invoke("thumbnail", json!({ "image": "", "size": 0 }));
    assert_eq!(too_small["error"]["message"], "size: Input should be greater than or equal to 1");
    assert_eq!(host.invoke("thumbnail", json!({ "image": "AAAA" }))["result"]["success"], false);

    project.edit("thumbnail.py", "cannot be read", "is damaged");
    let rebuilt = Finished::of(project.command().arg("build").env("EXECUTA_WASM_LOG", "debug")).stderr;
    assert_contains(&rebuilt, "Built ");
    for work in ["Fetching", "Compiling", "Making", "Installing", "Testing", "compiled "] {
        assert!(!rebuilt.contains(work), "{rebuilt}");
    }
    assert_contains(&project.host().invoke("thumbnail", json!({ "image": "AAAA" })).to_string(), "is damaged");
}
