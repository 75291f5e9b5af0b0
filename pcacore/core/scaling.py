"""The scalings of the variables. The settings import this, so it does without NumPy."""

from typing import Literal

Scaling = Literal["center", "autoscale", "pareto"]
# The power of its standard deviation that a centred variable is divided by.
POWERS: dict[Scaling, float] = {"center": 0.0, "autoscale": 1.0, "pareto": 0.5}
