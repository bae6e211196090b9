"""A tool on Python's usual clients, with no SDK. Each of its tools answers with the number of bytes that it moved."""

import json
import sys
import urllib.request
from collections.abc import Iterator

import httpx
import requests

PIECE = bytes(64 << 10)
SESSION, CLIENT = requests.Session(), httpx.Client()
MANIFEST = {
    "name": "bench-http",
    "version": "1.0.0",
    "description": "For benchmarks.",
    "tools": [
        {"name": "get", "description": "Downloads a URL, count times.", "parameters": []},
        {"name": "put", "description": "Uploads count bytes.", "parameters": []},
    ],
}


def with_urllib(method: str, url: str, body: Iterator[bytes] | None) -> Iterator[bytes]:
    with urllib.request.urlopen(urllib.request.Request(url, body, method=method)) as response:
        yield from iter(lambda: response.read(len(PIECE)), b"")


def with_requests(method: str, url: str, body: Iterator[bytes] | None) -> Iterator[bytes]:
    with SESSION.request(method, url, data=body, stream=True) as response:
        yield from response.iter_content(len(PIECE))


def with_httpx(method: str, url: str, body: Iterator[bytes] | None) -> Iterator[bytes]:
    with CLIENT.stream(method, url, content=body) as response:
        yield from response.iter_bytes()


CLIENTS = {"urllib": with_urllib, "requests": with_requests, "httpx": with_httpx}


def get(client: str, url: str, count: int) -> int:
    return sum(len(piece) for _ in range(count) for piece in CLIENTS[client]("GET", url, None))


def put(client: str, url: str, count: int) -> int:
    pieces = (PIECE[: count - sent] for sent in range(0, count, len(PIECE)))
    return int(b"".join(CLIENTS[client]("PUT", url, pieces)))


for line in sys.stdin:
    request = json.loads(line)
    result: object = MANIFEST
    if request["method"] == "invoke":
        tool = {"get": get, "put": put}[request["params"]["tool"]]
        result = {"success": True, "data": {"bytes": tool(**request["params"]["arguments"])}}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
