"""A sentence or two for each finding, in a module for each step."""

from pcacore.wording.findings import of_fit, of_monitoring, of_preprocessing, of_reading
from pcacore.wording.findings.dispatch import describe

__all__ = ["describe", "of_fit", "of_monitoring", "of_preprocessing", "of_reading"]
