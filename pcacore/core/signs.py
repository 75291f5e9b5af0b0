"""Which way a component points, which the arithmetic leaves open."""

import numpy as np

from pcacore.core.arrays import Floats

SIGN_TIE = 1e-6


def signs(vectors: Floats) -> Floats:
    """The signs that make each column's largest element positive; among near ties, the first."""
    size = np.abs(vectors)
    deciding = np.argmax(size >= size.max(axis=0) * (1 - SIGN_TIE), axis=0)
    return np.where(vectors[deciding, np.arange(vectors.shape[1])] < 0, -1.0, 1.0)


def benefit_signs(loadings: Floats, directions: Floats) -> Floats:
    """The signs that make each component's loadings sum to a positive number, once lower-is-better is reversed."""
    turned = loadings * directions[:, None]
    sums = turned.sum(axis=0)
    return np.where(np.abs(sums) > 1e-7 * np.abs(turned).sum(axis=0), np.sign(sums), signs(turned))
