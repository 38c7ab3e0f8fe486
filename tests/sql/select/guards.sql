-- A branch runs only for the rows that take it.
SELECT if(number = 0, -1, intDiv(10, number)), number != 0 AND 10 % number = 0, number = 0 OR intDiv(2, number) = 1 FROM numbers(4);
SELECT multiIf(number = 0, 0, intDiv(4, number) = 4, 1, intDiv(4, number - 1)) FROM numbers(4);
SELECT CASE WHEN number > 5 THEN throwIf(number >= 0) ELSE 7 END FROM numbers(2);
SELECT if(0, intDiv(1, 0), 2);
SELECT intDiv(6, nullIf(number, 0)), toUInt8(if(number = 0, NULL, '7')) FROM numbers(2);
SELECT intDiv(6, number) FROM numbers(3) WHERE number > 0;
SELECT count() FROM (SELECT number FROM numbers(4) WHERE number > 0) WHERE intDiv(6, number) > 2;
SELECT if(number > 0, intDiv(6, number), 0) + if(number > 1, intDiv(6, number), 0) FROM numbers(3);
-- The dictionary holds 'x', which no selected row uses.
CREATE TABLE t (id UInt32, s LowCardinality(String), plain String, n UInt8) ENGINE = MergeTree ORDER BY id SETTINGS index_granularity = 64, min_bytes_for_wide_part = 0;
INSERT INTO t SELECT number, ['x', '1', '22'][number % 3 + 1] AS s, s, number % 3 FROM numbers(3000);
SELECT sum(toUInt8(plain)), sum(intDiv(6, n)) FROM t WHERE id % 3 != 0;
SELECT sum(toUInt8(s)) FROM t WHERE s != 'x';
SELECT count() FROM t WHERE plain != 'x' AND toUInt8(plain) > 1;
SELECT count() FROM t WHERE id % 3 != 0 AND toUInt8(plain) > 1 AND intDiv(6, n) = 3;
SELECT sum(if(plain = 'x', 0, toUInt8(plain))), sum(if(id % 3 = 0, 0, toUInt8(plain))) FROM t;
SELECT toUInt8(plain) AS k, count() FROM t WHERE n > 0 GROUP BY k ORDER BY k;
SELECT toUInt8(plain) FROM t WHERE n > 0 ORDER BY toUInt8(plain) DESC, id LIMIT 2;
SELECT sum(toUInt8(plain)) FROM t; -- { serverError CANNOT_PARSE_TEXT }
