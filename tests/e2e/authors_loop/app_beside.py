"""Launches the project here as `anna-app dev` does, and echoes each line once `greet` gives it."""

import asyncio
import json
import sys
from pathlib import Path

from anna_app_runtime_local.executa import ExecutaPool, ExecutaSpec

PATIENCE_SECONDS = 180


async def main():
    listing = json.loads(Path("executa.json").read_text())
    pool = ExecutaPool()
    pool.register(ExecutaSpec(listing["tool_id"], ".", listing["command"]))

    async def greeting():
        answer = await pool.invoke(
            tool_id=listing["tool_id"], tool_name="greet", tool_args={"name": "Ada"}
        )
        return answer["data"]["data"]["message"]

    try:
        for awaited in sys.stdin:
            async with asyncio.timeout(PATIENCE_SECONDS):
                while await greeting() != awaited.strip():
                    pass
            print(awaited, end="", flush=True)
    finally:
        await pool.shutdown()


asyncio.run(main())
