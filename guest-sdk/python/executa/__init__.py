"""Write an Anna Executa as plain functions. Start with `Executa`."""

from importlib import import_module
from typing import TYPE_CHECKING

from ._app import Capability, Credential, Executa
from ._context import Context
from ._errors import AnnaError, ArgumentError, ToolError
from ._sampling import Completion, Message, Usage

#: Each is imported at its first use, since defining their dataclasses would be most of a start.
_CLIENTS = {
    "_agent": ("Agent", "AgentRun", "History", "Session", "SessionInfo"),
    "_files": ("File", "Files", "Upload"),
    "_images": ("Image", "Images"),
    "_storage": ("Entry", "Item", "Quota", "Scope", "Storage"),
    "_web": ("FetchedImage", "ImageResult", "Page", "SearchResult", "Web"),
}

if TYPE_CHECKING:
    from ._agent import Agent, AgentRun, History, Session, SessionInfo
    from ._files import File, Files, Upload
    from ._images import Image, Images
    from ._storage import Entry, Item, Quota, Scope, Storage
    from ._web import FetchedImage, ImageResult, Page, SearchResult, Web
else:

    def __getattr__(name: str) -> object:
        for module, names in _CLIENTS.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__all__ = [
    "Agent",
    "AgentRun",
    "AnnaError",
    "ArgumentError",
    "Capability",
    "Completion",
    "Context",
    "Credential",
    "Entry",
    "Executa",
    "FetchedImage",
    "File",
    "Files",
    "History",
    "Image",
    "ImageResult",
    "Images",
    "Item",
    "Message",
    "Page",
    "Quota",
    "Scope",
    "SearchResult",
    "Session",
    "SessionInfo",
    "Storage",
    "ToolError",
    "Upload",
    "Usage",
    "Web",
]
