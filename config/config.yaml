analyses: ["config/analyses/*.yaml"]

# Settings for every analysis; an analysis file overrides them.
# defaults:
#   author: QC laboratory
