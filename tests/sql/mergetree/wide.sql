CREATE TABLE t (id UInt32, k UInt8, s String, time DateTime, n Nullable(Int16), a Array(UInt8), p Tuple(UInt8, Nullable(String)), x Decimal(9, 2) CODEC(ZSTD(1))) ENGINE = MergeTree ORDER BY (k, id) SETTINGS index_granularity = 7, min_bytes_for_wide_part = 0;
SYSTEM STOP MERGES t;
INSERT INTO t SELECT number, number % 7, concat('v', toString(number % 23)), 1704067200 + number * 600, nullIf(number % 13, 4), range(number % 4), (number % 2, nullIf(toString(number % 3), '0')), number % 20 / 4 FROM numbers(300, 599);
INSERT INTO t SELECT number, number % 7, concat('v', toString(number % 23)), 1704067200 + number * 600, nullIf(number % 13, 4), range(number % 4), (number % 2, nullIf(toString(number % 3), '0')), number % 20 / 4 FROM numbers(300);
INSERT INTO t SELECT number, number % 7, concat('v', toString(number % 23)), 1704067200 + number * 600, nullIf(number % 13, 4), range(number % 4), (number % 2, nullIf(toString(number % 3), '0')), number % 20 / 4 FROM numbers(899, 1);
SELECT count(), sum(rows), any(part_type) FROM system.parts WHERE table = 't' AND active;
SELECT count(), min(id), max(id), sum(cityHash64(id, k, s, toString(time), ifNull(n, -1), toString(a), toString(p), toString(x))) FROM t;
SELECT count(), sum(id) FROM t WHERE k = 3 AND id BETWEEN 100 AND 700;
SELECT count(), sum(id) FROM t WHERE k IN (0, 6, 300) OR id > 890;
SELECT count(), sum(id) FROM t WHERE NOT (k < 5) AND s LIKE 'v1%';
SELECT count(), sum(id) FROM t WHERE toDate(time) = '2024-01-03' AND n IS NOT NULL;
SELECT count(), sum(id) FROM t WHERE (k, id) > (5, 800) AND has(a, 1) AND p.1 = 0;
SELECT count(), sum(id) FROM t PREWHERE n > 10 WHERE x < 2.5;
SELECT count() FROM t WHERE k > 6;
SELECT k, uniqExact(s), sum(n), max(time) FROM t GROUP BY k ORDER BY k DESC LIMIT 2;
SELECT * FROM t WHERE s != 'v0' ORDER BY time DESC LIMIT 2;

SYSTEM START MERGES t;
OPTIMIZE TABLE t FINAL;
SELECT count(), sum(rows), any(part_type) FROM system.parts WHERE table = 't' AND active;
SELECT count(), min(id), max(id), sum(cityHash64(id, k, s, toString(time), ifNull(n, -1), toString(a), toString(p), toString(x))) FROM t;
SELECT count(), sum(id) FROM t WHERE k = 3 AND id BETWEEN 100 AND 700;
SELECT count(), sum(id) FROM t WHERE k IN (0, 6, 300) OR id > 890;
SELECT count(), sum(id) FROM t WHERE NOT (k < 5) AND s LIKE 'v1%';
SELECT count(), sum(id) FROM t WHERE toDate(time) = '2024-01-03' AND n IS NOT NULL;
SELECT count(), sum(id) FROM t WHERE (k, id) > (5, 800) AND has(a, 1) AND p.1 = 0;
SELECT count(), sum(id) FROM t PREWHERE n > 10 WHERE x < 2.5;
SELECT count() FROM t WHERE k > 6;
SELECT k, uniqExact(s), sum(n), max(time) FROM t GROUP BY k ORDER BY k DESC LIMIT 2;
SELECT * FROM t WHERE s != 'v0' ORDER BY time DESC LIMIT 2;

TRUNCATE TABLE t;
SELECT count() FROM t;
DROP TABLE t;
SELECT * FROM t; -- { serverError UNKNOWN_TABLE }
