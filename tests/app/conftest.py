"""The example App, served as Anna would serve it, in front of Anna's real dispatcher."""

import itertools
import json
import os
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[2]
APP = ROOT / "examples/anna-app"
TOOL = APP / "executas/quote"
HOST = Path(os.environ.get("EXECUTA_WASM", ROOT / "target/debug/executa-wasm"))
# Unlike the id in executa.json, so that a page that ignores anna-tool-ids.js fails.
MINTED_ID = "tool-example-quote-1a2b3c4d"
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def app_manifest():
    """The pinned packages stop at schema 3, of which schema 4 is a subset."""
    manifest = json.loads((APP / "manifest.json").read_text())
    assert manifest["schema"] == 4
    return manifest | {"schema": 3}


class Dispatcher:
    """One App window in anna-app-runtime-local, driven over stdio as Anna's CLI drives it."""

    def __init__(self, process):
        self.process = process
        self.ids = itertools.count(1)
        self.tool_id = MINTED_ID
        command = json.loads((TOOL / "executa.json").read_text())["command"]
        tool = {"tool_id": MINTED_ID, "project_dir": str(TOOL), "command": command}
        self.request("executas.register", {"executas": [tool]})
        released = json.dumps(app_manifest()).replace("bundled:quote", MINTED_ID)
        self.session = self.request("session.create", {"manifest": json.loads(released)})

    def request(self, method, params):
        request = {"jsonrpc": "2.0", "id": next(self.ids), "method": method, "params": params}
        print(json.dumps(request), file=self.process.stdin, flush=True)
        for frame in map(json.loads, self.process.stdout):
            if frame.get("id") == request["id"]:
                assert "error" not in frame, frame
                return frame["result"]
        raise AssertionError("the dispatcher exited")

    def invoke(self, args):
        # Nothing else is forwarded: the runtime would serve `web/*` from the internet.
        call = {"session_id": self.session["session_id"], "ns": "tools", "method": "invoke"}
        return self.request("session.call", call | {"args": args})


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/anna-tool-ids.js":
            ids = json.dumps({"quote": self.server.tool_id})
            self.reply("text/javascript", f"window.__ANNA_TOOL_IDS__ = {ids};")
        elif self.path == "/static/anna-apps/_sdk/latest/index.js":
            self.reply("text/javascript", Path(__file__).with_name("sdk_stand_in.js").read_text())
        else:
            super().do_GET()

    def do_POST(self):
        args = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.reply("application/json", json.dumps(self.server.dispatcher.invoke(args)))

    def reply(self, content_type, text):
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.end_headers()
        self.wfile.write(text.encode())

    def end_headers(self):
        self.send_header("Content-Security-Policy", "default-src 'self'")
        super().end_headers()


@pytest.fixture(scope="session")
def environment(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("anna")
    return os.environ | {
        "PATH": f"{HOST.parent}{os.pathsep}{os.environ['PATH']}",
        "EXECUTA_WASM_CACHE_DIR": str(scratch / "cache"),
        "EXECUTA_WASM_STATE_DIR": str(scratch / "state"),
        "ANNA_APP_DEV_KEY": str(scratch / "dev.key"),
    }


@pytest.fixture(scope="session")
def app(environment):
    committed = (TOOL / "manifest.json").read_text()
    subprocess.run([HOST, "build", TOOL], env=environment, check=True)
    assert (TOOL / "manifest.json").read_text() == committed, "commit the rebuilt manifest"
    return APP


@pytest.fixture(scope="session")
def dispatcher(app, environment):
    command = [sys.executable, "-m", "anna_app_runtime_local.bridge"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, env=environment, **pipes) as process:
        yield Dispatcher(process)


@pytest.fixture
def server(app, dispatcher):
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(Handler, directory=app / "bundle")
    ) as server:
        server.dispatcher, server.tool_id = dispatcher, dispatcher.tool_id
        server.url = f"http://127.0.0.1:{server.server_port}/index.html"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    assert chromium, "install Chromium, or set CHROMIUM to its path"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)


@pytest.fixture
def page(browser):
    with browser.new_page() as page:
        yield page
