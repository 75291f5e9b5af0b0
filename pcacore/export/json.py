"""What the published JSON files have in common."""

from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, PlainSerializer, PlainValidator, WithJsonSchema

from pcacore.core.arrays import Floats

FloatArray = Annotated[
    Floats,
    PlainValidator(lambda given: np.asarray(given, dtype=np.float64)),
    PlainSerializer(lambda array: array.tolist()),
    WithJsonSchema({"type": "array", "items": {"type": ["number", "array", "null"]}}),
]


class Published(BaseModel):
    """A part of a published file. A field that earlier formats lack has a default, and null stands for NaN."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    @classmethod
    def of(cls, source: object, **others: object) -> Self:
        """From the source's attributes of the same names, but for the fields that are given."""
        return cls(**{name: getattr(source, name) for name in cls.model_fields if name not in others}, **others)

    def as_bytes(self, indent: int | None = 1) -> bytes:
        """Strict JSON, of the fields that were given."""
        return self.model_dump_json(indent=indent, exclude_unset=True).encode() + b"\n"
