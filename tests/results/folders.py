"""What the tests of results folders share."""

from pathlib import Path

RELEASED = Path(__file__).with_name("released")
RUN = ["run", "shuttle_box", "--subjects", 2, "--no-report", "--out", "out"]


def contents(folder):
    """Every file's bytes, hidden ones too."""
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file()}
