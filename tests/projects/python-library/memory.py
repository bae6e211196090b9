import random
import tracemalloc
import zlib

from outcomes import outcome


def blocks_of_every_size_keep_their_content():
    chance, blocks, checksum = random.Random(0), [bytearray() for _ in range(300)], 0
    for _ in range(30_000):
        at = chance.randrange(len(blocks))
        checksum = zlib.crc32(blocks[at], checksum)
        content = chance.randbytes(chance.randrange(600))
        if chance.random() < 0.2:
            blocks[at] += content
        else:
            blocks[at] = bytearray(content)
    yield checksum


def tracemalloc_sees_blocks_that_were_freed_before():
    [bytes(200) + b"!" for _ in range(50)]
    tracemalloc.start()
    blocks = [bytes(200) + b"!" for _ in range(50)]
    yield tracemalloc.get_traced_memory()[0] // 200 >= len(blocks)
    yield all(map(tracemalloc.get_object_traceback, blocks))
    blocks.clear()
    yield tracemalloc.get_traced_memory()[0] < 2000
    tracemalloc.stop()


def sandbox_small_blocks_make_room_for_a_large_one(megabytes):
    for _ in range(2):
        yield len([b"!" * (size % 400) for size in range(megabytes * 4000)])
        yield outcome(lambda: len(bytearray(megabytes << 20)))
    yield outcome(lambda: len(bytearray(megabytes << 22)))
