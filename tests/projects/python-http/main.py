"""An Executa with no SDK and no thread, whose tools make requests through each HTTP library."""

import asyncio
import json
import sys
import traceback

import library_free
import scenarios
from clients import CLIENTS

MANIFEST = {
    "name": "http-survey",
    "version": "1.0.0",
    "description": "Makes requests.",
    "credentials": [{"name": "API_KEY", "description": "A key.", "required": False}],
    "tools": [{"name": "survey", "description": "Runs one scenario.", "parameters": []}],
}


async def with_client(scenario, client, arguments):
    async with CLIENTS[client]() as session:
        return await getattr(scenarios, scenario)(session, **arguments)


def invoke(params):
    arguments = dict(params["arguments"])
    scenario, client = arguments.pop("scenario"), arguments.pop("client", None)
    if key := params.get("context", {}).get("credentials", {}).get("API_KEY"):
        arguments["key"] = key
    try:
        if client:
            return {"success": True, "data": asyncio.run(with_client(scenario, client, arguments))}
        return {"success": True, "data": getattr(library_free, scenario)(**arguments)}
    except Exception:
        return {"success": False, "error": traceback.format_exc()}


for line in sys.stdin:
    request = json.loads(line)
    result = invoke(request["params"]) if request["method"] == "invoke" else MANIFEST
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
