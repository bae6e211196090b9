"""`async def` tools, in a program run natively."""

import re
from pathlib import Path

import pytest
from test_serving import invoke, serve

import executa

PROGRAM = '''
import asyncio, functools, sys
from executa import ArgumentError, Context, Executa, ToolError
from executa._context import running

app = Executa("test", version="1.0.0", description="Tests.")
seen = []

async def fail(error):
    raise error

async def in_group(*works):
    async with asyncio.TaskGroup() as group:
        for work in works:
            group.create_task(work)

async def linger():
    try:
        await asyncio.Event().wait()
    finally:
        seen.append("cancelled")

async def leave_behind():
    seen.append(asyncio.create_task(linger()).get_name()[:4])
    await asyncio.sleep(0)

async def loops():
    seen.append(asyncio.get_running_loop())
    return [len(seen), len(set(seen))]

async def ask(ctx):
    return [running.get() is ctx, ctx.call("a/b")]

async def run(ctx: Context, code: str):
    """Evaluates and awaits.

    :param code: What.
    """
    return await eval(code)

app.tool(run)
app.tool(name="wrapped")(functools.wraps(run)(lambda **arguments: run(**arguments)))
app.run()
'''


def answers(*codes):
    return serve(*map(invoke, codes), program=PROGRAM)


def data(*codes):
    return [each["result"]["data"] for each in answers(*codes)]


def test_calls_share_one_loop():
    assert data("loops()", "loops()") == [{"value": [1, 1]}, {"value": [2, 1]}]


def test_each_call_has_its_own_context_and_reaches_anna():
    call, reply = invoke("ask(ctx)"), lambda n: {"id": f"call-{n}", "result": n}
    _, first, _, second = serve(call, reply(1), call, reply(2), program=PROGRAM)
    assert [each["result"]["data"]["value"] for each in (first, second)] == [[True, 1], [True, 2]]


def test_a_plain_wrapper_may_hide_the_coroutine():
    call = invoke("asyncio.sleep(0, 'done')")
    call["params"]["tool"] = "wrapped"
    assert serve(call, program=PROGRAM)[0]["result"]["data"] == {"value": "done"}


def test_tasks_end_with_their_call():
    _, after = data("leave_behind()", "asyncio.sleep(0, seen[:])")
    assert after == {"value": ["Task", "cancelled"]}


@pytest.mark.parametrize("shape", ["{}", "in_group({})", "in_group(in_group({}), linger())"])
def test_deliberate_errors_keep_their_meaning(shape):
    errors = "fail(ToolError('no'))", "fail(ArgumentError('code', 'is odd'))"
    failed, refused = answers(*map(shape.format, errors))
    assert failed["result"] == {"success": False, "error": "no"}
    assert refused["error"]["code"] == -32602


@pytest.mark.parametrize(
    "code",
    [
        "fail(KeyError())",
        "fail(asyncio.CancelledError())",
        "fail(SystemExit(2))",
        "in_group(fail(SystemExit(2)), linger())",
        "in_group(fail(ToolError('no')), fail(KeyError()))",
    ],
)
def test_a_fault_fails_one_call(code):
    failed, served = answers(code, "asyncio.sleep(0)")
    assert (failed["error"]["code"], served["result"]["success"]) == (-32603, True)


def test_plain_tools_do_not_import_asyncio():
    [answer] = serve(invoke("'asyncio' in sys.modules"))
    assert answer["result"]["data"] == {"value": False}


def test_the_sdk_has_no_name_for_which_build_grants_threads():
    sources = [path.read_text() for path in Path(executa.__file__).parent.glob("*.py")]
    assert re.findall("Thread|to_thread|run_in_executor", "".join(sources)) == []
