data: data/three_variables.xlsx
title: Three correlated variables
credit: >-
  Example 6-2 of a Chinese teaching text on PCA. The text's data table is lost; this one is constructed to have
  the statistics it prints.
components: 85%
