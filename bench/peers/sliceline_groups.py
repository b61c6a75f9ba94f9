"""The worst slices of two runs, by the sliceline package. Usage: sliceline_groups.py OLD.csv NEW.csv [MAX_CONDITIONS]"""
import sys

import pandas as pd
from sliceline.slicefinder import Slicefinder

old, new = (pd.read_csv(path, index_col="id") for path in sys.argv[1:3])
fields = old.drop(columns="correct")
fields["price"] = pd.qcut(fields.price, 10, labels=False)
losses = (old.correct - new.correct.reindex(old.index)).clip(lower=0)
depth = {"max_l": int(sys.argv[3])} if len(sys.argv) > 3 else {}
finder = Slicefinder(alpha=0.95, k=5, verbose=False, **depth).fit(fields.astype(str), losses)
print(finder.top_slices_)
