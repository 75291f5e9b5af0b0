"""What a transform is, and how one fails."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Literal, Self, TypeVar

import numpy as np

from pcacore.core.arrays import Floats, Ints, at_random
from pcacore.core.blocks import Matrix

R = TypeVar("R")
# What a sample must have for a transform to apply to it.
Need = Literal["positive_values", "no_negative_values", "spread", "positive_size"]
AxisProblem = Literal["absent", "too_short", "uneven", "no_points", "too_many_points"]


@dataclass(frozen=True)
class Training:
    """The fitted samples, as they reach a transform."""

    given: Matrix
    so_far: Callable[[Floats, slice], Floats]  # the transforms before it
    axis: Floats | None
    width: int

    def sample(self, cells: int) -> Floats:
        """All the rows or, beyond so many cells, a seeded choice."""
        rows = at_random(self.given.n, max(100, cells // self.given.p), seed=0)
        try:
            return np.vstack(list(self.given.with_rows(rows).map(self.so_far)))
        except Inapplicable as failure:
            raise Inapplicable(failure.transform, int(rows[failure.row]), failure.column) from None

    def map(self, function: Callable[[Floats], R]) -> Iterator[R]:
        """`function` of each block of rows."""
        return self.given.map(lambda block, span: function(self.so_far(block, span)))


@dataclass(frozen=True, kw_only=True)
class Transform(ABC):
    """A subclass's own fields are its options, as the settings name them."""

    name: ClassVar[str]  # in the settings and in model.json
    needs: ClassVar[Need] = "positive_size"
    # What `fit` learns.
    reference: Floats | None = None  # a typical row
    axis: Floats | None = None  # of the columns that it takes, if it changes them
    gaps: list[int] = field(default_factory=list)  # the columns at which a new segment of the axis begins

    @property
    def options(self) -> dict[str, Any]:
        """As the settings give them."""
        return {own.name: getattr(self, own.name) for own in fields(self)[len(fields(Transform)) :]}

    def fit(self, training: Training) -> Self:
        """With what it learns from the fitted samples."""
        return self

    def outputs(self) -> tuple[Floats, Ints] | None:
        """If it changes the columns: the new axis, and for each point the nearest of the old."""
        return None

    @abstractmethod
    def apply(self, rows: Floats) -> Floats:
        """Complete rows, transformed. Where there is no result, the cell at fault is not finite."""


class Inapplicable(ArithmeticError):
    """A transform has no result for a cell."""

    def __init__(self, transform: Transform, row: int, column: int) -> None:
        self.transform = transform
        self.row = row
        self.column = column


class UnfitAxis(ValueError):
    """A transform cannot work along this axis."""

    def __init__(self, transform: Transform, problem: AxisProblem, first: float = 0, last: float = 0) -> None:
        self.transform = transform
        self.problem = problem
        self.first = first  # the ends of the stretch that is concerned
        self.last = last
