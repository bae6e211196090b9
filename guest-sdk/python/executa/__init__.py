"""Write an Anna Executa as plain functions. Start with `Executa`."""

from ._agent import Agent, AgentRun, History, Session, SessionInfo
from ._app import Capability, Credential, Executa
from ._context import Context
from ._errors import AnnaError, ArgumentError, ToolError
from ._files import File, Files, Upload
from ._images import Image, Images
from ._sampling import Completion, Message, Usage
from ._storage import Entry, Item, Scope, Storage
from ._web import FetchedImage, ImageResult, Page, SearchResult, Web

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
