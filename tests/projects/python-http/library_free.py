"""Scenarios that choose their own client."""

import asyncio
import contextlib
import gc
import http.client
import io
import ipaddress
import os
import select
import socket
import ssl
import tempfile
import urllib.parse
import urllib.request

PATIENCE = 120
CHAT = {"model": "m", "messages": [{"role": "user", "content": "hello"}]}


def address(origin):
    parts = urllib.parse.urlsplit(origin)
    return parts.hostname, parts.port


def outcome(action):
    try:
        return action()
    except OSError as error:
        return {"class": type(error).__name__, "text": str(error)}


def chat(origin, closed, key):
    import openai

    options = {"api_key": key, "max_retries": 0, "timeout": PATIENCE}

    async def in_a_loop():
        async with openai.AsyncOpenAI(base_url=origin, **options) as client:
            stream = await client.chat.completions.create(**CHAT, stream=True)
            return [event.choices[0].delta.content async for event in stream]

    client = openai.OpenAI(base_url=origin, **options)
    stream = client.chat.completions.create(**CHAT, stream=True)
    answers = {
        "streamed": [event.choices[0].delta.content for event in stream],
        "whole": client.chat.completions.create(**CHAT).choices[0].message.content,
        "async": asyncio.run(in_a_loop()),
    }
    try:
        openai.OpenAI(base_url=closed, **options).chat.completions.create(**CHAT)
    except openai.OpenAIError as error:
        answers["closed"] = type(error).__name__
    return answers


def aiohttp_jobs(origin):
    """aiohttp gives files and compression to an executor."""
    import aiohttp

    async def post():
        async with aiohttp.ClientSession() as session:
            file = io.BufferedReader(io.BytesIO(b"x" * 100_000))
            async with session.post(f"{origin}/echo", data=file, compress=True) as response:
                return response.status

    return asyncio.run(post())


def raw_http(origin, secure):
    def exchange(request, where=origin):
        with socket.create_connection(address(where), PATIENCE) as plain:
            connection = plain
            if where == secure:
                connection = ssl.create_default_context().wrap_socket(
                    plain, server_hostname="localhost"
                )
            with connection:
                for byte in request:
                    connection.sendall(bytes([byte]))
                answer = connection.makefile("rb").read().decode()
        return [line for line in answer.splitlines() if line.startswith(("HTTP/", "{", "X-"))]

    async def with_streams():
        reader, writer = await asyncio.open_connection(*address(secure), ssl=True)
        writer.write(b"GET /status?code=404 HTTP/1.0\r\n\r\n")
        answer = await reader.read()
        writer.close()
        await writer.wait_closed()
        return answer.decode().splitlines()[-1]

    last = b"Connection: close\r\n\r\n"
    chunks = b"2;note\r\nab\r\n1\r\nc\r\n0\r\n\r\n"
    return {
        "http_10": exchange(b"GET /echo HTTP/1.0\n\n"),
        "tls": exchange(b"GET /echo HTTP/1.1\r\n" + last, secure),
        "chunks": exchange(b"PUT /echo HTTP/1.1\r\nTransfer-Encoding: chunked\r\n" + last + chunks),
        "expect": exchange(
            b"PUT /echo HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 1\r\n" + last + b"x"
        ),
        "streams": asyncio.run(with_streams()),
    }


def checked_then_pinned(secure, name):
    """Checks a name's addresses, and connects to one of them so that the answer cannot change."""
    port = address(secure)[1]

    async def in_a_loop():
        return await asyncio.get_running_loop().getaddrinfo(name, port, family=socket.AF_INET)

    found = socket.getaddrinfo(name, port, socket.AF_INET) + asyncio.run(in_a_loop())
    (checked,) = {ipaddress.ip_address(entry[4][0]) for entry in found}
    connection = http.client.HTTPSConnection("localhost", port)
    plain = socket.create_connection((socket.gethostbyname(name), port))
    connection.sock = ssl.create_default_context().wrap_socket(plain, server_hostname="localhost")
    connection.request("GET", "/echo")
    return [str(checked), connection.getresponse().status]


def unlisted_name():
    """Never run natively."""
    return outcome(lambda: socket.getaddrinfo("unlisted.localhost", 443))["class"]


def package_files():
    """The runtime keeps the last `stat` of a package's file, which must answer for no other."""
    import certifi

    bundle, source = certifi.where(), certifi.__file__
    paths = [bundle, bundle, f"{bundle}/", f"{bundle}x", f"{bundle}x", bundle, source, bundle]
    sizes = [os.path.exists(path) and os.path.getsize(path) for path in paths]
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.mkdir("certifi")
        for size in (1, 2):
            with open("certifi/cacert.pem", "wb") as namesake:
                namesake.write(bytes(size))
            sizes.append(os.path.getsize("certifi/cacert.pem"))
    return sizes


def one_connection(origin):
    connection = http.client.HTTPConnection(*address(origin))
    sockets = set()
    for path in ("/echo", "/gzip", "/status?code=204", "/blocks?count=9", "/cookies"):
        connection.request("GET", path)
        sockets.add(connection.sock)
        response = connection.getresponse()
        response.read()
    return {
        "sockets": len(sockets),
        "cookies": response.headers.get_all("set-cookie"),
        "type": dict(response.headers)["Content-Type"],
    }


def response_heads(origin):
    connection = http.client.HTTPConnection(*address(origin))
    heads = []
    for code in (200, 304, 404, 599):
        connection.request("GET", f"/spelt?code={code}")
        response = connection.getresponse()
        headers = sorted(header for header in response.getheaders() if header[0] != "Date")
        heads.append([response.status, response.reason, headers, response.read().decode()])
    return heads


