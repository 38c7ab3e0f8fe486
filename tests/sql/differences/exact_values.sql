-- Staffa differs from ClickHouse here on purpose, so the reference is not ClickHouse's.
SELECT toDecimal64('0.07', 2) BETWEEN 0.06 - 0.01 AND 0.06 + 0.01, toDecimal64(19.99, 2), toDecimal64('0.07', 2) IN (0.07);
-- ClickHouse reads 200 as an Int8 here, and gives 8.
SELECT intDiv(materialize(200), -7);
SELECT avg(materialize(18446744073709551615)) FROM numbers(2);
SELECT toDecimal128('99999999999999999999999999999999999999', 0) * 10; -- { serverError DECIMAL_OVERFLOW }
SELECT materialize(toDecimal128('99999999999999999999999999999999999999', 0)) AS x, x + x; -- { serverError DECIMAL_OVERFLOW }
SELECT materialize(toDecimal32(999999999, 0)) AS x, x + x + x; -- { serverError DECIMAL_OVERFLOW }
SELECT materialize(toDecimal32(999999999, 0)) AS x, -x - x - x; -- { serverError DECIMAL_OVERFLOW }
SELECT sum(toDecimal128('99999999999999999999999999999999999999', 0)) FROM numbers(4); -- { serverError DECIMAL_OVERFLOW }
SELECT toDate('2023-02-30'); -- { serverError CANNOT_PARSE_DATE }
CREATE TABLE t (n UInt8) ENGINE = MergeTree ORDER BY n;
INSERT INTO t VALUES (1), (300); -- { serverError VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE }
INSERT INTO t SELECT number FROM numbers(300); -- { serverError VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE }
-- A failed INSERT leaves nothing, even after it has written parts.
INSERT INTO t SELECT throwIf(number = 90000) FROM numbers(100000) SETTINGS min_insert_block_size_rows = 1000; -- { serverError FUNCTION_THROW_IF_VALUE_IS_NON_ZERO }
SELECT count() FROM t;
