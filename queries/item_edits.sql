-- The proposals that a run made in one document, in the order of its text.
-- internal
-- param: run   int  its step
-- param: item  int  its id
SELECT DISTINCT number, start_byte, end_byte, outcome, original, proposed, edit, message
FROM record_texts WHERE run_id = :run AND item_id = :item AND kind = 'proposal' ORDER BY start_byte NULLS LAST, number;
