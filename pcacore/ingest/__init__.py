"""File → cells → layout → roles → Dataset."""

from pcacore.ingest.assemble import read_dataset
from pcacore.ingest.parts import Sources

__all__ = ["Sources", "read_dataset"]
