"""Anna's file storage and uploads, whose bytes travel by signed URLs."""

import base64
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from ._errors import AnnaError, ToolError
from ._storage import Scope, unless_missing, walk
from ._wire import Call, Json, present, record

Purpose = Literal["user_artifact", "image_input", "image_reference"]

#: As base64, this still fits the shortest line that any of Anna's hosts reads.
MAX_INLINE_UPLOAD = 1 << 20
TRANSFER_TIMEOUT_SECONDS = 300


@dataclass(frozen=True)
class File:
    """A stored file."""

    path: str
    size_bytes: int | None = None
    etag: str | None = None
    updated_at: str | None = None


@dataclass(frozen=True)
class Upload:
    """A file that the user can download from `url`."""

    url: str
    r2_key: str | None = None
    expires_at: str | None = None


class Files:
    """Lasting files, by path. Needs `aps.files`."""

    def __init__(self, call: Call) -> None:
        self._call = call

    def write(
        self,
        path: str,
        content: bytes,
        content_type: str = "application/octet-stream",
        *,
        scope: Scope = "tool",
    ) -> File:
        """Creates or replaces a file."""
        params = present(path=path, scope=scope, size_bytes=len(content), content_type=content_type)
        etag = _put(self._call("files/upload_begin", params), content, content_type)
        stored = self._call("files/upload_complete", params | present(etag=etag))
        return record(File, params | stored)

    def read(self, path: str, *, scope: Scope = "tool") -> bytes | None:
        """A file's content, or `None` if it is missing."""
        url = self.url(path, scope=scope)
        return None if url is None else _transfer("GET", url, {}, None)[0]

    def url(
        self, path: str, *, ttl_seconds: int | None = None, scope: Scope = "tool"
    ) -> str | None:
        """A link to download a file, or `None` if it is missing."""
        params = present(path=path, scope=scope, ttl_seconds=ttl_seconds, expires_in=ttl_seconds)
        reply = unless_missing(self._call, "files/download_url", params)
        return None if reply is None else str(reply.get("get_url") or reply["url"])

    def delete(self, path: str, *, scope: Scope = "tool") -> None:
        """Deletes a file if it exists."""
        unless_missing(self._call, "files/delete", {"path": path, "scope": scope})

    def list(self, prefix: str = "", *, scope: Scope = "tool") -> Iterator[File]:
        """Every file whose path starts with `prefix`. Pages are fetched as they are needed."""
        return (record(File, item) for item in walk(self._call, "files/list", prefix, scope))


def upload(call: Call, filename: str, content: bytes, mime_type: str, purpose: Purpose) -> Upload:
    def step(mode: str, **params: object) -> Json:
        return dict(call("host/uploadFile", {"mode": mode, **params}))

    file = {"filename": filename, "mime_type": mime_type, "purpose": purpose}
    if len(content) <= MAX_INLINE_UPLOAD:
        reply = step("inline", **file, content_b64=base64.b64encode(content).decode())
    else:
        ticket = step("negotiate", **file, expected_bytes=len(content), size_bytes=len(content))
        _put(ticket, content, mime_type)
        reply = step("confirm", r2_key=ticket["r2_key"])
    return record(Upload, reply, url=reply.get("download_url") or reply["url"])


def _put(ticket: Json, content: bytes, content_type: str) -> str | None:
    # Anna's own headers win, since the URL's signature covers them.
    headers = {"Content-Type": content_type, **(ticket.get("headers") or {})}
    return _transfer("PUT", ticket.get("put_url") or ticket["presigned_url"], headers, content)[1]


def _transfer(method: str, url: str, headers: Json, body: bytes | None) -> tuple[bytes, str | None]:
    """The response's body and etag. Errors leave out the URL, which is a secret."""
    # Imported late, as it would double the time that a native tool takes to start.
    from urllib.error import HTTPError, URLError
    from urllib.request import Request, urlopen

    request = Request(url, body, headers, method=method)
    try:
        with urlopen(request, timeout=TRANSFER_TIMEOUT_SECONDS) as response:
            return response.read(), response.headers.get("ETag")
    except HTTPError as error:
        raise ToolError(f"the file store answered a {method} with status {error.code}") from None
    except URLError as error:
        if isinstance(error.reason, AnnaError):
            raise error.reason from None
        raise ToolError(f"cannot reach the file store: {error.reason}") from error
