"""Hashes each column of a table, and its first two together, as an index of LSH Ensemble needs them."""

import sys

import pandas as pd
from datasketch import MinHash

BATCH = 2_000


def signature(column: pd.Series) -> MinHash:
    values = [value.encode() for value in column.unique().tolist()]
    sketch = MinHash(num_perm=128)
    for start in range(0, len(values), BATCH):
        sketch.update_batch(values[start : start + BATCH])
    return sketch


table = pd.read_csv(sys.argv[1], dtype=str)
for column in [*(table[name] for name in table.columns), table["c0"] + " " + table["c1"]]:
    print(signature(column).count())
