"""The Snakemake workflow. This file lets it ship inside the package, as `pcacore.workflow`."""

from pathlib import Path

SNAKEFILE = str(Path(__file__).with_name("Snakefile"))
