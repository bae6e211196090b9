"""Assembles `_ssl`, so that the stock `ssl` imports. It has no cryptography: the host does TLS."""

import os
import sys
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec

from . import tls_context, tls_errors
from .tls_streams import MemoryBIO

#: urllib3 goes on only if this begins with "OpenSSL" and the number is at least 1.1.1.
VERSION = {
    "OPENSSL_VERSION": "OpenSSL 3.0.0 interface only; the executa-wasm host does TLS",
    "OPENSSL_VERSION_INFO": (3, 0, 0, 0, 0),
    "OPENSSL_VERSION_NUMBER": 0x3000_0000,
    "_OPENSSL_API_VERSION": (3, 0, 0, 0, 0),
}
PRESENT = ("SNI", "ECDH", "ALPN", "TLSv1_2", "TLSv1_3")
ABSENT = ("NPN", "SSLv2", "SSLv3", "TLSv1", "TLSv1_1", "PSK", "PHA")
CONSTANTS = {
    "CERT_NONE": tls_context.CERT_NONE,
    "CERT_OPTIONAL": tls_context.CERT_OPTIONAL,
    "CERT_REQUIRED": tls_context.CERT_REQUIRED,
    "PROTOCOL_SSLv23": 2,
    "PROTOCOL_TLS": 2,
    "PROTOCOL_TLSv1": 3,
    "PROTOCOL_TLSv1_1": 4,
    "PROTOCOL_TLSv1_2": 5,
    "PROTOCOL_TLS_CLIENT": tls_context.PROTOCOL_TLS_CLIENT,
    "PROTOCOL_TLS_SERVER": 17,
    "PROTO_MINIMUM_SUPPORTED": -2,
    "PROTO_MAXIMUM_SUPPORTED": tls_context.PROTO_MAXIMUM_SUPPORTED,
    "PROTO_SSLv3": 0x300,
    "PROTO_TLSv1": 0x301,
    "PROTO_TLSv1_1": 0x302,
    "PROTO_TLSv1_2": tls_context.PROTO_TLSv1_2,
    "PROTO_TLSv1_3": 0x304,
    "OP_ALL": 0x8000_0050,
    "OP_CIPHER_SERVER_PREFERENCE": 1 << 22,
    "OP_ENABLE_MIDDLEBOX_COMPAT": 1 << 20,
    "OP_IGNORE_UNEXPECTED_EOF": 1 << 7,
    "OP_LEGACY_SERVER_CONNECT": 1 << 2,
    "OP_NO_COMPRESSION": 1 << 17,
    "OP_NO_RENEGOTIATION": 1 << 30,
    "OP_NO_SSLv2": 0,
    "OP_NO_SSLv3": 1 << 25,
    "OP_NO_TICKET": 1 << 14,
    "OP_NO_TLSv1": 1 << 26,
    "OP_NO_TLSv1_1": 1 << 28,
    "OP_NO_TLSv1_2": 1 << 27,
    "OP_NO_TLSv1_3": 1 << 29,
    "OP_SINGLE_DH_USE": 0,
    "OP_SINGLE_ECDH_USE": 0,
    "VERIFY_DEFAULT": 0,
    "VERIFY_CRL_CHECK_LEAF": 4,
    "VERIFY_CRL_CHECK_CHAIN": 12,
    "VERIFY_X509_STRICT": 1 << 5,
    "VERIFY_ALLOW_PROXY_CERTS": 1 << 6,
    "VERIFY_X509_TRUSTED_FIRST": 1 << 15,
    "VERIFY_X509_PARTIAL_CHAIN": 1 << 19,
    "ALERT_DESCRIPTION_HANDSHAKE_FAILURE": 40,
    "ALERT_DESCRIPTION_INTERNAL_ERROR": 80,
    "HOSTFLAG_NEVER_CHECK_SUBJECT": 1 << 5,
    "ENCODING_PEM": 1,
    "ENCODING_DER": 2,
}
#: The two members of `ssl.Purpose`.
OBJECTS = (
    (129, "serverAuth", "TLS Web Server Authentication", "1.3.6.1.5.5.7.3.1"),
    (130, "clientAuth", "TLS Web Client Authentication", "1.3.6.1.5.5.7.3.2"),
)


class SSLSession:
    """There is never one."""


def _find_object(key: str | int, name: bool = False) -> tuple[int, str, str, str]:
    for entry in OBJECTS:
        if key in entry:
            return entry
    raise ValueError(f"unknown object {key!r}")


def install() -> None:
    module = sys.modules["_ssl"] = module_from_spec(ModuleSpec("_ssl", None, origin="built-in"))
    vars(module).update(
        **VERSION,
        **CONSTANTS,
        **{f"HAS_{feature}": feature in PRESENT for feature in PRESENT + ABSENT},
        **{name: value for name, value in vars(tls_errors).items() if name.startswith("SSL")},
        _DEFAULT_CIPHERS="",
        _SSLContext=tls_context.Context,
        MemoryBIO=MemoryBIO,
        SSLSession=SSLSession,
        txt2obj=_find_object,
        nid2obj=_find_object,
        RAND_bytes=os.urandom,
        RAND_status=lambda: True,
        RAND_add=lambda data, entropy: None,
        get_default_verify_paths=lambda: ("SSL_CERT_FILE", "", "SSL_CERT_DIR", ""),
    )
