"""Transforms of each sample, a class each."""

from pcacore.core.transforms import axis, filters, logarithms, normalisation, scatter
from pcacore.core.transforms.base import Transform

__all__ = ["BY_NAME", "axis", "filters", "logarithms", "normalisation", "scatter"]

BY_NAME: dict[str, type[Transform]] = {kind.name: kind for kind in Transform.__subclasses__()}
