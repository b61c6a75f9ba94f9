-- What names the right choice of some items, and how that is read.
-- internal
-- param: items  json  a JSON array of [run step, item id, the reference that its list goes by]
SELECT j.key AS place, c.reference, c.naming FROM json_each(:items) j CROSS JOIN _right_choice(j.value ->> 0, j.value ->> 1, j.value ->> 2) c;