def same_headers(origin):
    """The runtime keeps headers as it parsed them, and no request may leave its mark on those."""
    answers = []
    with socket.create_connection(address(origin), PATIENCE) as connection:
        for number, method in enumerate(["GET", "GET", "PUT", "GET"] * 2):
            start = f"{method} /echo?n={number} HTTP/1.1\r\nX-Note: {number // 6}\r\n"
            body = f"{number + 1}\r\n{'x' * (number + 1)}\r\n0\r\n\r\n"
            connection.sendall(f"{start}Transfer-Encoding: chunked\r\n\r\n{body}".encode())
            response = http.client.HTTPResponse(connection)
            response.begin()
            answers.append(response.read().decode())
    return answers


def polled(origin):
    """A poll that never waits sees a response arrive, and nothing before or after it."""
    reader, writer = os.pipe()
    poll = select.poll()
    with socket.create_connection(address(origin), PATIENCE) as connection:
        names = {connection.fileno(): "socket", reader: "pipe"}
        poll.register(connection, select.POLLIN)
        poll.register(reader, select.POLLIN)
        seen = [poll.poll(0)]
        connection.sendall(b"HEAD /echo HTTP/1.1\r\n\r\n")
        while not select.select([connection], [], [], 0)[0]:
            pass
        os.write(writer, b"x")
        seen.append(poll.poll(0))
        connection.recv(1 << 16)
        seen.append(poll.poll(0))
    os.close(reader)
    os.close(writer)
    return [sorted([names[number], bool(events)] for number, events in each) for each in seen]


def unread(origin):
    """More open responses than there are connections, each too large to be read ahead whole."""
    responses = [urllib.request.urlopen(f"{origin}/blocks?count=16") for _ in range(24)]
    return sum(len(response.read()) for response in responses)


def abandoned(origin):
    """Each way to walk away from a request, more often than an instance has handles."""
    for _ in range(70):
        urllib.request.urlopen(f"{origin}/blocks?count=16").read(1)
        outcome(lambda: urllib.request.urlopen(f"{origin}/silence", timeout=0.001))
        outcome(lambda: urllib.request.urlopen(f"{origin}/hang_up"))
        with socket.create_connection(address(origin)) as connection:
            connection.sendall(b"PUT /echo HTTP/1.1\r\nContent-Length: 9\r\n\r\nhalf")
        cycle = [urllib.request.urlopen(f"{origin}/blocks?count=16")]
        cycle.append(cycle)
        gc.collect(0)
    return urllib.request.urlopen(f"{origin}/echo").status


def never_read(origin):
    """A request arrives although its socket is closed at once: the stream waits for it."""
    name = os.urandom(8).hex()
    response = urllib.request.urlopen(f"{origin}/drip?name={name}")
    with socket.create_connection(address(origin)) as connection:
        connection.sendall(f"GET /release?name={name} HTTP/1.1\r\n\r\n".encode())
    return response.read().decode()


kept = []


def keep_a_stream(origin):
    kept.append(urllib.request.urlopen(f"{origin}/drip?name=never"))
    return kept[0].read1().decode()


def read_the_kept_stream():
    return outcome(kept.pop().read)


def too_large(origin):
    return outcome(lambda: urllib.request.urlopen(f"{origin}/blocks?count=16385").status)


def impossible(origin, secure, untrusted):
    """What the sandbox cannot do. Never run natively."""

    def send(data):
        with socket.create_connection(address(origin)) as connection:
            connection.sendall(data)
            return connection.recv(1)

    def wrap(name):
        plain = socket.create_connection(address(secure))
        return ssl.create_default_context().wrap_socket(plain, server_hostname=name)

    def host_of_another():
        request = get.replace(b"/ ", b"/echo ") + b"Host: %s\r\n\r\n" % origin[7:].encode()
        send(request)
        with wrap("localhost") as connection:
            connection.sendall(request)

    unverified = ssl._create_unverified_context()
    get = b"GET / HTTP/1.1\r\n"
    attempts = {
        "listen": lambda: socket.create_server(("127.0.0.1", 0)),
        "udp": lambda: socket.socket(type=socket.SOCK_DGRAM),
        "unix": lambda: socket.socket(socket.AF_UNIX),
        "not_http": lambda: send(b"PING\r\n"),
        "binary": lambda: send(b"\0\1"),
        "banner": lambda: send(b""),
        "websocket": lambda: send(get + b"Upgrade: websocket\r\n\r\n"),
        "other_host": lambda: send(get + b"Host: other.test\r\n\r\n"),
        "host_of_another": host_of_another,
        "proxy": lambda: send(b"CONNECT other.test:443 HTTP/1.1\r\n\r\n"),
        "huge_head": lambda: send(get + b"X: " + b"x" * 200_000 + b"\r\n\r\n"),
        "heavy_headers": lambda: send(get + (b"a: " + b"x" * 200 + b"\r\n") * 400 + b"\r\n"),
        "many_headers": lambda: send(get + b"a:\r\n" * 5000 + b"\r\n"),
        "two_lengths": lambda: send(get + b"Content-Length: 1\r\nContent-Length: 2\r\n\r\n"),
        "reverse_dns": lambda: socket.gethostbyaddr("127.0.0.1"),
        "certificate": lambda: wrap("localhost").getpeercert(),
        "other_name": lambda: wrap("other.test"),
        "own_certificate": lambda: unverified.load_cert_chain(__file__),
        "unverified": lambda: urllib.request.urlopen(untrusted, context=unverified),
    }
    return {name: outcome(attempt)["text"] for name, attempt in attempts.items()}
