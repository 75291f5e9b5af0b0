data: data/wine.csv
title: Wine cultivars
credit: Wine, by Aeberhard and Forina; UCI Machine Learning Repository, CC BY 4.0, as distributed with scikit-learn.
columns:
  id: sample
  groups: [cultivar]
