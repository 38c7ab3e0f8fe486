-- More distinct strings than one dictionary holds.
CREATE TABLE t (id UInt32, s String) ENGINE = MergeTree ORDER BY id SETTINGS min_bytes_for_wide_part = 0;
INSERT INTO t SELECT number, toString(intDiv(number, 2) % 280000) FROM numbers(600000);
INSERT INTO t VALUES (5, '279999');
SELECT count(), sum(id) FROM t WHERE s IN ('7', '279999') OR s LIKE '%77777';
OPTIMIZE TABLE t FINAL;
SELECT s, count() AS n FROM t GROUP BY s ORDER BY n DESC, s DESC LIMIT 2;
SELECT id, s FROM t WHERE id > 500000 ORDER BY s, id LIMIT 3;
