"""model.json: all that is needed to project and judge new samples."""

from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import Field

from pcacore import FORMAT
from pcacore.core.model import HeldOutliers, Limits, Model
from pcacore.core.rotation import Rotation
from pcacore.core.scaling import Scaling
from pcacore.core.transforms import BY_NAME
from pcacore.core.transforms.chain import TransformChain
from pcacore.export.json import FloatArray, Published


class TransformRecord(Published):
    """One transform, with what it learnt."""

    name: str
    options: dict[str, Any]
    reference: FloatArray | None
    axis: FloatArray | None = Field(None, description="Of the columns that it takes, if it changes them.")
    gaps: list[int] = []


class ChainRecord(Published):
    """From the variables as read to those of the model."""

    inputs: list[str]
    steps: list[TransformRecord]
    typical: FloatArray = Field(description="Each input's mean, which stands in for a gap while transforms apply.")
    is_spectrum: bool
    half_minima: FloatArray | None = Field(description="What a gap means, if gaps are non-detects.")


class RotationRecord(Published):
    """The rotation of the retained components."""

    method: str
    matrix: FloatArray = Field(description="Takes their loadings to the rotated ones.")


class ModelFile(Published):
    """A fitted model of one scaling."""

    format: int
    mean: FloatArray
    scale: FloatArray = Field(description="What each centred variable is divided by.")
    variances: FloatArray = Field(description="Of the scaled variables.")
    eigenvalues: FloatArray
    eigenvectors: FloatArray = Field(description="A row for each variable. There may be more than k columns.")
    k: int = Field(description="The number of retained components.")
    scaling: Scaling
    variables: list[str]
    transforms: ChainRecord
    n: int
    alpha: float
    limits: Limits = Field(description="For the fitted samples.")
    new_limits: Limits
    new_outlier_limits: Limits
    cloud: FloatArray = Field(description="The first two scores of some fitted samples.")
    units: dict[str, str]
    has_samples: bool = Field(description="False for the fit of a matrix.")
    limit_methods: dict[str, str] = {}
    correlation_times: FloatArray = Field(default_factory=lambda: np.empty(0), description="Of each score, T² and Q.")
    outliers: HeldOutliers | None = None
    constants: dict[str, float | None] = Field({}, description="Null for a variable that was never detected.")
    signs: FloatArray = Field(default_factory=lambda: np.empty(0), description="1 or -1 if all values had it.")
    rotation: RotationRecord | None = None


def model_bytes(model: Model) -> bytes:
    """The model as model.json."""
    chain = ChainRecord.of(model.transforms, steps=[TransformRecord.of(step) for step in model.transforms.steps])
    rotation = model.rotation and RotationRecord.of(model.rotation)
    return ModelFile.of(model, format=FORMAT, transforms=chain, rotation=rotation).as_bytes(indent=None)


def read_model(data: bytes) -> Model:
    """The model that model.json holds, in any format."""
    stored = ModelFile.model_validate_json(data)
    steps = [
        BY_NAME[step.name](**step.options, reference=step.reference, axis=step.axis, gaps=step.gaps)
        for step in stored.transforms.steps
    ]
    chain: dict[str, Any] = dict(stored.transforms, steps=steps)
    content: dict[str, Any] = dict(stored, transforms=TransformChain(**chain), rotation=None)
    del content["format"]
    model = Model(**content)
    if stored.rotation is None:
        return model
    loadings = model.loadings[:, : model.k]
    return replace(
        model, rotation=Rotation(stored.rotation.method, stored.rotation.matrix, loadings, model.total_variance)
    )
