"""Launches a project's executa.json as `anna-app dev` does, and prints the answer to `greet`."""

import asyncio
import json
import sys
from pathlib import Path

from anna_app_runtime_local.executa import ExecutaPool, ExecutaSpec


async def greet(project):
    listing = json.loads((project / "executa.json").read_text())
    pool = ExecutaPool()
    pool.register(ExecutaSpec(listing["tool_id"], str(project), listing["command"]))
    try:
        return await pool.invoke(
            tool_id=listing["tool_id"], tool_name="greet", tool_args={"name": "Ada"}
        )
    finally:
        await pool.shutdown()


print(json.dumps(asyncio.run(greet(Path(sys.argv[1])))))
