"""The transforms of an analysis in their order, with what they learnt from the fitted samples."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from pcacore.core.arrays import Floats, Ints
from pcacore.core.blocks import Matrix
from pcacore.core.transforms.axis import Resample, point_names
from pcacore.core.transforms.base import Inapplicable, Training, Transform


@dataclass(frozen=True)
class TransformChain:
    """All that turns a sample as read into the model's variables."""

    inputs: list[str]
    steps: list[Transform]
    typical: Floats  # each input's mean, to stand in for gaps
    is_spectrum: bool
    half_minima: Floats | None = None  # what a gap means, if the fit took gaps for non-detects

    @cached_property
    def sources(self) -> Ints:
        """For each column that comes out, the input that it is or lies nearest to."""
        return self._sources_after(len(self.steps))

    @cached_property
    def axis(self) -> Floats | None:
        """Of the columns that come out, if a step changes them."""
        changes = [outputs for outputs in (step.outputs() for step in self.steps) if outputs]
        return changes[-1][0] if changes else None

    @cached_property
    def outputs(self) -> list[str]:
        """The names of the columns that come out."""
        if self.axis is not None and any(isinstance(step, Resample) for step in self.steps):
            return point_names(self.axis)
        return self.inputs if self.axis is None else [self.inputs[source] for source in self.sources.tolist()]

    def followed_by(self, step: Transform, values: Matrix, axis: Floats | None) -> Self:
        """With one more step, fitted to what the others make of these values. `axis` is that of the inputs."""
        training = Training(values, self.apply, axis if self.axis is None else self.axis, len(self.sources))
        return replace(self, steps=[*self.steps, step.fit(training)])

    def apply(self, block: Floats, span: slice = slice(0, None)) -> Floats:
        """A gap stays a gap. It is bridged meanwhile, so that it does not spoil the rest of its row."""
        if not self.steps:
            return block
        gaps = np.isnan(block)
        if gaps.any():
            block = self._bridged(block, gaps)
        for index, step in enumerate(self.steps):
            with np.errstate(all="ignore"):
                block = step.apply(block)
            if not np.isfinite(block).all():
                row, column = np.argwhere(~np.isfinite(block))[0]
                raise Inapplicable(step, span.start + int(row), int(self._sources_after(index + 1)[column]))
        if gaps.any():
            block[gaps[:, self.sources]] = np.nan
        return block

    def _sources_after(self, count: int) -> Ints:
        sources: Ints = np.arange(len(self.inputs))
        for step in self.steps[:count]:
            outputs = step.outputs()
            if outputs:
                sources = sources[outputs[1]]
        return sources

    def _bridged(self, block: Floats, gaps: np.ndarray) -> Floats:
        bridged = np.where(gaps, self.typical, block)
        if self.is_spectrum:
            for row in np.flatnonzero(gaps.any(axis=1) & ~gaps.all(axis=1)):
                lost, known = np.flatnonzero(gaps[row]), np.flatnonzero(~gaps[row])
                bridged[row, lost] += np.interp(lost, known, (block[row] - self.typical)[known])
        return bridged
