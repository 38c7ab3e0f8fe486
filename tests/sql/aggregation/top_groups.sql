CREATE TABLE t (k UInt32, s String, v UInt8) ENGINE = MergeTree ORDER BY tuple();
INSERT INTO t SELECT if(number % 10 = 0, number % 70, number % 150000) AS k, toString(k), number % 5 FROM numbers(180000);
SELECT k, count() AS n FROM t GROUP BY k ORDER BY n DESC, k LIMIT 4 OFFSET 5;
SELECT count() AS n FROM t GROUP BY s ORDER BY n DESC LIMIT 3 OFFSET 6;
SELECT k, sum(v) AS total FROM t GROUP BY k HAVING count() = 2 ORDER BY total DESC, k DESC LIMIT 3;
SELECT s, count() FROM t GROUP BY s ORDER BY s LIMIT 3;
SELECT k, uniqExact(v) AS u FROM t GROUP BY k ORDER BY u, k LIMIT 2;
-- Any groups may pass a LIMIT without ORDER BY, but each must be whole.
SELECT count(), min(n), max(n) FROM (SELECT count() AS n FROM numbers(210000) GROUP BY number % 70000 LIMIT 10 OFFSET 5);
-- A few frequent keys among many rare ones, with ties at the limit and counts beyond 16 bits.
SELECT if(number % 3 = 0, 7, if(number % 50 = 1, number % 40, intHash64(number))) AS k, count() AS n, sum(number) FROM numbers(400000) GROUP BY k ORDER BY n DESC, k LIMIT 4;
SELECT n FROM (SELECT toString(if(number % 100 = 0, intDiv(number, 1700), intHash64(intDiv(number, 2)))) AS k, countIf(number % 7 != 0) AS n FROM numbers(400000) GROUP BY k ORDER BY n DESC LIMIT 2 OFFSET 130);
