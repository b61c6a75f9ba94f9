"""Paired permutation tests with SciPy. Usage: scipy_compare.py A.csv B.csv DRAWS

Prints the seconds spent in permutation_test alone, so that they can be scaled to 9,999 draws.
"""
import sys
import time

import numpy as np
import pandas as pd
from scipy import stats

a, b = (pd.read_csv(path, index_col="id") for path in sys.argv[1:3])
differences = (b - a).dropna()
started = time.perf_counter()
for metric in differences:
    stats.permutation_test((differences[metric].to_numpy(),), np.mean, permutation_type="samples",
                           vectorized=True, n_resamples=int(sys.argv[3]), batch=50, rng=1)
print(time.perf_counter() - started)
