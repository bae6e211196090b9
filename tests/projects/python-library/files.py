import fcntl
import logging.handlers
import os
import random
import shelve
import shutil
import stat
import tarfile
import tempfile
from pathlib import Path

from outcomes import outcome

os.umask(0o022)


def mode(path):
    return stat.filemode(os.stat(path).st_mode)


def every_mode():
    """The same random steps on a file in each mode, with another writer at work."""
    for how in ("rb", "r+b", "w+b", "a+b", "ab", "wb"):
        for buffering in (0, 16, -1):
            dice, seen = random.Random(how), []
            Path("f").write_bytes(b"0123456789")
            with open("f", how, buffering) as file, open("f", "ab", 0) as other:
                steps = [
                    lambda n, file=file: file.read(n),
                    lambda n, file=file: file.read(),
                    lambda n, file=file: (file.write(bytes([65 + n]) * n), file.flush()),
                    lambda n, file=file: file.seek(n),
                    lambda n, file=file: file.seek(0, os.SEEK_END),
                    lambda n, file=file: file.tell(),
                    lambda n, file=file: file.truncate(n * 3),
                    lambda n, file=file, other=other: (file.tell(), other.write(b"+" * n)),
                ]
                for _ in range(80):
                    seen.append(outcome(dice.choice(steps), dice.randrange(1, 9)))
            yield how, buffering, seen, Path("f").read_bytes()


def text_in_append_mode():
    Path("diary").write_text("mon;")
    with open("diary", "a+") as file:
        file.seek(0)
        yield file.read()
        file.write("tue;")
        file.seek(0)
        yield file.read(), file.tell()
    yield outcome(open, "diary", "x")


def permissions():
    Path("plain").touch()
    os.mkdir("folder")
    os.mkdir("private", 0o700)
    os.close(os.open("secret", os.O_CREAT | os.O_WRONLY, 0o600))
    os.close(os.open("plain", os.O_CREAT | os.O_WRONLY, 0o600))
    yield sorted((each.name, each.stat().st_mode) for each in os.scandir())
    os.chmod("plain", 0o755)
    shutil.copy2("plain", "folder/copy")
    shutil.copytree("folder", "tree")
    yield mode("tree"), mode("tree/copy"), outcome(os.chmod, "missing", 0o600)
    with tarfile.open("all.tar", "w") as archive:
        archive.add("tree")
        yield [(member.name, member.mode) for member in archive]
    shutil.unpack_archive("all.tar", "unpacked")
    yield mode("unpacked/tree/copy")
    os.replace("secret", "plain")
    yield mode("plain")
    os.remove("plain")
    os.rmdir("private")
    for name in "abc":
        Path(name).touch()
        yield mode(name)
    before = os.umask(0o077)
    Path("masked").write_text("")
    yield before, os.umask(before), mode("masked"), os.stat("masked").st_uid == os.getuid()


def descriptors():
    with open("out", "w+b", 0) as file:
        copy = os.dup(file.fileno())
        file.write(b"one ")
    os.write(copy, b"two ")
    kept = os.dup(1)
    os.dup2(copy, 1)
    os.write(1, b"three ")
    os.dup2(kept, 1)
    os.close(kept)
    yield os.dup2(copy, 40)
    os.close(copy)
    os.write(40, b"four")
    yield fcntl.fcntl(40, fcntl.F_GETFL) & os.O_RDWR == os.O_RDWR
    os.close(40)
    with open("out", "ab") as file, open("other", "wb") as other:
        os.dup2(file.fileno(), other.fileno())
        other.write(b" five")
    yield Path("out").read_text(), outcome(os.dup, 40), outcome(os.dup2, 40, 41)


def devices_and_the_root():
    for how in ("w", "a", "r+"):
        with open(os.devnull, how) as null:
            yield null.write("gone"), null.isatty()
    yield Path(os.devnull).read_bytes(), mode(os.devnull), os.path.isdir("/")
    with open("/dev/stderr", "w") as log:
        yield log.write("through a path\n")
    yield os.makedirs("/tmp", exist_ok=True), outcome(os.makedirs, "/tmp")


