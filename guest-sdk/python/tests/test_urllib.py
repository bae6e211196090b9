"""What `urllib.request` does in the sandbox once the host has refused a streamed request."""

import errno
import io
from urllib.error import URLError
from urllib.request import Request

import pytest

from executa import AnnaError, Context, _urllib
from executa._context import running

URL = "https://example.com"


def refuse():
    raise URLError(ConnectionRefusedError(errno.ECONNREFUSED, "the sandbox refused a request"))


def open_refused(request, error=None):
    """The params of the reverse call that follows."""
    sent = {}

    def host(method, params):
        if error:
            raise error
        sent.update(params)
        return {"status": 204, "headers": [], "body_b64": ""}

    token = running.set(Context(host))
    try:
        _urllib._open(request, refuse)
    finally:
        running.reset(token)
    return sent


def test_a_header_may_be_text_bytes_or_a_number():
    headers = {"Accept": "*/*", "Authorization": b"Basic YTpi", "Max-forwards": 3}
    sent = open_refused(Request(URL, headers=headers))["headers"]
    assert dict(sent) == {"Accept": "*/*", "Authorization": "Basic YTpi", "Max-forwards": "3"}


@pytest.mark.parametrize("body", [b"hi", io.BytesIO(b"hi"), iter([b"h", b"i"])])
def test_a_small_body_of_any_kind_is_sent_again(body):
    assert open_refused(Request(URL, body))["body_b64"] == "aGk="


def test_a_large_body_keeps_its_length_and_is_not_sent_again():
    size = _urllib.MAX_WHOLE_BODY * 2
    request = Request(URL, io.BytesIO(bytes(size)), {"Content-Length": str(size)})
    with pytest.raises(URLError) as raised:
        open_refused(request)
    assert raised.value.reason.code == -32090
    assert request.get_header("Content-length") == str(size)
    assert sum(map(len, request.data)) == size


def test_the_timeout_goes_to_the_host_and_comes_back_as_pythons():
    request = Request(URL)
    request.timeout = 1.5
    assert open_refused(request)["timeout_ms"] == 1500
    with pytest.raises(TimeoutError):
        open_refused(request, AnnaError(-32091, "too long", {"errorCode": "HTTP_TIMEOUT"}))
