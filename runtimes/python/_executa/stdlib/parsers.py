"""Shortcuts for two parsers that HTTP clients call for each request, some of them ten times.

Each takes only plain input, for which one regular expression gives what the stock code would. That
code gets all the rest, and so raises every error.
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
