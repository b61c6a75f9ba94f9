"""The worst slices of two runs, by the sliceline package. Usage: sliceline_groups.py OLD.csv NEW.csv MAX_CONDITIONS

With its default of 4 conditions it asks for 53 GB on the benchmark's data.
"""
import sys

import pandas as pd
from sliceline.slicefinder import Slicefinder

old, new = (pd.read_csv(path, index_col="id") for path in sys.argv[1:3])
fields = old.drop(columns="correct")
fields["price"] = pd.qcut(fields.price, 10, labels=False)
losses = (old.correct - new.correct.reindex(old.index)).clip(lower=0)
finder = Slicefinder(alpha=0.95, k=5, max_l=int(sys.argv[3]), verbose=False).fit(fields.astype(str), losses)
print(finder.top_slices_)
