"""Write a benchmark table: ten latent factors, noise, uneven scales, an ID column.

Usage: python make_table.py ROWS COLUMNS OUT.csv [SEED]
"""

import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

rows, columns, out = int(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
rng = np.random.default_rng(int(sys.argv[4]) if len(sys.argv) > 4 else 0)
factors = min(10, max(1, columns // 4))
mixing = rng.normal(size=(factors, columns)) * np.geomspace(3, 0.7, factors)[:, None]
scale, offset = rng.lognormal(size=columns), rng.uniform(0, 100, columns)
names = ["sample", *(f"v{j}" for j in range(columns))]
step = max(1, 25_000_000 // columns)

with Path(out).open("wb") as sink:
    sink.write((",".join(names) + "\n").encode())
    for start in range(0, rows, step):
        n = min(step, rows - start)
        block = rng.normal(size=(n, factors)) @ mixing + rng.normal(size=(n, columns))
        block = np.asfortranarray(np.round(block * scale + offset, 5))
        ids = pa.array([f"s{i}" for i in range(start, start + n)])
        table = pa.table([ids, *block.T], names=names)
        csv.write_csv(table, sink, csv.WriteOptions(include_header=False, quoting_style="none"))
