"""The exceptions of `ssl`."""

SSL_ERROR_SSL = 1
SSL_ERROR_WANT_READ = 2
SSL_ERROR_WANT_WRITE = 3
SSL_ERROR_WANT_X509_LOOKUP = 4
SSL_ERROR_SYSCALL = 5
SSL_ERROR_ZERO_RETURN = 6
SSL_ERROR_WANT_CONNECT = 7
SSL_ERROR_EOF = 8
SSL_ERROR_INVALID_ERROR_CODE = 10


class SSLError(OSError):
    library: str | None = None
    reason: str | None = None

    def __str__(self) -> str:
        return self.strerror or super().__str__()


class SSLCertVerificationError(SSLError, ValueError):
    library = "SSL"
    reason = "CERTIFICATE_VERIFY_FAILED"
    #: OpenSSL's "unspecified", as the host does not say what was wrong.
    verify_code = 1
    verify_message = "unspecified certificate verification error"


class SSLZeroReturnError(SSLError):
    pass


class SSLWantReadError(SSLError):
    pass


class SSLWantWriteError(SSLError):
    pass


class SSLSyscallError(SSLError):
    pass


class SSLEOFError(SSLError):
    pass


for _kind in (SSLError, *SSLError.__subclasses__()):
    _kind.__module__ = "ssl"
