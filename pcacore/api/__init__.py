"""The Python interface: the workflow's own steps, in memory, with pandas tables as results."""

from pcacore.api.entry import AnalysisWarning, analyze, load
from pcacore.api.result import Result

__all__ = ["AnalysisWarning", "Result", "analyze", "load"]
