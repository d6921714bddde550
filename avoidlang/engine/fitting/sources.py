"""The key under which this folder's machine code is kept. The cache itself goes by what a run is compiled from."""

from pathlib import Path

from avoidlang.engine.native.cache import digest


def sources() -> str:
    return digest(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py"))))
