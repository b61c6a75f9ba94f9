"""Loads each run and prints its mean. Usage: pandas_means.py RUN.csv..."""
import sys

import pandas as pd

print(pd.Series({path: pd.read_csv(path)["score"].mean() for path in sys.argv[1:]}).sort_values())
