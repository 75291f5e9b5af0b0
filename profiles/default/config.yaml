# Snakemake loads this profile by itself. It changes no result, and nothing about which rules run again.
keep-going: true  # a bad analysis fails alone
nolock: true  # Snakemake's lock outlives a killed run; pcacore takes one that does not
rerun-incomplete: true
force-use-threads: true  # a process for each step would cost seconds
scheduler: greedy
max-jobs-per-timespan: 100000/0s
