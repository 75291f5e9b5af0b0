# From the checkout: conda env create --file workflow/envs/pcacore.yaml
# The rules run inside Snakemake's own process, so one environment holds both.
name: pcacore
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python >=3.11
  - pip
  - openssh
  - pip:
      - ../..
