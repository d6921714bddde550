"""What can happen to any command: Ctrl-C, and output that cannot be written."""

import _thread
import errno
import io
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from typing import Any

BAD_INPUT, INTERRUPTED, CLOSED_PIPE = 2, 130, 141


class _OutputError(BaseException):
    """Not an `OSError`, which a command would take for a fault in the file that it is writing."""


class _Stream:
    """Standard output, which ends the command if it cannot be written, or standard error, which does not."""

    def __init__(self, stream: Any, needed: bool) -> None:
        self._stream, self._needed, self.written = stream, needed, False

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    @property
    def buffer(self) -> "_Stream":
        return _Stream(self._stream.buffer, self._needed)

    def write(self, text: str | bytes) -> int:
        self.written = True
        self._attempt(self._stream.write, text)
        return len(text)

    def flush(self) -> None:
        self._attempt(self._stream.flush)

    def _attempt(self, action: Callable[..., object], *arguments: object) -> None:
        try:
            action(*arguments)
        except OSError as error:
            # Python would try again to write what is left as it exits, and complain.
            with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self._stream.fileno())
            if self._needed:
                raise _OutputError(error) from None


@contextmanager
def as_a_process(ends: bool) -> Iterator[None]:
    """`ends` says that the process ends with the command, so that its signals are ours to handle."""
    pressed = threading.Event()
    with ExitStack() as restore:
        # Windows would give a file or a pipe an old code page. A terminal may lack a name's script.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                chosen = stream.isatty() or "PYTHONIOENCODING" in os.environ
                stream.reconfigure(encoding=None if chosen else "utf-8", errors="backslashreplace")
        messages: Any = _Stream(sys.stderr or io.StringIO(), needed=False)
        output: Any = _Stream(sys.stdout or io.StringIO(), needed=True)
        restore.enter_context(redirect_stderr(messages))
        restore.enter_context(redirect_stdout(output))

        def interrupt(*_: object) -> None:
            pressed.set()
            messages.written = False
            raise KeyboardInterrupt

        if ends and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, interrupt)
            sys.unraisablehook = _interrupt_again
            restore.callback(signal.signal, signal.SIGINT, signal.SIG_DFL)
        try:
            try:
                yield
            finally:
                output.flush()
        except _OutputError as failure:
            sys.exit(_explain(failure.args[0]))
        except BaseException as error:
            # A library that is interrupted as it is imported may raise any error. `--watch` ends well by Ctrl-C.
            if not pressed.is_set() or (isinstance(error, SystemExit) and not error.code):
                raise
            if not messages.written:
                print("Stopped.", file=sys.stderr)
            sys.exit(INTERRUPTED)


def _interrupt_again(lost: Any) -> None:
    """Python drops an exception that is raised in a finaliser, or in a call back from LLVM."""
    if issubclass(lost.exc_type, KeyboardInterrupt):
        threading.Timer(0.05, _thread.interrupt_main).start()
    else:
        sys.__unraisablehook__(lost)


def _explain(error: OSError) -> int:
    # On Windows, writing to a closed pipe is an "invalid argument".
    if error.errno in (errno.EPIPE, errno.EINVAL):
        print("Stopped, since nothing is reading the output.", file=sys.stderr)
        return CLOSED_PIPE
    print(f"error: cannot write the output: {error.strerror}\n  Send it somewhere else.", file=sys.stderr)
    return BAD_INPUT
