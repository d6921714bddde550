"""Machine code is kept only for as long as everything that went into it stays the same."""

import subprocess
import sys
from pathlib import Path

import pytest
from learners.plugin_example import PROTOCOL, SOURCE

import avoidlang
from avoidlang.analysis.journal import journal_path
from avoidlang.engine.fingerprint import fingerprint
from avoidlang.protocol import learners

GAIN = "from avoidlang.engine.jit import inline\n\n@inline\ndef gain():\n    return {}\n"
RUN = """
import avoidlang
from avoidlang.engine.native.cache import on_slow_compile
on_slow_compile.append(lambda: print("compiling"))
avoidlang.load_plugin("averager.py")
print(avoidlang.run("fed.yaml").trials["learned"][0])
"""


@pytest.fixture
def gain(tmp_path, monkeypatch):
    """The file of a factor on the learning rate, in a subfolder. The first trial teaches a quarter of it."""
    monkeypatch.setattr(learners, "_MODELS", dict(learners.known_models()))
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    source = SOURCE.replace("s.learning_rate * error", "s.learning_rate * error * rates.gain()")
    Path("averager.py").write_text(f"from averager_parts import rates\n{source}", "utf-8")
    Path("fed.yaml").write_text(PROTOCOL, "utf-8")
    Path("averager_parts").mkdir()
    yield Path("averager_parts", "rates.py")
    for name in ("averager_parts", "averager_parts.rates"):
        sys.modules.pop(name, None)


def learned():
    avoidlang.load_plugin("averager.py")
    return avoidlang.run("fed.yaml").trials["learned"][0]


def in_a_new_process():
    done = subprocess.run([sys.executable, "-c", RUN], capture_output=True, text=True, check=True)
    return done.stdout.split()


def test_an_edit_in_a_subfolder_is_compiled_and_an_unchanged_learner_is_not(gain):
    gain.write_text(GAIN.format(1.0))
    assert learned() == 0.25
    assert in_a_new_process() == ["0.25"]
    gain.write_text(GAIN.format(0.25))
    assert in_a_new_process() == ["compiling", "0.0625"]
    assert learned() == 0.0625


def test_unfinished_work_is_not_resumed_with_an_edited_learner(gain):
    def journal(factor):
        gain.write_text(GAIN.format(factor))
        avoidlang.load_plugin("averager.py")
        return journal_path(Path(), avoidlang.load("fed.yaml"))

    assert journal(1.0) == journal(1.0) != journal(0.25)


@pytest.mark.parametrize(
    "source",
    [
        "X = {}\ndef f(): return X",
        "def g(): return {}\ndef f(): return [g() for _ in ()]",
        "def f(x={}): return x",
        "def make(x): return lambda: x\nf = make({})",
        "import numpy\nX = numpy.zeros(5000)\nX[2500] = {}\ndef f(): return X[0]",
        "import types\nm = types.ModuleType('m')\nm.n = types.ModuleType('n')\nm.n.X = {}\ndef f(): return m.n.X",
        "import enum\nclass E(enum.IntEnum): A = {}\ndef f(): return E.A",
        "import collections\nM = collections.namedtuple('M', 'a{}')\ndef f(): return M",
        "import numba\ng = numba.njit(lambda: {})\ndef f(): return g()",
        "import numba\ng = numba.njit(fastmath={} == 1)(lambda: 0)\ndef f(): return g()",
        "import numba\ng = numba.vectorize(lambda x: {})\ndef f(): return g(0)",
        "import numba\ndef g(): pass\nnumba.extending.overload(g)(lambda: lambda: {})\ndef f(): return g()",
        "import numba\ndef g(): return {}\nnumba.extending.register_jitable(g)\ndef f(): return g() + f()",
    ],
)
def test_a_fingerprint_follows_whatever_a_function_can_reach(source):
    def of(number, module):
        namespace = {"__name__": module}
        exec(compile(source.format(number), f"{module}.py", "exec"), namespace)
        return fingerprint(namespace["f"])

    assert of(1, "here") == of(1, "there") != of(2, "here")
