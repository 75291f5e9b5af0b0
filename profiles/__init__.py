"""Snakemake profiles. This file lets them ship inside the package, as `pcacore.profiles`."""
