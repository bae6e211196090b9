"""What every library is asked to do. `send` is one of `clients`."""

import asyncio
import base64
import json
import os
import zlib

PATIENCE = 120
#: The server reads an upload slowly for longer than the client's timeout.
SLOW_SECONDS, TIMEOUT_OF_SLOW = 4, 3
BLOCK = bytes(range(256)) * 256


async def fetch(send, url, method="GET", headers=None, body=None, timeout=PATIENCE):
    async with send(method, url, headers or {}, body, timeout) as response:
        content = b"".join([piece async for piece in response.pieces])
        return response.status, response.headers.get("x-note"), content.decode()


async def echoed(send, url, *arguments, **options):
    return json.loads((await fetch(send, url, *arguments, **options))[2])


async def failure(work):
    try:
        await work
    except Exception as error:
        return {"class": type(error).__name__, "text": str(error)}
    raise AssertionError("it did not fail")


async def basics(send, origin):
    echo = f"{origin}/echo?q=%C3%A9"
    return {
        "get": await echoed(send, echo, headers={"X-Note": "a: b"}),
        "post": await echoed(send, echo, "POST", body="é\r\n\r\n".encode()),
        "empty_post": await echoed(send, echo, "POST", body=b""),
        "chunked": await echoed(send, echo, "PUT", body=iter([b"0\r\n", b"b" * 70_000, b"c"])),
        "get_with_body": await echoed(send, echo, body=b"query"),
        "chunked_get": await echoed(send, echo, body=iter([BLOCK * 16, b"c"])),
        "delete": await echoed(send, echo, "DELETE"),
        "head": await fetch(send, echo, "HEAD"),
        "no_content": await fetch(send, f"{origin}/status?code=204"),
        "not_found": await fetch(send, f"{origin}/status?code=404"),
        "redirect": await echoed(send, f"{origin}/redirect"),
        "gzip": zlib.crc32((await fetch(send, f"{origin}/gzip"))[2].encode()),
        "early": await fetch(send, f"{origin}/early", "POST", body=BLOCK * 32),
        "until_close": await fetch(send, f"{origin}/until_close"),
    }


async def streamed(send, origin):
    """The server sends the second piece only when told that the first has arrived."""
    name, pieces = os.urandom(8).hex(), []
    async with send("GET", f"{origin}/drip?name={name}", {}, None, PATIENCE) as response:
        async for piece in response.pieces:
            pieces.append(piece.decode())
            await fetch(send, f"{origin}/release?name={name}")
    return pieces


async def large(send, origin, blocks):
    size = checksum = 0
    async with send("GET", f"{origin}/blocks?count={blocks}", {}, None, PATIENCE) as response:
        async for piece in response.pieces:
            size, checksum = size + len(piece), zlib.crc32(piece, checksum)
    upload = await echoed(send, f"{origin}/echo", "PUT", body=(BLOCK for _ in range(blocks)))
    return {"down": [size, checksum], "up": [upload["size"], upload["checksum"]]}


async def slow_upload(send, origin):
    url = f"{origin}/echo?slow_seconds={SLOW_SECONDS}"
    body = iter([BLOCK] * 384)
    return (await echoed(send, url, "PUT", body=body, timeout=TIMEOUT_OF_SLOW))["size"]


async def unusual_headers(send, origin):
    async def received(count):
        async with send("GET", f"{origin}/unusual?count={count}", {}, None, PATIENCE) as response:
            names = ("x-name", "x-folded", f"x-{count - 1}")
            return [" ".join(response.headers[name].split()) for name in names]

    async def outcome(work):
        """Libraries have limits of their own."""
        try:
            return await work
        except Exception as error:
            return type(error).__name__

    def sent(headers):
        return outcome(echoed(send, f"{origin}/headers", headers=headers))

    return {
        "few": await received(1),
        "many": await outcome(received(120)),
        "many_sent": await sent({f"X-{number}": str(number) for number in range(300)}),
        "accent_sent": await sent({"X-Name": "Tromsø"}),
        "fold_sent": await sent({"X-Folded": "one\r\n two"}),
    }


async def timed_out(send, origin):
    """Before a response and within one. A request may time out before it has come at all."""
    classes = {}
    for path in ("silence", "stall"):
        while path not in classes:
            name = os.urandom(8).hex()
            failed = await failure(fetch(send, f"{origin}/{path}?name={name}", timeout=0.2))
            if await echoed(send, f"{origin}/left?name={name}"):
                classes[path] = failed["class"]
    return classes


async def cancelled(send, origin):
    outcomes = []
    for path in ("silence", "stall"):
        name = os.urandom(8).hex()
        task = asyncio.create_task(fetch(send, f"{origin}/{path}?name={name}"))
        await fetch(send, f"{origin}/came?name={name}")
        task.cancel()
        outcomes.append(await echoed(send, f"{origin}/left?name={name}"))
    return outcomes


async def connections(send, origin):
    return len({await echoed(send, f"{origin}/port") for _ in range(5)})


async def text(send, url):
    return (await fetch(send, url))[2]


async def failures(send, origin, closed):
    body = BLOCK * 32
    attempts = {
        "closed": fetch(send, f"{closed}/echo"),
        "closed_upload": fetch(send, f"{closed}/echo", "POST", body=iter([body] * 4)),
        "timeout": fetch(send, f"{origin}/silence", timeout=0.2),
        "hang_up": fetch(send, f"{origin}/hang_up"),
        "truncated": fetch(send, f"{origin}/truncated"),
    }
    return {name: (await failure(work))["class"] for name, work in attempts.items()}


async def untrusted(send, origin):
    return await failure(fetch(send, f"{origin}/echo"))


async def refused(send, origin):
    return [
        await failure(fetch(send, f"{origin}/echo")),
        await failure(fetch(send, f"{origin}/echo", "POST", body=BLOCK * 32)),
    ]


async def many(send, origin, count):
    """The server answers none of them until it has eight."""
    url = f"{origin}/together?name={os.urandom(8).hex()}"
    requests = [echoed(send, url, "POST", body=BLOCK[:1] * size) for size in range(count)]
    return [answer["size"] for answer in await asyncio.gather(*requests)] == list(range(count))


async def secret(send, origin, key):
    seen = await echoed(send, f"{origin}/echo", headers={"Authorization": f"Bearer {key}"})
    basic = {"Authorization": f"Basic {base64.b64encode(f'me:{key}'.encode()).decode()}"}
    return {
        "has_the_key": seen["has_the_key"],
        "echo_is_as_sent": seen["key"] == key,
        "query_and_basic": await echoed(send, f"{origin}/credentials?key={key}", headers=basic),
    }
