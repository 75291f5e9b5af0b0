"""A plain fit of some rows, for the methods that fit again and again."""

import numpy as np

from pcacore.core.arrays import Floats
from pcacore.core.model import Subspace
from pcacore.core.moments import Moments, scale_for
from pcacore.core.scaling import Scaling
from pcacore.core.solvers import leading


def refit(rows: Floats, scaling: Scaling, k: int) -> Subspace:
    """Means and scales are fitted afresh too."""
    z = rows.copy()
    moments = Moments.of_block(z)
    sd = np.where(moments.constant, 0, moments.sd)
    scale = scale_for(scaling, sd)
    np.subtract(rows, moments.mean, out=z)
    z /= scale
    eigenvalues, vectors = leading(z, k)
    return Subspace(scaling, moments.mean, scale, (sd / scale) ** 2, eigenvalues, vectors, len(eigenvalues))
