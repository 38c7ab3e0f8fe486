-- Whole granules are answered from their statistics, and the rest are read.
CREATE TABLE t (k UInt32, a Int8, b Int64, d Date, p Decimal(9, 2), n Nullable(Int16), e Array(UInt8)) ENGINE = MergeTree ORDER BY k SETTINGS index_granularity = 16;
SELECT count(), sum(a), min(b), max(d), avg(p) FROM t;
INSERT INTO t (k, a, b) VALUES (1000, -7, 5);
SELECT count(), sum(a), min(a), max(a), avg(b) FROM t;
INSERT INTO t (k, a, b) VALUES (1001, 3, -5);
SELECT count(), sum(a), min(a), max(a), avg(b) FROM t;
INSERT INTO t SELECT number, number * 37 % 251 - 128, intDiv(toInt64(intHash64(number)), 1024), toDate('2020-01-01') + number % 90, toDecimal32(number % 700, 2) / 100 - 3, nullIf(number % 9, 4), [] FROM numbers(1000);
SELECT count(), sum(a), min(a), max(a), sum(b), min(b), max(b), min(d), max(d), sum(p), min(p), round(avg(a), 9), round(avg(p), 9) FROM t;
SELECT count(), sum(a), sum(b), min(k), max(k), sum(k + 1) FROM t WHERE k BETWEEN 21 AND 777;
SELECT count(), sum(a), max(b) FROM t WHERE k > 100 AND a != 0;
SELECT count(), sum(a), min(d) FROM t WHERE k > 5000;
SELECT count(n), sum(n), min(n), sum(a) FROM t;
SELECT sum(a), uniqExact(a), sumIf(k, a > 0) FROM t;
-- A granule may have no elements at all.
SELECT count(), max(e) FROM t WHERE empty(e);
