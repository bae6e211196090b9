"""Each library behind one interface. `body` is bytes or an iterator of them."""

import gzip
import http.client
import urllib.error
import urllib.parse
import urllib.request
from contextlib import asynccontextmanager, closing
from typing import NamedTuple

PIECE = 1 << 16


class Response(NamedTuple):
    status: int
    headers: object
    pieces: object


async def as_async(pieces):
    for piece in pieces:
        yield piece


def async_body(body):
    return body if body is None or isinstance(body, bytes) else as_async(body)


def standard_response(response):
    """The standard library leaves decoding and the check of the length to its caller."""

    def pieces():
        if response.headers["content-encoding"] == "gzip":
            yield gzip.decompress(response.read())
        yield from iter(lambda: response.read1(PIECE), b"")
        response.read()

    return Response(response.status, response.headers, as_async(pieces()))


@asynccontextmanager
async def with_urllib():
    @asynccontextmanager
    async def send(method, url, headers, body, timeout):
        request = urllib.request.Request(url, body, headers, method=method)
        try:
            response = urllib.request.urlopen(request, timeout=timeout)
        except urllib.error.HTTPError as error:
            response = error
        with response:
            yield standard_response(response)

    yield send


@asynccontextmanager
async def with_http_client():
    @asynccontextmanager
    async def send(method, url, headers, body, timeout):
        scheme, host, path, query, _ = urllib.parse.urlsplit(url)
        kind = http.client.HTTPSConnection if scheme == "https" else http.client.HTTPConnection
        with closing(kind(host, timeout=timeout)) as connection:
            connection.request(method, f"{path}?{query}", body, headers)
            response = connection.getresponse()
            if response.status == 302:
                response.read()
                connection.request("GET", response.headers["location"])
                response = connection.getresponse()
            yield standard_response(response)

    yield send


@asynccontextmanager
async def with_requests():
    import requests

    @asynccontextmanager
    async def send(method, url, headers, body, timeout):
        options = {"headers": headers, "data": body, "timeout": timeout, "stream": True}
        with session.request(method, url, **options) as response:
            pieces = as_async(response.iter_content(PIECE))
            yield Response(response.status_code, response.headers, pieces)

    with requests.Session() as session:
        yield send


@asynccontextmanager
async def with_httpx():
    import httpx

    @asynccontextmanager
    async def send(method, url, headers, body, timeout):
        with client.stream(method, url, headers=headers, content=body, timeout=timeout) as response:
            yield Response(response.status_code, response.headers, as_async(response.iter_bytes()))

    with httpx.Client(follow_redirects=True) as client:
        yield send


@asynccontextmanager
async def with_async_httpx():
    import httpx

    @asynccontextmanager
    async def send(method, url, headers, body, timeout):
        options = {"headers": headers, "content": async_body(body), "timeout": timeout}
        async with client.stream(method, url, **options) as response:
            yield Response(response.status_code, response.headers, response.aiter_bytes())

    limits = httpx.Limits(max_connections=None)
    async with httpx.AsyncClient(follow_redirects=True, limits=limits) as client:
        yield send


@asynccontextmanager
async def with_aiohttp():
    import aiohttp

    @asynccontextmanager
    async def send(method, url, headers, body, timeout):
        limit = aiohttp.ClientTimeout(sock_read=timeout)
        options = {"headers": headers, "data": async_body(body), "timeout": limit}
        async with session.request(method, url, **options) as response:
            yield Response(response.status, response.headers, response.content.iter_any())

    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        yield send


CLIENTS = {
    "urllib": with_urllib,
    "http.client": with_http_client,
    "requests": with_requests,
    "httpx": with_httpx,
    "httpx-async": with_async_httpx,
    "aiohttp": with_aiohttp,
}
