"""Anna's own hosts against the real binary. tests/e2e/plain_examples.rs prepares the modules and runs this."""

import asyncio
import os
from pathlib import Path

import pytest
from anna_app_runtime_local.executa import ExecutaPool, ExecutaSpec
from anna_executa_test import JsonRpcError, executa, wire_format

HOST = os.environ["EXECUTA_WASM"]
CALLERS = 30
PATIENCE_S = 180


def test_the_test_client_describes_and_invokes():
    with executa.spawn(".", command=[HOST, "run", "plain-rust.wasm"]) as client:
        assert client.call("initialize", {"protocolVersion": "2.0"})["protocolVersion"] == "2.0"
        parameters = client.describe(timeout=PATIENCE_S)["tools"][0]["parameters"]
        assert {each["type"] for each in parameters} == {"string", "integer", "number", "boolean", "array", "object"}
        assert client.health()["status"] == "ready"
        result = client.invoke("split_bill", {"currency": "EUR", "cents": 301, "people": ["A", "B"], "round_up": True})
        wire_format.validate_invoke_result(result)
        assert [each["pays"] for each in result["data"]["payments"]] == ["2.00 EUR", "2.00 EUR"]
        with pytest.raises(JsonRpcError) as refusal:
            client.invoke("split_bill", {})
        assert refusal.value.code == -32602
    assert client.proc.returncode == 0


def run_callers(module, settings, tool, arguments_for, overlap):
    """Gives each caller's data. No reverse call is answered until `overlap` of them are out."""
    config = Path(f"{module}.toml")
    config.write_text(f"[modules.tool]\npath = '{module}.wasm'\n{settings}")

    async def main():
        together = asyncio.Barrier(overlap)

        async def on_reverse_call(method, params, context):
            assert method == "sampling/createMessage"
            await together.wait()
            return {"content": {"type": "text", "text": f"for caller {context['caller']}"}}

        spec = ExecutaSpec("tool", ".", [HOST, "run", str(config)])
        pool = ExecutaPool({"tool": spec}, server_request_handler=on_reverse_call)
        calls = (
            pool.invoke(
                tool_id="tool",
                tool_name=tool,
                tool_args=arguments_for(caller),
                timeout_ms=PATIENCE_S * 1000,
                invoke_context={"caller": caller},
            )
            for caller in range(CALLERS)
        )
        try:
            return [envelope["data"]["data"] for envelope in await asyncio.gather(*calls)]
        finally:
            await pool.shutdown()

    return asyncio.run(main())


@pytest.mark.parametrize("module", ["preview1", "preview2"])
@pytest.mark.parametrize(("mode", "overlap"), [("serial", 1), ("pool", CALLERS), ("fresh", CALLERS)])
def test_each_reverse_call_reaches_its_own_invoke(module, mode, overlap):
    def steps(caller):
        return {"steps": [["value", caller], ["call", "sampling/createMessage", {}]]}

    results = run_callers(module, f"mode = '{mode}'\ninstances = {CALLERS}", "do", steps, overlap)
    seen = [(data["out"][0], data["out"][1]["result"]["content"]["text"]) for data in results]
    assert seen == [(caller, f"for caller {caller}") for caller in range(CALLERS)]


def test_goroutines_of_one_instance_each_reach_their_own_invoke():
    def text(caller):
        return {"text": str(caller), "languages": ["French"]}

    results = run_callers("plain-go", "mode = 'shared'", "translate", text, CALLERS)
    assert [data["translations"][0]["text"] for data in results] == [f"for caller {n}" for n in range(CALLERS)]
