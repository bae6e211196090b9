"""An Executa with no SDK that reads stdin and writes stdout as asyncio streams."""

import asyncio
import inspect
import json
import os
import sys
import traceback

import descriptors
import loops

MANIFEST = {
    "name": "asyncio-survey",
    "version": "1.0.0",
    "description": "Uses asyncio, sockets and pipes.",
    "tools": [{"name": "survey", "description": "Runs one scenario.", "parameters": []}],
}


async def invoke(scenario, **arguments):
    try:
        result = (vars(loops) | vars(descriptors))[scenario](**arguments)
        return {"success": True, "data": await result if inspect.isawaitable(result) else result}
    except Exception:
        return {"success": False, "error": traceback.format_exc()}


async def answer(request, writer):
    is_invoke = request["method"] == "invoke"
    result = await invoke(**request["params"]["arguments"]) if is_invoke else MANIFEST
    writer.write(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}).encode())
    writer.write(b"\n")
    await writer.drain()


async def serve(frames):
    loop = asyncio.get_running_loop()
    reader = asyncio.StreamReader(limit=1 << 24)
    await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), sys.stdin)
    transport, protocol = await loop.connect_write_pipe(asyncio.streams.FlowControlMixin, frames)
    writer = asyncio.StreamWriter(transport, protocol, None, loop)
    async with asyncio.TaskGroup() as calls:
        async for line in reader:
            calls.create_task(answer(json.loads(line), writer))


# Whatever else is printed goes to stderr, and cannot spoil a frame.
frames = os.fdopen(os.dup(1), "wb")
os.dup2(2, 1)
asyncio.run(serve(frames))
