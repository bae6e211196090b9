import bz2
import hashlib
import io
import lzma
import os
import shutil
import zipfile

from outcomes import outcome

TEXT = b"".join(b"%d bottles\n" % (number * number) for number in range(30_000))


def digest(data):
    return hashlib.sha256(data).hexdigest()


def streams():
    chain = [{"id": lzma.FILTER_DELTA, "dist": 2}, {"id": lzma.FILTER_LZMA2, "preset": 1}]
    for module, options in (
        (bz2, {}),
        (bz2, {"compresslevel": 1}),
        (lzma, {"preset": 0}),
        (lzma, {"format": lzma.FORMAT_ALONE, "preset": 1}),
        (lzma, {"filters": chain, "check": lzma.CHECK_SHA256}),
    ):
        packed = module.compress(TEXT, **options)
        with module.open(io.BytesIO(packed), "rt") as lines:
            yield digest(packed), sum(1 for _ in lines), module.decompress(packed) == TEXT
        yield outcome(module.decompress, packed[:-9]), outcome(module.decompress, packed[::-1])


def whole_folders():
    os.mkdir("in")
    with open("in/text", "wb") as file:
        file.write(TEXT)
    for kind in ("bztar", "xztar"):
        shutil.unpack_archive(shutil.make_archive("all", kind, "in"), kind, filter="data")
        with open(f"{kind}/text", "rb") as file:
            yield file.read() == TEXT
    for method in (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):
        with zipfile.ZipFile("all.zip", "w", method) as archive:
            archive.write("in/text")
        with zipfile.ZipFile("all.zip") as archive:
            yield archive.read("in/text") == TEXT, archive.getinfo("in/text").compress_size
