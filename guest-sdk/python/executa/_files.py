"""Anna's file storage and uploads, whose bytes travel by signed URLs."""

import base64
import io
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO, Literal

from ._errors import FILE_TOO_LARGE, UPLOAD_TOO_LARGE, AnnaError
from ._storage import Scope, unless_missing, walk
from ._transfer import Content, Download, measure, pieces, put
from ._wire import Call, Json, present, record

Purpose = Literal["user_artifact", "image_input", "image_reference"]

#: As base64, this still fits the shortest line that any of Anna's hosts reads.
MAX_INLINE_UPLOAD = 1 << 20
#: Anna's own limits.
MAX_FILE = 256 << 20
MAX_UPLOAD = 20 << 20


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
        content: Content,
        content_type: str = "application/octet-stream",
        *,
        scope: Scope = "tool",
        size: int | None = None,
    ) -> File:
        """Creates or replaces a file of up to 256 MiB, from bytes or the rest of a binary stream.

        A stream that cannot seek needs `size`. Anna drops the old file as the upload begins.
        """
        size = measure(content, size)
        if size > MAX_FILE:
            problem = _too_large(path, size, MAX_FILE)
            raise AnnaError(FILE_TOO_LARGE, problem, {"errorCode": "STORAGE_VALUE_TOO_LARGE"})
        params = present(path=path, scope=scope, size_bytes=size, content_type=content_type)
        etag = put(self._call("files/upload_begin", params), content, size, content_type)
        stored = self._call("files/upload_complete", params | present(etag=etag))
        return record(File, params | stored)

    def read(self, path: str, *, scope: Scope = "tool") -> bytes | None:
        """A file's content, or `None` if it is missing."""
        url = self.url(path, scope=scope)
        if url is None:
            return None
        with Download(url) as download:
            return download.readall()

    def open(self, path: str, *, scope: Scope = "tool") -> BinaryIO | None:
        """A file's content as a stream, or `None` if it is missing. Closing ends the download."""
        url = self.url(path, scope=scope)
        return None if url is None else io.BufferedReader(Download(url))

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
        items = walk(self._call, "files/list", prefix, scope)
        # Anna also lists uploads that have not finished, which cannot be read.
        return (record(File, i) for i in items if not (i.get("metadata") or {}).get("__pending"))


def upload(
    call: Call, filename: str, content: Content, mime_type: str, purpose: Purpose, size: int | None
) -> Upload:
    def step(mode: str, **params: object) -> Json:
        return dict(call("host/uploadFile", {"mode": mode, **params}))

    size = measure(content, size)
    if size > MAX_UPLOAD:
        problem = _too_large(filename, size, MAX_UPLOAD)
        raise AnnaError(UPLOAD_TOO_LARGE, problem, {"errorCode": "UPLOAD_TOO_LARGE"})
    file = {"filename": filename, "mime_type": mime_type, "purpose": purpose}
    if size <= MAX_INLINE_UPLOAD:
        whole = b"".join(pieces(content, size))
        reply = step("inline", **file, content_b64=base64.b64encode(whole).decode())
    else:
        ticket = step("negotiate", **file, expected_bytes=size, size_bytes=size)
        put(ticket, content, size, mime_type)
        reply = step("confirm", r2_key=ticket["r2_key"])
    return record(Upload, reply, url=reply.get("download_url") or reply["url"])


def _too_large(name: str, size: int, limit: int) -> str:
    return (
        f"`{name}` has {size} bytes, and Anna takes at most {limit >> 20} MiB; split or compress it"
    )
