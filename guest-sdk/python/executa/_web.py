"""The web, searched and read by Anna."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ._wire import Call, present, record


@dataclass(frozen=True)
class SearchResult:
    url: str
    title: str = ""
    snippet: str = ""
    site: str | None = None
    published_at: str | None = None
    score: float | None = None


@dataclass(frozen=True)
class Page:
    """A fetched page. Each fails on its own, with `ok` false and an `error`."""

    url: str
    ok: bool = False
    content: str = ""
    title: str = ""
    final_url: str | None = None
    truncated: bool = False
    error: str | None = None


@dataclass(frozen=True)
class ImageResult:
    image_url: str
    source_url: str | None = None
    thumbnail_url: str | None = None
    title: str = ""
    width: int | None = None
    height: int | None = None
    license_hint: str | None = None


@dataclass(frozen=True)
class FetchedImage:
    """An image that Anna stored at `path`, and that can be downloaded from `url`."""

    path: str
    url: str
    mime_type: str | None = None
    size_bytes: int | None = None


class Web:
    def __init__(self, call: Call) -> None:
        self._call = call

    def search(
        self,
        query: str,
        *,
        max_results: int | None = None,
        topic: Literal["general", "news"] | None = None,
        time_range: Literal["day", "week", "month", "year"] | None = None,
        include_domains: Sequence[str] | None = None,
        exclude_domains: Sequence[str] | None = None,
    ) -> list[SearchResult]:
        """Needs `web.search`."""
        params = present(query=query, max_results=max_results, topic=topic, time_range=time_range)
        params |= present(include_domains=include_domains, exclude_domains=exclude_domains)
        results = self._call("web/search", params).get("results") or []
        return [record(SearchResult, result) for result in results]

    def fetch(
        self,
        *urls: str,
        format: Literal["markdown", "text"] | None = None,
        max_chars: int | None = None,
    ) -> list[Page]:
        """Reads up to 10 pages. Needs `web.fetch`."""
        reply = self._call(
            "web/fetch", present(urls=list(urls), format=format, max_chars=max_chars)
        )
        return [record(Page, page) for page in reply.get("pages") or []]

    def search_images(
        self,
        query: str,
        *,
        max_results: int | None = None,
        aspect: Literal["any", "wide", "tall", "square"] | None = None,
    ) -> list[ImageResult]:
        """Needs `web.image_search`."""
        params = present(query=query, max_results=max_results, aspect=aspect)
        results = self._call("web/image_search", params).get("results") or []
        return [record(ImageResult, result) for result in results]

    def fetch_image(self, url: str, *, max_bytes: int | None = None) -> FetchedImage:
        """Has Anna store the image at `url`. Needs `web.image_fetch`."""
        reply = self._call("web/image_fetch", present(url=url, max_bytes=max_bytes))
        return record(FetchedImage, reply, url=reply["get_url"], size_bytes=reply.get("bytes_size"))
