import json
import subprocess
from importlib.metadata import distribution

import jsonschema
from conftest import app_manifest
from playwright.sync_api import expect

ORDER = {
    "customer": "Zoë",
    "quantity": 11,
    "unit_price": 1.25,
    "express": True,
    "extras": ["card"],
    "address": {"city": "Oslo", "floor": 3},
}


def schema_file(path):
    return json.loads(distribution("anna-app-schema").locate_file(path).read_text())


def test_the_app_manifest_fits_annas_schema():
    jsonschema.validate(app_manifest(), schema_file("manifest/AppManifest.json"))


def test_the_app_passes_check(app, environment):
    command = ["executa-wasm", "check", app, "--json", "--invoke", f"quote={json.dumps(ORDER)}"]
    report = json.loads(subprocess.check_output(command, env=environment))
    unsettled = [item for item in report["items"] if item["status"] != "PASS" or item["notes"]]
    assert [item["rule"] for item in unsettled] == ["publish.distribution"]


def test_check_accepts_every_capability_in_annas_schema(app, environment, tmp_path):
    manifest = json.loads((app / "executas/quote/manifest.json").read_text())
    manifest["host_capabilities"] = schema_file("acl/capabilities.json")["host_capabilities"]
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    command = ["executa-wasm", "check", tmp_path / "manifest.json"]
    assert subprocess.run(command, env=environment, check=False).returncode == 0


def test_the_tool_takes_one_parameter_of_each_type(app):
    (tool,) = json.loads((app / "executas/quote/manifest.json").read_text())["tools"]
    types = [parameter["type"] for parameter in tool["parameters"]]
    assert types == ["string", "integer", "number", "boolean", "array", "object"]


def test_the_dispatcher_returns_the_tools_data(dispatcher):
    reply = dispatcher.invoke({"tool_id": dispatcher.tool_id, "method": "quote", "args": ORDER})
    assert reply == {
        "ok": True,
        "result": {
            "label": "For Zoë",
            "parcels": 2,
            "total": 22.75,
            "free_shipping": False,
            "contents": ["11 items", "card"],
            "ship_to": {"city": "Oslo", "floor": 3},
        },
    }


def test_the_dispatcher_reports_a_wrong_argument(dispatcher):
    args = ORDER | {"quantity": "many"}
    reply = dispatcher.invoke({"tool_id": dispatcher.tool_id, "method": "quote", "args": args})
    assert not reply["ok"]
    assert "quantity" in reply["error"]["message"]


def test_the_button_shows_a_value_of_each_type_as_text(page, server):
    page.goto(server.url)
    page.get_by_role("button").click()
    page.get_by_role("table").wait_for()
    rows = [row.get_by_role("cell").all_text_contents() for row in page.locator("tbody tr").all()]
    assert rows == [
        ["label", "string", "For Tea & Co <b>Ltd</b>"],
        ["parcels", "integer", "3"],
        ["total", "number", "62.5"],
        ["free_shipping", "boolean", "true"],
        ["contents", "array", '["25 items","gift wrap","card"]'],
        ["ship_to", "object", '{"city":"Zürich","postcode":"8001"}'],
    ]
    assert page.locator("td *").count() == 0


def test_a_refusal_is_shown_as_text(page, server):
    server.tool_id = "<i>another-tool</i>"
    page.goto(server.url)
    page.get_by_role("button").click()
    expect(page.get_by_role("status")).to_contain_text("'<i>another-tool</i>' not whitelisted")
    expect(page.get_by_role("table")).to_be_hidden()
    expect(page.get_by_role("button")).to_be_enabled()
