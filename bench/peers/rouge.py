"""ROUGE-1, 2 and L with rouge-score. Usage: rouge.py REFERENCE.jsonl OUTPUT.jsonl COUNT

Scores the first COUNT items, and prints the seconds spent scoring, so that they can be scaled.
"""
import itertools
import json
import sys
import time

from rouge_score.rouge_scorer import RougeScorer

references, outputs = ([json.loads(line)["output"] for line in itertools.islice(open(path), int(sys.argv[3]))] for path in sys.argv[1:3])
scorer = RougeScorer(["rouge1", "rouge2", "rougeL"], use_stemmer=True)
started = time.perf_counter()
for reference, output in zip(references, outputs):
    scorer.score(reference, output)
print(time.perf_counter() - started)
