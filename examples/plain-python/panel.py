"""Puts one question to the user's model in several roles at once. No SDK, and nothing of WASI.

The main thread reads stdin, a pool serves the invokes, and a loop in a third thread awaits Anna.
"""

import asyncio
import itertools
import json
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

Frame = dict[str, Any]

MAX_INVOKES = 8
MAX_TOKENS = 300
MANIFEST = {
    "name": "panel",
    "display_name": "Panel",
    "version": "1.0.0",
    "description": "Gets several opinions on one question.",
    "host_capabilities": ["llm.sample"],
    "tools": [
        {
            "name": "ask_panel",
            "description": "Asks the question once for each role, and gives each answer.",
            "parameters": [
                {"name": "question", "type": "string", "description": "What to ask."},
                {
                    "name": "roles",
                    "type": "array",
                    "items": {"type": "string"},
                    "description": "Who answers, such as a lawyer or a sceptic.",
                },
            ],
        }
    ],
}

loop = asyncio.new_event_loop()
stdout_lock = threading.Lock()
reverse_ids = itertools.count(1)
awaited: dict[int, Future[Frame]] = {}


def send(frame: Frame) -> None:
    with stdout_lock:
        print(json.dumps({"jsonrpc": "2.0", **frame}), flush=True)


async def opinion(role: str, question: str) -> str:
    reverse_id = next(reverse_ids)
    response = awaited[reverse_id] = Future()
    params = {
        "systemPrompt": f"Answer briefly, as {role}.",
        "messages": [{"role": "user", "content": {"type": "text", "text": question}}],
        "maxTokens": MAX_TOKENS,
    }
    send({"id": reverse_id, "method": "sampling/createMessage", "params": params})
    frame = await asyncio.wrap_future(response)
    if "error" in frame:
        raise RuntimeError(frame["error"]["message"])
    return str(frame["result"]["content"]["text"])


async def ask_panel(question: str, roles: list[str]) -> dict[str, str]:
    answers = await asyncio.gather(*(opinion(role, question) for role in roles))
    return dict(zip(roles, answers, strict=True))


def invoke(request: Frame) -> None:
    try:
        work = ask_panel(**request["params"]["arguments"])
        result = {"success": True, "data": asyncio.run_coroutine_threadsafe(work, loop).result()}
    except Exception as error:
        result = {"success": False, "error": str(error)}
    send({"id": request["id"], "result": result})


def main() -> None:
    threading.Thread(target=loop.run_forever, daemon=True).start()
    with ThreadPoolExecutor(MAX_INVOKES) as pool:
        for frame in map(json.loads, sys.stdin):
            match frame.get("method"):
                case None:
                    awaited.pop(frame["id"]).set_result(frame)
                case "invoke":
                    pool.submit(invoke, frame)
                case "describe":
                    send({"id": frame["id"], "result": MANIFEST})
                case "initialize":
                    result = {"protocolVersion": "2.0", "client_capabilities": {"sampling": {}}}
                    send({"id": frame["id"], "result": result})
                case _ if "id" in frame:
                    error = {"code": -32601, "message": "no such method"}
                    send({"id": frame["id"], "error": error})
        for response in list(awaited.values()):
            response.set_result({"error": {"message": "stdin has closed"}})


if __name__ == "__main__":
    main()
