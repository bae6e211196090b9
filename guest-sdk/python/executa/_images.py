"""Image generation and editing."""

from collections.abc import Sequence
from dataclasses import dataclass

from ._wire import Call, Json, present, record


@dataclass(frozen=True)
class Image:
    url: str
    mime_type: str | None = None
    width: int | None = None
    height: int | None = None


class Images:
    def __init__(self, call: Call) -> None:
        self._call = call

    def generate(
        self,
        prompt: str,
        *,
        n: int | None = None,
        size: str | None = None,
        quality: str | None = None,
        reference_image_urls: Sequence[str] | None = None,
    ) -> list[Image]:
        """Draws `n` images. Needs `llm.image`."""
        options = present(
            n=n, size=size, quality=quality, reference_image_urls=reference_image_urls
        )
        return self._images("image/generate", {"prompt": prompt, **options})

    def edit(
        self,
        image_url: str,
        prompt: str,
        *,
        n: int | None = None,
        size: str | None = None,
        quality: str | None = None,
        mask_url: str | None = None,
    ) -> list[Image]:
        """Changes the image at `image_url`. Needs `llm.image.edit`."""
        options = present(n=n, size=size, quality=quality, mask_url=mask_url)
        return self._images("image/edit", {"prompt": prompt, "image_url": image_url, **options})

    def _images(self, method: str, params: Json) -> list[Image]:
        images = self._call(method, params).get("images") or []
        return [record(Image, image, mime_type=image.get("mimeType")) for image in images]
