"""Shortcuts through code that HTTP clients run for each request, some of it ten times.

Each takes only the plain case, and gives what the stock code would. That code gets all the rest.
"""

import functools
import re
from typing import Any

from ..patching import after_import

#: In printable ASCII, which needs no cleaning, and with no IPv6 address or `;parameters`.
_PLAIN_URL = re.compile(
    r"(https?)://([-\w.:@%]*+)(/[!\"$-:<=>@-~]*+|)(?:\?([!\"$-~]*+))?(?:#([!-~]*+))?", re.ASCII
)
#: A whole line of printable ASCII.
_PLAIN_HEADER = re.compile(r"^([!-9;-~]++):[ \t]*+([\t -~]*+)\r\n", re.MULTILINE)
#: `email` looks for more messages within these types.
_NESTING = re.compile(r"multipart/|message/")


def install() -> None:
    after_import("urllib.parse", _patch_urls)
    after_import("http.client", _patch_headers)
    after_import("http.cookiejar", _patch_cookies)
    after_import("typing", _patch_aliases)


def _patch_urls(module: Any) -> None:
    stock = module.urlparse

    @functools.wraps(stock)
    def urlparse(url: Any, scheme: Any = "", allow_fragments: Any = True) -> Any:
        is_plain = type(url) is type(scheme) is str and allow_fragments is True
        if is_plain and (plain := _PLAIN_URL.fullmatch(url)):
            scheme, netloc, path, query, fragment = plain.groups("")
            return module.ParseResult(scheme, netloc, path, "", query, fragment)
        return stock(url, scheme, allow_fragments)

    module.urlparse = urlparse


def _patch_headers(module: Any) -> None:
    stock, message_class = module._parse_header_lines, module.HTTPMessage

    @functools.wraps(stock)
    def _parse_header_lines(header_lines: Any, _class: Any = message_class) -> Any:
        text = b"".join(header_lines).decode("iso-8859-1")
        found = _PLAIN_HEADER.findall(text)
        is_plain = text.endswith("\n\r\n") and len(found) == text.count("\n") - 1
        if is_plain and _class is message_class and not _NESTING.search(text.lower()):
            message = _class()
            message._headers, message._payload = found, ""
            return message
        return stock(header_lines, _class)

    module._parse_header_lines = _parse_header_lines


def _patch_cookies(module: Any) -> None:
    stock, stock_making = module.CookieJar.extract_cookies, module.CookieJar.make_cookies

    @functools.wraps(stock)
    def extract_cookies(self: Any, response: Any, request: Any) -> None:
        headers = response.info()
        is_plain = getattr(self.make_cookies, "__func__", None) is stock_making and not module.debug
        if not is_plain or headers.get_all("Set-Cookie2", []) or headers.get_all("Set-Cookie", []):
            stock(self, response, request)

    module.CookieJar.extract_cookies = extract_cookies


def _patch_aliases(module: Any) -> None:
    """For `isinstance(value, typing.Mapping)`. The stock code also allows for two aliases."""

    def is_instance(alias: Any, value: object) -> bool:
        return issubclass(type(value), alias.__origin__)

    module._SpecialGenericAlias.__instancecheck__ = is_instance
