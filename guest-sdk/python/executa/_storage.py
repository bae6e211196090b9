"""Anna's key-value storage, and what its file storage shares with it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from ._errors import AnnaError
from ._wire import Call, Json, present, record

#: Whose data: this Executa's, this App's or the user's. Always sent, as Anna's default varies.
Scope = Literal["tool", "app", "user"]

_NOT_FOUND = -32022
#: The local runtime of `anna-app dev` has only this name for it.
_LOCAL_NOT_FOUND = "not_found"


@dataclass(frozen=True)
class Entry:
    """A stored value. Pass `etag` as `if_match` to change it only if no one else has."""

    value: Any = None
    etag: str | None = None


@dataclass(frozen=True)
class Item:
    """A key in a listing."""

    key: str
    size_bytes: int | None = None
    updated_at: str | None = None


@dataclass(frozen=True)
class Quota:
    """The user's use of Anna's storage, over all scopes and files."""

    used_bytes: int = 0
    #: -1 on a plan with no limit.
    quota_bytes: int = 0
    entries_count: int = 0
    #: From 0 to 1.
    percent: float = 0
    plan_name: str = ""
    plan_label: str = ""


class Storage:
    """JSON values of up to about 64 KB, by key. Needs `aps.kv`."""

    def __init__(self, call: Call) -> None:
        self._call = call

    def get(self, key: str, *, scope: Scope = "tool") -> Entry | None:
        """The entry, or `None` if the key is missing."""
        reply = unless_missing(self._call, "storage/get", {"key": key, "scope": scope})
        if reply is None or not reply.get("exists", reply.get("value") is not None):
            return None
        return record(Entry, reply)

    def set(
        self,
        key: str,
        value: Any,
        *,
        if_match: str | None = None,
        ttl_seconds: int | None = None,
        scope: Scope = "tool",
    ) -> str | None:
        """Stores `value` and returns its etag. A stale `if_match` raises `AnnaError` -32023."""
        params = present(key=key, scope=scope, if_match=if_match, ttl_seconds=ttl_seconds)
        etag: str | None = self._call("storage/set", {**params, "value": value}).get("etag")
        return etag

    def delete(self, key: str, *, if_match: str | None = None, scope: Scope = "tool") -> None:
        """Deletes the key if it exists."""
        params = present(key=key, scope=scope, if_match=if_match)
        unless_missing(self._call, "storage/delete", params)

    def quota(self) -> Quota:
        """How full the user's storage is. `aps.files` also allows it."""
        return record(Quota, self._call("storage/quota_status", {}))

    def list(self, prefix: str = "", *, scope: Scope = "tool") -> Iterator[Item]:
        """Every key that starts with `prefix`. Pages are fetched as they are needed."""
        return (record(Item, item) for item in walk(self._call, "storage/list", prefix, scope))


def unless_missing(call: Call, method: str, params: Json) -> Any:
    try:
        return call(method, params)
    except AnnaError as error:
        if error.code == _NOT_FOUND or error.name == _LOCAL_NOT_FOUND:
            return None
        raise


def walk(call: Call, method: str, prefix: str, scope: Scope) -> Iterator[Json]:
    cursor = None
    while True:
        page = call(method, present(prefix=prefix or None, scope=scope, cursor=cursor))
        yield from page.get("items") or []
        if not (cursor := page.get("next_cursor")):
            return
