"""Plays Anna over real pipes, and times it. Python, as Anna is."""

import json
import os
import random
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any, Self, cast

Command = Sequence[str | Path]
Sampler = Callable[[], list[float]]
# The host remembers nothing about a file that is younger.
SETTLED_FILE_SECONDS = 2.1


@dataclass(frozen=True)
class Call:
    """A request, the test that its result must pass, and the result of any reverse call."""

    line: bytes
    is_right: Callable[[Any], bool]
    reverse_result: bytes = b"{}"
    member: str = "result"

    @classmethod
    def invoke(cls, tool: str, arguments: object, is_right: Callable[[Any], bool], reply: object = None) -> Self:
        params = {"tool": tool, "arguments": arguments, "context": {"invoke_id": "0" * 32}}
        line = encode({"jsonrpc": "2.0", "id": 1, "method": "invoke", "params": params})
        return cls(line, lambda result: result["success"] and is_right(result["data"]), json.dumps(reply).encode())

    @classmethod
    def echo(cls, size: int) -> Self:
        arguments = {"text": "x" * size}
        return cls.invoke("echo", arguments, lambda data: data == arguments)

    def with_credentials(self, credentials: Mapping[str, str]) -> Self:
        frame = json.loads(self.line)
        frame["params"]["context"]["credentials"] = credentials
        return replace(self, line=encode(frame))

    @classmethod
    def describe(cls) -> Self:
        return cls(encode({"jsonrpc": "2.0", "id": 1, "method": "describe"}), lambda result: bool(result["tools"]))

    def refused(self, name: str) -> Self:
        """The same request, expecting the error with this `errorCode`."""
        return replace(self, member="error", is_right=lambda error: error["data"]["errorCode"] == name)

    def reply(self, reverse_id: object) -> bytes:
        return b'{"jsonrpc":"2.0","id":%s,"result":%s}\n' % (json.dumps(reverse_id).encode(), self.reverse_result)

    def check(self, response: bytes) -> None:
        frame = json.loads(response)
        if self.member not in frame or not self.is_right(frame[self.member]):
            raise RuntimeError(f"wrong reply: {response[:300]!r}")


class Tool:
    """A running tool, native or sandboxed."""

    def __init__(self, command: Command, **options: Any) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options)
        self.stdin = cast(IO[bytes], self.process.stdin)
        self.stdout = cast(IO[bytes], self.process.stdout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.communicate()

    def send(self, data: bytes) -> None:
        self.stdin.write(data)
        self.stdin.flush()

    def answer(self, call: Call) -> bytes:
        """Reads up to the next response, serving reverse calls on the way."""
        while b'"method"' in (line := self.stdout.readline())[:100]:
            if (reverse_id := json.loads(line).get("id")) is not None:
                self.send(call.reply(reverse_id))
        return line

    def time(self, call: Call, at_once: int = 1, hold: bool = False) -> float:
        """Seconds until `at_once` calls are answered. The replies are checked after the clock stops.

        With `hold`, no reverse call is answered until every call has made one.
        """
        requests = call.line * at_once
        began = time.perf_counter()
        self.send(requests)
        if hold:
            self.send(b"".join([call.reply(json.loads(self.stdout.readline())["id"]) for _ in range(at_once)]))
        responses = [self.answer(call) for _ in range(at_once)]
        elapsed = time.perf_counter() - began
        for response in responses:
            call.check(response)
        return elapsed

    def calls(self, call: Call, count: int, at_once: int = 1, hold: bool = False) -> Sampler:
        return lambda: [self.time(call, at_once, hold) for _ in range(count)]

    def log(self) -> IO[bytes]:
        """Its stderr, given that it was started with that piped."""
        return cast(IO[bytes], self.process.stderr)

    def status(self, field: str) -> int:
        """A field of /proc/PID/status, where sizes are in KiB."""
        return _status_field(Path(f"/proc/{self.process.pid}/status"), field)

    def extra_memory(self, call: Call) -> int:
        """By how many KiB its resident memory peaks, during `call`, above where it stood."""
        # This resets the peak.
        Path(f"/proc/{self.process.pid}/clear_refs").write_text("5")
        before = self.status("VmRSS")
        self.time(call)
        return self.status("VmHWM") - before

    def activity(self) -> tuple[float, int]:
        """The seconds of CPU that its threads have used, and how often they have gone to sleep."""
        threads = list(Path(f"/proc/{self.process.pid}/task").iterdir())
        nanoseconds = sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads)
        return nanoseconds / 1e9, sum(_status_field(thread / "status", "voluntary_ctxt_switches") for thread in threads)


def _status_field(status: Path, field: str) -> int:
    return next(int(line.split()[1]) for line in status.read_text().splitlines() if line.startswith(f"{field}:"))


def encode(frame: object) -> bytes:
    return json.dumps(frame, separators=(",", ":")).encode() + b"\n"


SMALL = Call.echo(100)
RELAY = Call.invoke("relay", {"key": "k"}, lambda data: data == {"value": 1}, {"value": 1})


def first_result(command: Command, call: Call, **options: Any) -> float:
    """Seconds from spawning a tool to its first response."""
    began = time.perf_counter()
    with Tool(command, **options) as tool:
        tool.send(call.line)
        response = tool.answer(call)
        elapsed = time.perf_counter() - began
    call.check(response)
    return elapsed


def optimise(command: Command) -> None:
    with Tool(command, env=os.environ | {"EXECUTA_WASM_LOG": "debug"}, stderr=subprocess.PIPE) as warming:
        next(line for line in warming.log() if b"Optimised" in line)


def spawns(command: Command, call: Call) -> Sampler:
    return lambda: [first_result(command, call)]


def medians(samplers: Mapping[str, Sampler], rounds: int) -> dict[str, float]:
    """Takes turns, so that the machine's moods fall on all alike. The first round only warms up.

    The order varies, because each sampler inherits the caches and the clean-up of the one before it.
    """
    turns = random.Random(0)
    samples: dict[str, list[float]] = {name: [] for name in samplers}
    for number in range(rounds + 1):
        for name, sampler in turns.sample(list(samplers.items()), len(samplers)):
            taken = sampler()
            samples[name] += taken if number else []
    return {name: statistics.median(values) for name, values in samples.items()}
