data: data/benzene_xylene.csv
title: Benzene and xylene by gas chromatography
credit: >-
  Example 6-3 of a Chinese teaching text on PCA. The text's data table is lost; these eight rows are a
  reconstruction that reproduces every statistic it prints.
columns: {id: sample}
scaling: [center, autoscale]
