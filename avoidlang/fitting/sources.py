"""The key under which the machine code of fitting is kept. The cache itself goes by what a run is compiled from."""

from pathlib import Path

from avoidlang.engine.native.cache import digest


def sources() -> str:
    paths = [
        path
        for folder in ("filter", "alignment")
        for path in sorted((Path(__file__).parent / folder).glob("*.py"))
    ]
    return digest(b"".join(path.read_bytes() for path in paths))
