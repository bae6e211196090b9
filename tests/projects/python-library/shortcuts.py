"""The runtime has shortcuts for what HTTP clients do. Each is tried at and beyond its edges."""

import http.client
import http.cookiejar
import inspect
import io
import pickle
import typing
import urllib.parse
import urllib.request
import urllib.response

from outcomes import outcome

CHARACTERS = [*map(chr, range(0x80)), "\x85", "\xa0", "é", "\u2100"]


def with_each_character(text):
    return [text[:at] + each + text[at:] for at in range(len(text) + 1) for each in CHARACTERS]


def urls():
    parse = urllib.parse.urlparse
    for plain in ("https://u@h:1/p?q#f", "http://h", "http://"):
        yield [outcome(parse, url) for url in with_each_character(plain)]
    url = "http://h/p?q#f"
    yield parse(url.encode()), parse(url, "ftp"), parse(url=url, allow_fragments=False)
    yield [outcome(parse, url, scheme) for scheme in (None, b"", b"ftp", 1)]
    yield [outcome(parse, other) for other in (None, 1, [], "", "HTTP://h", "http://[::1]/")]
    yield parse.__name__, parse.__module__, str(inspect.signature(parse))
    yield pickle.loads(pickle.dumps(parse)) is parse, parse(url) is parse(url)


def parsed(text, *kind):
    message = http.client.parse_headers(io.BytesIO(text.encode("latin-1", "replace")), *kind)
    state = vars(message) | {"_payload": message.is_multipart() or message.get_payload()}
    return type(message).__name__, state


def headers():
    for plain in ("A: b c\r\nD:\r\n\r\n", "From: a\r\n\r\n"):
        yield [outcome(parsed, text) for text in with_each_character(plain)]
    for kind in ("text/html", "Multipart/Mixed", "multipart/mixed; boundary=b", "MESSAGE/rfc822"):
        yield parsed(f"Content-Type: {kind}\r\n\r\n")
    yield [parsed(text) for text in ("", "\r\n", "A: b", "A: b\r\n", "A: b\n\n", "A: b\r\n\n")]
    yield parsed("A: b\r\n\r\n", type("Own", (http.client.HTTPMessage,), {}))
    yield outcome(parsed, "A: b\r\n" * 101 + "\r\n")


def extracted(jar, text):
    url = "http://example.com/a"
    message = http.client.parse_headers(io.BytesIO(f"{text}\r\n\r\n".encode()))
    response = urllib.response.addinfourl(io.BytesIO(), message, url)
    jar.extract_cookies(response=response, request=urllib.request.Request(url))
    return [(cookie.name, cookie.value) for cookie in jar]


def cookies():
    class Giving(http.cookiejar.CookieJar):
        def make_cookies(self, response, request):
            return list(jar)

    jar = http.cookiejar.CookieJar(http.cookiejar.DefaultCookiePolicy(rfc2965=True))
    for text in (
        "A: b",
        "Set-Cookie:",
        "set-cookie: a=1\r\nSET-COOKIE: b=2",
        "Set-Cookie2: c=3; Version=1",
        "X-Set-Cookie: d=4",
        "Set-Cookie: a=; Max-Age=0",
    ):
        yield extracted(jar, text)
    patched = http.cookiejar.CookieJar()
    patched.make_cookies = lambda *_: list(jar)
    yield extracted(Giving(), "A: b"), extracted(patched, "A: b")
    yield outcome(jar.extract_cookies, None, None)


def aliases():
    class Pretending:
        __class__ = dict

    values = [None, "a", b"a", (), [], {}, set(), iter(""), len, dict, typing.Any, Pretending()]
    values += [vars(typing)["List"], vars(typing)["List"][int], list[int], int | None]
    for name in ("Callable", "Dict", "Hashable", "Iterable", "List", "Mapping", "Tuple", "Type"):
        yield name, [outcome(isinstance, value, getattr(typing, name)) for value in values]
    yield outcome(isinstance, [], vars(typing)["Iterable"][int])
