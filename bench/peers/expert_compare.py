"""What an expert would write: DuckDB loads and joins, and one matrix product resamples all metrics.

Usage: expert_compare.py A.csv B.csv
"""
import sys

import duckdb
import numpy as np

DRAWS = 9999
a, b = duckdb.read_csv(sys.argv[1]), duckdb.read_csv(sys.argv[2])
metrics = [name for name in a.columns if name != "id"]
joined = duckdb.sql("SELECT " + ", ".join(f"b.{m} - a.{m} AS {m}" for m in metrics) + " FROM a JOIN b USING (id)").fetchnumpy()
d = np.column_stack([joined[m] for m in metrics])
n, total, d32 = len(d), d.sum(0), d.astype(np.float32)
rng, hits = np.random.default_rng(1), np.zeros(len(metrics))
batch = max(16, 2_000_000 // n)
for done in range(0, DRAWS, batch):
    size = min(batch, DRAWS - done)
    flips = np.unpackbits(rng.integers(0, 256, (size, (n + 7) // 8), dtype=np.uint8), axis=1, count=n)
    hits += (np.abs(total - 2 * (flips.astype(np.float32) @ d32)) >= np.abs(total)).sum(0)
for row in zip(metrics, d.mean(0), 1.96 * d.std(0, ddof=1) / np.sqrt(n), (hits + 1) / (DRAWS + 1)):
    print(*row)
