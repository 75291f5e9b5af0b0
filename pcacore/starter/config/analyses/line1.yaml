# A model of good batches. Afterwards, judge a new week by it:
#   pcacore run data/week12.csv --model reports/line1/v001
data: data/line1.csv
title: Tablet line 1, good batches
credit: Simulated for this example.
