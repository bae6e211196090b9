"""What `urllib.request` asks of the host in the sandbox."""

import urllib.request

from executa import Context, _urllib
from executa._context import running


def test_a_header_may_be_text_bytes_or_a_number():
    sent = []

    def host(method, params):
        sent.extend(params["headers"])
        return {"status": 204, "headers": [], "body_b64": ""}

    headers = {"Accept": "*/*", "Authorization": b"Basic YTpi", "Max-forwards": 3}
    token = running.set(Context(host))
    try:
        _urllib._open(None, urllib.request.Request("https://example.com", headers=headers))
    finally:
        running.reset(token)
    assert dict(sent) == {"Accept": "*/*", "Authorization": "Basic YTpi", "Max-forwards": "3"}
