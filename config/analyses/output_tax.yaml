data: data/output_tax.csv
title: Output value and tax of five enterprises
credit: A worked example from a Chinese teaching text on PCA.
columns: {id: enterprise}
