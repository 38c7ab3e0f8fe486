-- { fastPathsOnly }
-- Plans are Staffa's own, so the reference is not ClickHouse's.
CREATE TABLE t (id UInt32, k UInt8, s String) ENGINE = MergeTree ORDER BY id;
EXPLAIN SELECT s FROM (SELECT * FROM t WHERE k = 1) WHERE id > 5;
EXPLAIN SELECT * FROM t ORDER BY k DESC LIMIT 3;
EXPLAIN SELECT id, id + 1, sum(k + 1) FROM t GROUP BY id, id + 1;
EXPLAIN SELECT s, count() AS n FROM t GROUP BY s ORDER BY n DESC LIMIT 3;
EXPLAIN SELECT s, count() FROM t GROUP BY s LIMIT 3;
