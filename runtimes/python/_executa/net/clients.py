"""Gives each HTTP library its own error for a connection that could not be made.

`wasi:http` connects only once it has a request, so that failure comes from a read or a write, where
natively it comes from `connect`. Programs and retry policies tell the two apart by class.
"""

import functools
from _socket import gaierror
from collections.abc import Callable
from typing import Any

from ..patching import after_import
from .failures import connection_error_behind
from .tls_errors import SSLCertVerificationError, SSLError

#: Takes the failure and the method's arguments, and gives the library's exception.
type Translate = Callable[..., BaseException]


def _translate(owner: type, name: str, translate: Translate) -> None:
    method = getattr(owner, name)

    @functools.wraps(method)
    def translating(*arguments: Any, **options: Any) -> Any:
        try:
            return method(*arguments, **options)
        except Exception as error:
            _raise_translated(error, translate, arguments)
            raise

    setattr(owner, name, translating)


def _translate_async(owner: type, name: str, translate: Translate) -> None:
    method = getattr(owner, name)

    @functools.wraps(method)
    async def translating(*arguments: Any, **options: Any) -> Any:
        try:
            return await method(*arguments, **options)
        except Exception as error:
            _raise_translated(error, translate, arguments)
            raise

    setattr(owner, name, translating)


def _raise_translated(error: Exception, translate: Translate, arguments: tuple[Any, ...]) -> None:
    cause = connection_error_behind(error)
    if cause and (translated := translate(cause, *arguments)) is not cause:
        raise translated from cause


def _patch_urllib(module: Any) -> None:
    _translate(module.AbstractHTTPHandler, "do_open", lambda cause, *_: module.URLError(cause))


def _patch_urllib3(module: Any) -> None:
    def translate(cause: OSError, connection: Any, *_: object) -> Any:
        if isinstance(cause, SSLError):
            return cause
        text = f"Failed to establish a new connection: {cause}"
        return module.NewConnectionError(connection, text)

    for name in ("request", "getresponse"):
        _translate(module.HTTPConnection, name, translate)


def _patch_httpcore(module: Any) -> None:
    def translate(cause: OSError, *_: object) -> Any:
        return module.ConnectError(str(cause))

    _translate(module.HTTPConnection, "handle_request", translate)
    _translate_async(module.AsyncHTTPConnection, "handle_async_request", translate)
    # It drops a failed write's error and reads on, and anyio's TLS then fails with no cause.
    for name in ("_send_request_headers", "_send_request_body"):
        if hasattr(getattr(module, "AsyncHTTP11Connection", None), name):
            _translate_async(module.AsyncHTTP11Connection, name, translate)


def _patch_aiohttp(module: Any) -> None:
    def translate(cause: OSError, response: Any, connection: Any, *_: object) -> Any:
        key = connection._key
        if isinstance(cause, SSLCertVerificationError):
            return module.ClientConnectorCertificateError(key, cause)
        if isinstance(cause, SSLError):
            return module.ClientConnectorSSLError(key, cause)
        if isinstance(cause, gaierror) and hasattr(module, "ClientConnectorDNSError"):
            return module.ClientConnectorDNSError(key, cause)
        return module.ClientConnectorError(key, cause)

    _translate_async(module.ClientResponse, "start", translate)


def install() -> None:
    after_import("urllib.request", _patch_urllib)
    after_import("urllib3.connection", _patch_urllib3)
    after_import("httpcore", _patch_httpcore)
    after_import("httpcore2", _patch_httpcore)
    after_import("aiohttp", _patch_aiohttp)
