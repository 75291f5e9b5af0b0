"""The function that each finding registers its sentence with."""

from functools import singledispatch

from pcacore.support.findings import Finding


@singledispatch
def describe(finding: Finding) -> str:
    """A sentence or two, in the present language."""
    raise NotImplementedError(type(finding))