def locks():
    with open("lock", "w") as one, open("lock") as other:
        for first, second in [("EX", "SH"), ("SH", "SH"), ("SH", "EX"), ("UN", "EX")]:
            fcntl.flock(one, getattr(fcntl, f"LOCK_{first}"))
            yield outcome(fcntl.flock, other, getattr(fcntl, f"LOCK_{second}") | fcntl.LOCK_NB)
            fcntl.flock(other, fcntl.LOCK_UN)
        fcntl.flock(other, fcntl.LOCK_EX)
        other.close()
        yield fcntl.lockf(one.fileno(), fcntl.LOCK_EX | fcntl.LOCK_NB)
    Path("notes").write_text("no database")
    os.mkdir("notes.lock")
    yield os.listdir("notes.lock"), outcome(os.mkdir, "notes.lock"), os.rmdir("notes.lock")


def helpers():
    with tempfile.NamedTemporaryFile("w+") as named, tempfile.TemporaryFile("a+") as nameless:
        for file in (named, nameless):
            file.write("text")
            file.seek(0)
            yield file.read()
        yield mode(named.name), mode(".")
    Path("real").write_text("kept")
    os.symlink("real", "link")
    yield outcome(shutil.copyfile, "link", "real"), Path("link").resolve(strict=True).name
    yield Path("real").copy("again").read_text(), Path("again").move("moved").name
    with shelve.open("shelf") as shelf:
        shelf["a"] = [1]
    with shelve.open("shelf") as shelf:
        yield dict(shelf)


def log_files():
    handlers = [
        logging.FileHandler("plain"),
        logging.handlers.RotatingFileHandler("sized", maxBytes=20, backupCount=2),
        logging.handlers.TimedRotatingFileHandler("timed", "D", 7),
        logging.handlers.WatchedFileHandler("watched"),
    ]
    for number in range(9):
        if number == 5:
            os.rename("watched", "watched.old")
        for handler in handlers:
            handler.handle(logging.makeLogRecord({"msg": f"line {number}"}))
    for handler in handlers:
        handler.close()
    yield {path.name: path.read_text() for path in sorted(Path().iterdir())}


def empty_path():
    Path("real").touch()
    for function in (os.stat, os.lstat, os.listdir, os.scandir, os.mkdir, os.rmdir, os.remove):
        yield outcome(function, "")
    for function in (os.chdir, os.readlink, os.utime, os.makedirs, open):
        yield outcome(function, "")
    yield outcome(open, "", "w"), outcome(os.chmod, "", 0o700), outcome(os.stat, b"")
    yield outcome(os.rename, "real", ""), outcome(os.rename, "", "other")
    yield os.path.exists(""), os.path.isdir(""), os.access("", os.F_OK), Path("").is_dir()
    yield os.listdir(), os.path.realpath("") == os.getcwd()


def missing_and_then_there():
    """The host tells from the kernel's memory that a path is missing."""

    def look():
        paths = ["name", "name", "name/below", "name/below", "link", "link", "folder/../name"]
        return [(os.path.lexists(path), outcome(os.path.getsize, path)) for path in paths]

    os.mkdir("folder")
    yield look()
    os.symlink("name", "link")
    yield look()
    Path("name").write_text("there")
    yield look()
    os.remove("name")
    yield look()


def large_transfers():
    data = bytes(range(251)) * 1200
    file = os.open("large", os.O_RDWR | os.O_CREAT)
    yield os.write(file, data), os.pwrite(file, data, 7), os.lseek(file, 7, os.SEEK_SET)
    yield os.read(file, 2 * len(data)) == data, os.read(file, len(data))
    yield os.pread(file, len(data), 7) == data, outcome(os.pread, file, len(data), -1)
    os.close(file)
    with open("large", "rb", buffering=0) as raw:
        yield len(raw.read(200_000)), outcome(os.write, raw.fileno(), data)
