"""The standard modules that the snapshot holds ready, which is what makes a start quick.

A module belongs here if many tools import it and its import reads nothing of its moment or
surroundings, or `_executa.stdlib.start` renews what it read.
"""

from importlib import import_module

MODULES = """
    __future__ argparse asyncio base64 collections.abc concurrent.futures.thread contextlib
    copy csv dataclasses datetime decimal encodings.ascii encodings.idna encodings.latin_1
    encodings.utf_8_sig enum functools hashlib hmac http.client importlib.resources inspect json
    logging pathlib pkgutil queue random re runpy secrets shutil sqlite3 string tempfile
    textwrap threading traceback typing urllib.error urllib.parse urllib.request uuid
"""


def load() -> None:
    for name in MODULES.split():
        import_module(name)
