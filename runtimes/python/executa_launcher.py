"""What componentize-py builds: one interpreter for every tool.

The top level runs once, and the interpreter's memory is saved after it. So it loads what
tools commonly need, and must keep nothing of its own moment or surroundings.
"""

import gc
import warnings

from _executa import extensions, library, net, preload, stdlib, zones

# componentize-py gives up once the build has printed 10 KB.
with warnings.catch_warnings(action="ignore"):
    library.pack()
    extensions.install()
    zones.pack()
    net.install()
    stdlib.install()
    preload.load()
    from _executa import building, start

    library.compile_the_rest()
gc.collect()
# A collection would otherwise write to every saved page, and so copy it for each instance.
gc.freeze()


class Run:
    """The export `wasi:cli/run`."""

    def run(self) -> None:
        start.run(building.serve if building.is_asked() else start.run_program)
