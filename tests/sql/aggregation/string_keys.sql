-- Large dictionaries, in several parts that share most of their strings. There are enough for hashes of 32 bits to collide.
CREATE TABLE t (s String, k UInt8, v UInt32) ENGINE = MergeTree ORDER BY tuple();
SYSTEM STOP MERGES t;
INSERT INTO t SELECT concat('key-', toString(number % 190000)), number % 3, number FROM numbers(200000);
INSERT INTO t SELECT 'key-7', 1, 1 FROM numbers(10);
INSERT INTO t SELECT concat('key-', toString(number * 3 % 330000)), number % 2, number FROM numbers(120000);
SELECT count(), sum(cityHash64(s, n, m)) FROM (SELECT s, count() AS n, max(v) AS m FROM t GROUP BY s);
SELECT count(), sum(cityHash64(k, s, n)) FROM (SELECT k, s, sum(v) AS n FROM t GROUP BY k, s);
SELECT s, count() AS n, min(v) FROM t GROUP BY s ORDER BY n DESC, s LIMIT 3;
SELECT k, uniqExact(s) FROM t GROUP BY k ORDER BY k;
-- A function's results may repeat within a dictionary.
SELECT substring(s, 1, 5) AS head, count(), min(s), max(s) FROM t GROUP BY head ORDER BY head;
SELECT count(), sum(cityHash64(head, n)) FROM (SELECT substring(s, 1, 9) AS head, count() AS n FROM t GROUP BY head);
