"""The host's error codes, as the exceptions that a socket would raise."""

import _socket
import errno
from dataclasses import dataclass
from typing import get_args

from wit_world.imports import types as wasi

from .origins import Origin
from .tls_errors import SSL_ERROR_SSL, SSLCertVerificationError, SSLError

#: Marks an exception that natively would have come from `connect` or the TLS handshake.
_MARK = "_before_request"
#: In the host's text when the server hung up, before its response or within it.
_HANG_UPS = ("closed before message completed", "end of file", "unexpected EOF", "close_notify")
#: How the host's text begins when the user's proxy, or its setting, is at fault.
_ABOUT_THE_PROXY = ("the proxy ", "HTTP_PROXY ", "HTTPS_PROXY ")
_TOO_LARGE = "the body is larger than the sandbox's limit of 1 GiB"
_INVOKE_ENDED = "the invoke that made the request has ended"


@dataclass
class Failure(Exception):
    """Lasts as long as its connection, and makes a new exception for each call that fails."""

    kind: type[OSError]
    number: int
    text: str
    is_before_request: bool = False

    @property
    def is_hang_up(self) -> bool:
        return not self.is_before_request and any(sign in self.text for sign in _HANG_UPS)

    def error(self) -> OSError:
        error = self.kind(self.number, self.text)
        if self.is_before_request:
            setattr(error, _MARK, True)
        return error


def connection_error_behind(error: BaseException | None) -> OSError | None:
    """The failure to connect that a library has wrapped in `error`, if that is what it was."""
    seen = set()
    while error is not None and id(error) not in seen:
        if isinstance(error, OSError) and hasattr(error, _MARK):
            return error
        seen.add(id(error))
        error = error.__cause__
    return None


def of_code(index: int, text: str | None, origin: Origin) -> Failure:
    match code := get_args(wasi.ErrorCode)[index]:
        case wasi.ErrorCode_HttpRequestDenied:
            text = (
                f"the sandbox refused a request to {origin}; to allow it, add this to the "
                f'module in executa-wasm.toml: http = ["{origin}"] '
                "(if it is there already, the log has the reason)"
            )
            return Failure(ConnectionRefusedError, errno.ECONNREFUSED, text, True)
        case wasi.ErrorCode_ConnectionRefused:
            text = f"Connection refused: {origin} could not be reached"
            return Failure(ConnectionRefusedError, errno.ECONNREFUSED, text, True)
        case wasi.ErrorCode_DnsError | wasi.ErrorCode_DnsTimeout:
            text = f"Name or service not known: {origin}"
            return Failure(_socket.gaierror, _socket.EAI_NONAME, text, True)
        case wasi.ErrorCode_TlsCertificateError:
            text = f"[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed: {_tls(origin)}"
            return Failure(SSLCertVerificationError, SSL_ERROR_SSL, text, True)
        case wasi.ErrorCode_TlsProtocolError | wasi.ErrorCode_TlsAlertReceived:
            return Failure(SSLError, SSL_ERROR_SSL, _tls(origin), True)
        case wasi.ErrorCode_HttpResponseTimeout | wasi.ErrorCode_ConnectionTimeout:
            return Failure(TimeoutError, errno.ETIMEDOUT, f"{origin} timed out")
        case wasi.ErrorCode_HttpResponseBodySize:
            return aborted(_TOO_LARGE, origin)
        case wasi.ErrorCode_ConnectionTerminated:
            return aborted(_INVOKE_ENDED, origin)
        case wasi.ErrorCode_InternalError if text and text.startswith(_ABOUT_THE_PROXY):
            return Failure(ConnectionRefusedError, errno.ECONNREFUSED, f"{origin}: {text}", True)
        case wasi.ErrorCode_InternalError if text is not None:
            return Failure(ConnectionResetError, errno.ECONNRESET, f"{origin}: {text}")
        case _:
            return aborted(code.__name__.removeprefix("ErrorCode_"), origin)


def of_stream(description: str, origin: Origin) -> Failure:
    """A body's stream carries no code, only its description."""
    if "body size" in description or "too large" in description:
        return aborted(_TOO_LARGE, origin)
    if "terminated" in description.lower():
        return aborted(_INVOKE_ENDED, origin)
    return Failure(ConnectionResetError, errno.ECONNRESET, f"{origin}: {description}")


def aborted(why: str, origin: Origin) -> Failure:
    return Failure(ConnectionAbortedError, errno.ECONNABORTED, f"{origin}: {why}")


def _tls(origin: Origin) -> str:
    return (
        f"TLS with {origin} failed. The sandbox's host always verifies the certificate against "
        "the system's roots, or those in its own SSL_CERT_FILE, whatever the program asks"
    )
