"""File → cells → layout → roles → Dataset."""

from pcacore.ingest.assemble import Source, read_dataset

__all__ = ["Source", "read_dataset"]
