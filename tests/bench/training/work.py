"""What tools do, with libraries that they use. Unlike a test, each passes once through much code, with few loops."""

import asyncio
import dataclasses
import datetime
import hashlib
import io
import json
import logging
import urllib.request
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import bs4
import httpx
import jinja2
import markdown
import requests
import yaml

NOTE = "# Harbour\n\nThe *ice* came on [Monday](https://example.com/ice).\n\n- `north` quay\n- south **quay**\n"
PAGE = jinja2.Template("{% for name, value in fields|dictsort %}<p id={{ name }}>{{ value|e }}</p>{% endfor %}")
SESSION, CLIENT = requests.Session(), httpx.Client()
LOG = logging.getLogger("training")
LOG.setLevel(logging.INFO)
LOG.addHandler(logging.StreamHandler(io.StringIO()))


@dataclasses.dataclass
class Note:
    text: str = NOTE
    tags: list[str] = dataclasses.field(default_factory=lambda: ["harbour", "冬"])
    id: str = dataclasses.field(default_factory=lambda: uuid.uuid4().hex)
    written: str = dataclasses.field(default_factory=lambda: datetime.datetime.now(datetime.UTC).isoformat())


def frame() -> str:
    note = Note(**json.loads(json.dumps(dataclasses.asdict(Note()))))
    LOG.info("note %s has %d tags", note.id, len(note.tags))
    return json.dumps({"jsonrpc": "2.0", "id": 7, "result": hashlib.sha256(note.text.encode()).hexdigest()})


def with_requests(origin: str) -> None:
    SESSION.get(f"{origin}/notes", params={"tag": "ice floe"}, timeout=60).json()
    SESSION.post(f"{origin}/notes", json=vars(Note()), headers={"Authorization": "Bearer 1"}).raise_for_status()


def with_httpx(origin: str) -> None:
    CLIENT.get(f"{origin}/notes", params={"tag": "ice floe"}).json()
    CLIENT.post(f"{origin}/notes", json=vars(Note()), headers={"Authorization": "Bearer 1"}).raise_for_status()


def with_urllib(origin: str) -> None:
    with urllib.request.urlopen(f"{origin}/notes") as response:
        json.load(response)


def with_tasks(_: str) -> None:
    async def serve() -> None:
        frames = asyncio.Queue[str](1)
        async with asyncio.timeout(60), asyncio.TaskGroup() as tasks:
            for _ in range(5):
                tasks.create_task(frames.put(frame()))
                await frames.get()

    asyncio.run(serve())


def with_threads(_: str) -> None:
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda _: frame(), range(5)))


def with_files(_: str) -> None:
    path = Path("notes") / f"{uuid.uuid4()}.yaml"
    path.parent.mkdir(exist_ok=True)
    path.write_text(yaml.safe_dump(vars(Note())))
    yaml.safe_load(path.read_text())
    path.unlink()


def with_markup(_: str) -> None:
    page = markdown.markdown(NOTE) + PAGE.render(fields=vars(Note()))
    bs4.BeautifulSoup(page, "html.parser").get_text()


#: Each takes the origin of a server.
WORK: dict[str, Callable[[str], None]] = {
    "requests": with_requests,
    "httpx": with_httpx,
    "urllib": with_urllib,
    "tasks": with_tasks,
    "threads": with_threads,
    "files": with_files,
    "markup": with_markup,
}
