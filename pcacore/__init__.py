"""Principal component analysis that people can read, trust and audit."""

from typing import TYPE_CHECKING, Any

from pcacore.support.errors import UserError

if TYPE_CHECKING:
    from pcacore.api import AnalysisWarning, Result, analyze, load

__version__ = "0.1.0"
FORMAT = 2  # of published versions
__all__ = ["AnalysisWarning", "Result", "UserError", "analyze", "load"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command line starts without numpy.
    if name not in __all__:
        raise AttributeError(f"module 'pcacore' has no attribute {name!r}")
    from pcacore import api

    return getattr(api, name)
