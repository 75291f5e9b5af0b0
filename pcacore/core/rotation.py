"""Kaiser's varimax rotation."""

from itertools import combinations

import numpy as np

from pcacore.core.arrays import Floats, ratio


def varimax(loadings: Floats, tolerance: float = 1e-11) -> Floats:
    """The rotation matrix, its columns sorted by the variance they carry.

    Planes are turned one at a time, as in SPSS. The common SVD iteration never leaves a symmetric start,
    which every two-variable table has.
    """
    k = loadings.shape[1]
    normal, rotation = ratio(loadings, np.linalg.norm(loadings, axis=1, keepdims=True)), np.eye(k)
    for _ in range(2000):
        largest = 0.0
        for a, b in combinations(range(k), 2):
            doubled = (normal[:, a] + 1j * normal[:, b]) ** 2
            pull = doubled @ doubled - doubled.sum() ** 2 / len(doubled)
            if abs(pull) > 1e-12:
                angle = float(np.angle(pull)) / 4
                turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
                normal[:, [a, b]], rotation[:, [a, b]] = normal[:, [a, b]] @ turn, rotation[:, [a, b]] @ turn
                largest = max(largest, abs(angle))
        if largest < tolerance:
            break
    variances = ((loadings @ rotation) ** 2).sum(axis=0)
    return rotation[:, np.argsort(-variances.astype(np.float32), kind="stable")]
