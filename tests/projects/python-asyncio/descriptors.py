"""Scenarios for sockets, pipes and `select`, with no event loop."""

import copy
import errno
import os
import pickle
import select
import selectors
import socket
import ssl
import stat
import sys
import tempfile


def outcome(action):
    try:
        return repr(action())
    except OSError as error:
        return errno.errorcode.get(error.errno) or type(error).__name__
    except ValueError:
        return "ValueError"


def socket_pair():
    near, far = socket.socketpair()
    steps = [
        lambda: far.recv(1, socket.MSG_DONTWAIT),
        lambda: far.settimeout(0.01),
        lambda: far.recv(1),
        lambda: near.send(b"abc"),
        lambda: [len(ready) for ready in select.select([near, far], [near], [far], 0)],
        lambda: far.recv(2, socket.MSG_PEEK),
        lambda: far.recv_into(bytearray(2)),
        lambda: far.dup().recv(9),
        lambda: near.shutdown(socket.SHUT_WR),
        lambda: far.recv(1),
        lambda: near.send(b"x"),
        lambda: far.sendall(bytes(1 << 22)),
        lambda: near.close(),
        lambda: far.send(b"x"),
        lambda: near.recv(1),
        lambda: select.select([near], [], [], 0),
        lambda: socket.socket().recv(1),
        lambda: socket.socket().getpeername(),
    ]
    with far:
        return [outcome(step) for step in steps]


def pipe():
    reader, writer = os.pipe()
    with selectors.DefaultSelector() as selector, tempfile.TemporaryFile() as file:
        selector.register(reader, selectors.EVENT_READ, "pipe")
        steps = [
            lambda: stat.S_ISFIFO(os.fstat(reader).st_mode),
            lambda: selector.select(0.01),
            lambda: os.set_blocking(reader, False),
            lambda: os.read(reader, 1),
            lambda: os.read(writer, 1),
            lambda: os.write(writer, "é\n".encode()),
            lambda: [key.data for key, _ in selector.select()],
            lambda: select.select([file], [file], [], 0) == ([file], [file], []),
            lambda: os.close(writer),
            lambda: open(reader, encoding="utf-8").readlines(),  # noqa: SIM115
            lambda: os.close(reader),
            lambda: select.select([reader], [], [], 0),
        ]
        return [outcome(step) for step in steps]


def standard_streams():
    return {
        "is_pipe": stat.S_ISFIFO(os.fstat(0).st_mode),
        "is_blocking": os.get_blocking(0),
        "has_input": bool(select.select([sys.stdin], [], [], 0.01)[0]),
        "read": outcome(lambda: os.read(0, 1)),
        "read_raw": sys.stdin.buffer.raw.read(1),
    }


def captured_output():
    """Points descriptor 1 at a pipe, then at a file, and then back."""
    reader, writer = os.pipe()
    saved = os.dup(1)
    with tempfile.TemporaryFile() as file:
        for target, text in ((writer, "to the pipe"), (file.fileno(), "to the file")):
            os.dup2(target, 1)
            print(text, flush=True)
        os.dup2(saved, 1)
        for number in (saved, writer):
            os.close(number)
        file.seek(0)
        with open(reader, encoding="utf-8") as piped:
            return [piped.read(), file.read().decode()]


def builtins_stay_ordinary():
    class Holder:
        fstat = os.fstat

    copies = pickle.loads(pickle.dumps(open)), copy.deepcopy(os.read)
    return [copies == (open, os.read), stat.S_ISFIFO(Holder().fstat(0).st_mode)]


def tls_settings():
    context = ssl.create_default_context()
    steps = [
        lambda: (context.verify_mode, context.check_hostname, context.protocol),
        lambda: setattr(context, "verify_mode", ssl.CERT_NONE),
        lambda: setattr(context, "minimum_version", ssl.TLSVersion.TLSv1_3),
        lambda: context.minimum_version,
        lambda: context.load_verify_locations("/no/such/file"),
        lambda: context.wrap_socket(socket.socket()),
        lambda: ssl._create_unverified_context().verify_mode,
        lambda: str(ssl.SSLError(1, "text")),
    ]
    return [outcome(step) for step in steps]
