-- The sentences or documents on which a candidate's edits are worse than the baseline's, the costliest first.
-- F0.5 is a ratio of sums, so an item's own ratio can mislead: a needless edit to a correct sentence leaves it at 0.
-- cost is what the candidate's pooled F0.5 would gain if it had the baseline's counts on that item alone.
-- param: baseline   run       to compare against
-- param: candidate  run       under test
-- param: limit      count=20  items to show
-- heading: baseline, candidate, overall
WITH paired AS MATERIALIZED (
  SELECT c.item, c.item_id, b.run_id AS baseline_id, c.run_id AS candidate_id, b.step AS baseline_step, c.step AS candidate_step,
         format('%d/%d/%d', b.tp, b.fp, b.fn) AS baseline_tp_fp_fn, format('%d/%d/%d', c.tp, c.fp, c.fn) AS candidate_tp_fp_fn,
         1.25 * sum(c.tp) OVER () AS above, sum(1.25 * c.tp + c.fp + 0.25 * c.fn) OVER () AS below,
         1.25 * (b.tp - c.tp) AS more_above, 1.25 * (b.tp - c.tp) + b.fp - c.fp + 0.25 * (b.fn - c.fn) AS more_below
  FROM edit_counts c JOIN edit_counts b ON b.run = :baseline AND b.item_id = c.item_id
  WHERE c.run = :candidate
    AND (SELECT input_id FROM members WHERE step_id = b.run_id AND item_id = b.item_id)
      = (SELECT input_id FROM members WHERE step_id = c.run_id AND item_id = c.item_id)),
costed AS (
  SELECT *, coalesce((above + more_above) / (below + more_below), 0) - coalesce(above / below, 0) AS cost, count(*) OVER () AS shared FROM paired),
worst AS (
  SELECT *, count(*) OVER () AS worse FROM costed p
  -- MaxMatch may choose another annotator for the same output.
  WHERE cost > 1e-12 AND NOT EXISTS (SELECT 1 FROM outputs b JOIN outputs c USING (item_id, output_id)
                                     WHERE b.step_id = p.baseline_id AND c.step_id = p.candidate_id AND item_id = p.item_id)
  ORDER BY cost DESC, item LIMIT coalesce(:limit, 20))
SELECT :baseline AS baseline, :candidate AS candidate, format('worse on %d of %d items with the same input', worse, shared) AS overall,
       item, baseline_tp_fp_fn, candidate_tp_fp_fn, cost,
       (SELECT group_concat(edit, ', ' ORDER BY number) FROM record_texts
        WHERE run = :candidate AND item_id = w.item_id AND kind = 'proposal' AND number <= 5) AS candidate_edits
FROM worst w
ORDER BY cost DESC, item;
