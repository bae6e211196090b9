"""A program run natively, on input that the conformance suite's host would never pass on."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from executa import Context

PROGRAM = '''
import dataclasses, datetime, decimal, enum, pathlib, sys, uuid
from urllib.error import URLError
from executa import AnnaError, Context, Executa

app = Executa("test", version="1.0.0", description="Tests.", capabilities=["llm.sample", "aps.kv"])
Colour = enum.Enum("Colour", {"RED": "red"})

@dataclasses.dataclass
class Day:
    on: datetime.date

@app.tool
def run(ctx: Context, code: str, seen: list[int] = [], colour: Colour = Colour.RED):
    """Evaluates.

    :param code: What.
    :param seen: A list.
    :param colour: A choice.
    """
    return eval(code)

app.run()
'''


def serve(*lines, program=PROGRAM):
    text = "\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines)
    done = subprocess.run(
        [sys.executable, "-c", program],
        input=text.encode(),
        stdout=subprocess.PIPE,
        cwd=Path(__file__).parents[1],
        check=True,
    )
    return [json.loads(line) for line in done.stdout.splitlines()]


def invoke(code):
    return {"id": 1, "method": "invoke", "params": {"tool": "run", "arguments": {"code": code}}}


def test_bad_lines_cost_only_themselves():
    unknown, notification, stray = {"id": 1, "method": "x"}, {"method": "x"}, {"id": 9, "result": 1}
    health, endless = {"id": "h", "method": "health"}, '{"id": 1e999, "method": "health"}'
    *errors, last = serve("{", "", "[]", endless, unknown, notification, stray, health)
    assert [each["error"]["code"] for each in errors] == [-32700, -32600, -32600, -32601]
    assert last == {"jsonrpc": "2.0", "id": "h", "result": {"status": "ready"}}


def test_the_handshake_names_the_declared_capabilities():
    [reply] = serve({"id": 0, "method": "initialize", "params": {"protocolVersion": "2.0"}})
    expected = {"sampling": {}, "storage": {"kv": True}}
    assert reply["result"]["capabilities"] == reply["result"]["client_capabilities"] == expected


@pytest.mark.parametrize(
    ("code", "data"),
    [
        ("print('noise')", {}),
        ("Day(datetime.date(2024, 2, 29))", {"on": "2024-02-29"}),
        ("[colour is Colour.RED, colour]", {"value": [True, "red"]}),
        ("seen.append(1) or seen", {"value": [1]}),
        ("{'sum': decimal.Decimal('0.10') * 3}", {"sum": "0.30"}),
        ("uuid.UUID(int=1)", {"value": "00000000-0000-0000-0000-000000000001"}),
        ("[pathlib.Path('a/b'), pathlib.PureWindowsPath('c:/d')]", {"value": ["a/b", "c:\\d"]}),
        ("2**64 + 1", {"value": 2**64 + 1}),
    ],
)
def test_results_are_the_same_each_time(code, data):
    assert [each["result"]["data"] for each in serve(invoke(code), invoke(code))] == [data, data]


@pytest.mark.parametrize("code", ["{1}", "float('nan')", "sys.exit(2)", "ctx.sample('', top=1)"])
def test_a_fault_fails_one_call(code):
    failed, served = serve(invoke(code), invoke("1"))
    assert (failed["error"]["code"], served["result"]["success"]) == (-32603, True)


def test_an_uncaught_url_error_is_expected_only_if_it_is_the_hosts():
    refused, other = serve(
        invoke("exec('raise URLError(AnnaError(-32090, \"no\"))')"),
        invoke("exec('raise URLError(\"no\")')"),
    )
    assert (refused["result"]["details"], other["error"]["code"]) == ({"code": -32090}, -32603)


def test_the_end_of_input_fails_a_reverse_call_and_queued_calls_still_run():
    asked, failed, served = serve(invoke("ctx.call('a/b')"), invoke("1"))
    assert asked["method"] == "a/b"
    assert (failed["result"]["details"], served["result"]["success"]) == ({"code": -32603}, True)


def test_a_unit_test_can_play_anna():
    ctx = Context(lambda method, params: {"content": {"text": method}})
    assert ctx.sample("Hi").text == "sampling/createMessage"
