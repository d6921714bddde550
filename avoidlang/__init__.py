"""Write a behavioural experiment as a protocol file, and see what learning theories predict."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from avoidlang.analysis.api import judge as judge
    from avoidlang.analysis.api import power as power
    from avoidlang.analysis.api import sweep as sweep
    from avoidlang.analysis.findings import analyse as analyse
    from avoidlang.api import run as run
    from avoidlang.fitting.fit import fit as fit
    from avoidlang.loading.plugin_files import load_plugin as load_plugin
    from avoidlang.loading.protocols import load as load
    from avoidlang.report.api import write_report as write_report
    from avoidlang.results.result import Result as Result
    from avoidlang.results.run_files import open_result as open_result
    from avoidlang.results.stored import open_power as open_power
    from avoidlang.results.stored import open_sweep as open_sweep
    from avoidlang.results.stored_fit import open_fit as open_fit
    from avoidlang.syntax.diagnostics import InputError as InputError

# Imported on first use, since checking a protocol should not wait for numba and polars.
_HOMES = {
    "InputError": "syntax.diagnostics",
    "Result": "results.result",
    "analyse": "analysis.findings",
    "fit": "fitting.fit",
    "judge": "analysis.api",
    "load": "loading.protocols",
    "load_plugin": "loading.plugin_files",
    "open_fit": "results.stored_fit",
    "open_power": "results.stored",
    "open_result": "results.run_files",
    "open_sweep": "results.stored",
    "power": "analysis.api",
    "run": "api",
    "sweep": "analysis.api",
    "write_report": "report.api",
}
__all__ = list(_HOMES)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'avoidlang' has no attribute '{name}'")
    return getattr(import_module(f"avoidlang.{_HOMES[name]}"), name)
