"""The loopback servers of python_network.rs. Prints their origins, and ends with its stdin.

Its arguments are two PEM files, each with a key and a certificate for `localhost`.
"""

import base64
import errno
import gzip
import http.client
import json
import random
import socket
import ssl
import sys
import threading
import time
import zlib
from collections import Counter, defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

KEY = "sk-live-0123456789"
BLOCK = bytes(range(256)) * 256
TOGETHER = 8
KEPT_BYTES = 1 << 20
#: After each block of a request that is read slowly.
PAUSE_SECONDS = 0.02

# The server, too, would refuse more than 100.
http.client._MAXHEADERS = 1000

events = defaultdict(threading.Event)
arrivals = Counter()
lock = threading.Lock()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def route(self):
        url = urlsplit(self.path)
        if url.path == "/early":
            self.answer(b"too large", ("Connection", "close"), status=413)
        query = dict(parse_qsl(url.query))
        slow_until = time.monotonic() + float(query.pop("slow_seconds", 0))
        self.body, self.size, self.checksum = b"", 0, 0
        for piece in self.read_body():
            self.size, self.checksum = self.size + len(piece), zlib.crc32(piece, self.checksum)
            if self.size <= KEPT_BYTES:
                self.body += piece
            if time.monotonic() < slow_until:
                time.sleep(PAUSE_SECONDS)
        getattr(self, "get_" + url.path.rpartition("/")[2])(**query)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = route

    def read_body(self):
        length = int(self.headers.get("content-length", 0))
        for done in range(0, length, len(BLOCK)):
            yield self.rfile.read(min(length - done, len(BLOCK)))
        while self.headers["transfer-encoding"] == "chunked":
            size = int(self.rfile.readline().split(b";")[0], 16)
            yield self.rfile.read(size + 2)[:-2]
            if not size:
                break

    def begin(self, status, *headers):
        self.send_response(status)
        for header in (("X-Note", "from the server"), *headers):
            self.send_header(*header)
        self.end_headers()

    def answer(self, body, *headers, status=200):
        self.begin(status, ("Content-Length", len(body)), *headers)
        if self.command != "HEAD":
            self.wfile.write(body)

    def stream(self, pieces, *headers):
        self.begin(200, ("Transfer-Encoding", "chunked"), *headers)
        for piece in pieces:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
        self.wfile.write(b"0\r\n\r\n")

    def key(self):
        return self.headers.get("authorization", "").removeprefix("Bearer ")

    def event(self, name):
        with lock:
            return events[name]

    def get_echo(self, **query):
        seen = {
            "method": self.command,
            "query": query,
            "note": self.headers["x-note"],
            "size": self.size,
            "checksum": self.checksum,
            "key": self.key(),
            "has_the_key": self.key() == KEY,
        }
        self.answer(json.dumps(seen).encode())

    def get_headers(self):
        kept = [header for header in self.headers.items() if header[0].lower().startswith("x-")]
        seen = {name.lower(): " ".join(value.split()) for name, value in kept}
        self.answer(json.dumps(seen).encode())

    def get_unusual(self, count):
        name = "Tromsø 日本".encode().decode("latin-1")
        numbered = [(f"X-{number}", number) for number in range(int(count))]
        self.answer(b"", ("X-Name", name), ("X-Folded", "one\r\n two"), *numbered)

    def get_spelt(self, code):
        names = ["ETag", "WWW-Authenticate", "X-Etag", "X-Content-Length"]
        names += ["A", "P3P", "X-B3-Id", "X_A.Z~Az-`Za|A"]
        self.answer(b"", *[(name, "Etag: a-b") for name in names], ("Z", ""), status=int(code))

    def get_credentials(self, key):
        basic = base64.b64decode(self.headers["authorization"].removeprefix("Basic "))
        self.answer(json.dumps([key == KEY, basic == f"me:{KEY}".encode()]).encode())

    def get_port(self):
        self.answer(b"%d" % self.client_address[1])

    def get_status(self, code):
        self.answer(b"" if code == "204" else b"nothing here", status=int(code))

    def get_redirect(self):
        self.answer(b"moved", ("Location", "/echo?redirected=yes"), status=302)

    def get_gzip(self):
        text = random.Random(1).randbytes(50_000).hex().encode()
        self.answer(gzip.compress(text), ("Content-Encoding", "gzip"))

    def get_cookies(self):
        cookies = ("Set-Cookie", "a=1"), ("Set-Cookie", "b=2")
        self.answer(b"", ("Content-Type", "text/plain"), *cookies)

    def get_until_close(self):
        self.begin(200, ("Connection", "close"))
        self.wfile.write(b"no length")
        if isinstance(self.connection, ssl.SSLSocket):
            self.connection.unwrap()

    def get_blocks(self, count):
        self.begin(200, ("Content-Length", len(BLOCK) * int(count)))
        for _ in range(int(count)):
            self.wfile.write(BLOCK)

    def get_drip(self, name):
        def pieces():
            yield b"first"
            self.event(name).wait()
            yield b"second"

        self.stream(pieces())

    def get_release(self, name):
        self.event(name).set()
        self.answer(b"")

    def get_together(self, name):
        with lock:
            arrivals[name] += 1
            if arrivals[name] == TOGETHER:
                events[name].set()
        self.event(name).wait()
        self.get_echo()

    def get_early(self):
        """Answered before its body was read."""

    def get_silence(self, name=""):
        self.event(f"{name} came").set()
        try:
            self.rfile.read(1)
        finally:
            self.event(f"{name} left").set()

    def get_stall(self, name):
        self.begin(200, ("Content-Length", 9))
        self.get_silence(name)

    def get_came(self, name):
        self.event(f"{name} came").wait()
        self.answer(b"")

    def get_left(self, name):
        """Waits for the client to hang up, unless its request never came."""
        has_left = self.event(f"{name} came").is_set() and self.event(f"{name} left").wait()
        self.answer(json.dumps(has_left).encode())

    def get_hang_up(self):
        self.close_connection = True

    def get_truncated(self):
        self.begin(200, ("Transfer-Encoding", "chunked"))
        self.wfile.write(b"5\r\nstart\r\n")
        self.close_connection = True

    def get_completions(self):
        words = ["key ", "accepted" if self.key() == KEY else "rejected"]
        if not json.loads(self.body).get("stream"):
            whole = {"choices": [{"message": {"content": "".join(words)}}]}
            return self.answer(json.dumps(whole).encode(), ("Content-Type", "application/json"))
        data = [json.dumps({"choices": [{"delta": {"content": word}}]}) for word in words]
        lines = [f"data: {text}\n\n".encode() for text in [*data, "[DONE]"]]
        return self.stream(lines, ("Content-Type", "text/event-stream"))

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 512

    def handle_error(self, *_):
        """Clients hang up on purpose."""


class ServerOnIPv6(Server):
    address_family = socket.AF_INET6


def serve(certificate=None):
    """Listens wherever `localhost` may resolve to, so that no test dials a stranger."""
    servers = [Server(("127.0.0.1", 0), Handler)]
    port = servers[0].server_port
    try:
        servers.append(ServerOnIPv6(("::1", port), Handler))
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            return serve(certificate)
    for server in servers:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            options = {"server_side": True, "do_handshake_on_connect": False}
            server.socket = context.wrap_socket(server.socket, **options)
        threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"https://localhost:{port}" if certificate else f"http://127.0.0.1:{port}"


with socket.socket() as not_listening:
    not_listening.bind(("127.0.0.1", 0))
    origins = {
        "plain": serve(),
        "unlisted": serve(),
        "secure": serve(sys.argv[1]),
        "with_key": serve(sys.argv[1]),
        "untrusted": serve(sys.argv[2]),
        "closed": f"http://127.0.0.1:{not_listening.getsockname()[1]}",
    }
    print(json.dumps(origins), flush=True)
    sys.stdin.read()
