"""The workflow's side of the package: what each rule does, what is up to date, and publishing."""

from pcacore.pipeline.session import Session

__all__ = ["Session"]
