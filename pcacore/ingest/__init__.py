"""File → cells → layout → roles → Dataset."""

from pcacore.ingest.assemble import Sources, read_dataset

__all__ = ["Sources", "read_dataset"]
