"""What `build` needs Python 3.14 for. It runs this interpreter, in the sandbox, with a request."""

import json
import os
from collections.abc import Callable
from typing import Any

from _executa.building import packages, project

#: Names the job. The request and the reply are files in the working folder.
VARIABLE = "EXECUTA_WASM_PYTHON_JOB"
JOBS: dict[str, Callable[[Any], object]] = {
    "compile-project": project.compile_all,
    "compile-packages": packages.compile_all,
    "probe-packages": packages.probe,
    "test-recipe": packages.test,
}


def is_asked() -> bool:
    return VARIABLE in os.environ


def serve() -> None:
    with open("request.json", "rb") as file:
        reply = JOBS[os.environ[VARIABLE]](json.load(file))
    with open("reply.json", "w", encoding="utf-8") as file:
        json.dump(reply, file)
