CREATE TABLE t (id UInt8, k UInt8, i Int16, n Nullable(Int32), f Nullable(Float64), x Decimal(9, 2), s LowCardinality(Nullable(String)), d Date, a Array(UInt8)) ENGINE = MergeTree ORDER BY id;
INSERT INTO t VALUES (1, 0, -5, NULL, 1.5, 1.25, 'b', '2024-01-02', [1]), (2, 0, 7, 4, NULL, -3.5, NULL, '2023-01-01', []), (3, 0, 7, 4, 2.5, 1.25, 'a', '2024-01-02', [1]), (4, 0, 3, -2, -1, 9, 'a', '2025-05-05', [0, 2]), (5, 1, 0, NULL, NULL, 0, NULL, '1970-01-01', []), (6, 2, 32767, 2147483647, 8, 0.01, '', '2149-06-06', [255]);

SELECT k, count(n), count(s), count(a), count(NULL) FROM t GROUP BY k ORDER BY k;
SELECT k, countIf(n, n > 0), countIf(s, n > 0), countIf(a, n > 0), countIf(NULL, n > 0) FROM t GROUP BY k ORDER BY k;
SELECT countIf(n, id > 9), countIf(s, id > 9), countIf(a, id > 9), countIf(NULL, id > 9) FROM t;
SELECT k, count(DISTINCT n), count(DISTINCT s), count(DISTINCT a), count(DISTINCT NULL) FROM t GROUP BY k ORDER BY k;
SELECT toTypeName(count(n)), toTypeName(count(s)), toTypeName(count(a)), toTypeName(count(NULL)) FROM t;

SELECT k, sum(i), sum(n), sum(f), sum(x) FROM t GROUP BY k ORDER BY k;
SELECT k, sumIf(i, n > 0), sumIf(n, n > 0), sumIf(f, n > 0), sumIf(x, n > 0) FROM t GROUP BY k ORDER BY k;
SELECT sumIf(i, id > 9), sumIf(n, id > 9), sumIf(f, id > 9), sumIf(x, id > 9) FROM t;
SELECT k, sum(DISTINCT i), sum(DISTINCT n), sum(DISTINCT f), sum(DISTINCT x) FROM t GROUP BY k ORDER BY k;
SELECT toTypeName(sum(i)), toTypeName(sum(n)), toTypeName(sum(f)), toTypeName(sum(x)) FROM t;

SELECT k, avg(i), avg(n), avg(f), avg(x) FROM t GROUP BY k ORDER BY k;
SELECT k, avgIf(i, n > 0), avgIf(n, n > 0), avgIf(f, n > 0), avgIf(x, n > 0) FROM t GROUP BY k ORDER BY k;
SELECT avgIf(i, id > 9), avgIf(n, id > 9), avgIf(f, id > 9), avgIf(x, id > 9) FROM t;
SELECT k, avg(DISTINCT i), avg(DISTINCT n), avg(DISTINCT f), avg(DISTINCT x) FROM t GROUP BY k ORDER BY k;
SELECT toTypeName(avg(i)), toTypeName(avg(n)), toTypeName(avg(f)), toTypeName(avg(x)) FROM t;

SELECT k, min(i), min(n), min(f), min(x), min(s), min(d), min(a) FROM t GROUP BY k ORDER BY k;
SELECT k, minIf(i, n > 0), minIf(n, n > 0), minIf(f, n > 0), minIf(x, n > 0), minIf(s, n > 0), minIf(d, n > 0), minIf(a, n > 0) FROM t GROUP BY k ORDER BY k;
SELECT minIf(i, id > 9), minIf(n, id > 9), minIf(f, id > 9), minIf(x, id > 9), minIf(s, id > 9), minIf(d, id > 9), minIf(a, id > 9) FROM t;
SELECT k, min(DISTINCT i), min(DISTINCT n), min(DISTINCT f), min(DISTINCT x), min(DISTINCT s), min(DISTINCT d), min(DISTINCT a) FROM t GROUP BY k ORDER BY k;
SELECT toTypeName(min(i)), toTypeName(min(n)), toTypeName(min(f)), toTypeName(min(x)), toTypeName(min(s)), toTypeName(min(d)), toTypeName(min(a)) FROM t;

SELECT k, max(i), max(n), max(f), max(x), max(s), max(d), max(a) FROM t GROUP BY k ORDER BY k;
SELECT k, maxIf(i, n > 0), maxIf(n, n > 0), maxIf(f, n > 0), maxIf(x, n > 0), maxIf(s, n > 0), maxIf(d, n > 0), maxIf(a, n > 0) FROM t GROUP BY k ORDER BY k;
SELECT maxIf(i, id > 9), maxIf(n, id > 9), maxIf(f, id > 9), maxIf(x, id > 9), maxIf(s, id > 9), maxIf(d, id > 9), maxIf(a, id > 9) FROM t;
SELECT k, max(DISTINCT i), max(DISTINCT n), max(DISTINCT f), max(DISTINCT x), max(DISTINCT s), max(DISTINCT d), max(DISTINCT a) FROM t GROUP BY k ORDER BY k;
SELECT toTypeName(max(i)), toTypeName(max(n)), toTypeName(max(f)), toTypeName(max(x)), toTypeName(max(s)), toTypeName(max(d)), toTypeName(max(a)) FROM t;

SELECT k, uniqExact(i), uniqExact(n), uniqExact(f), uniqExact(x), uniqExact(s), uniqExact(d), uniqExact(a) FROM t GROUP BY k ORDER BY k;
SELECT k, uniqExactIf(i, n > 0), uniqExactIf(n, n > 0), uniqExactIf(f, n > 0), uniqExactIf(x, n > 0), uniqExactIf(s, n > 0), uniqExactIf(d, n > 0), uniqExactIf(a, n > 0) FROM t GROUP BY k ORDER BY k;
SELECT uniqExactIf(i, id > 9), uniqExactIf(n, id > 9), uniqExactIf(f, id > 9), uniqExactIf(x, id > 9), uniqExactIf(s, id > 9), uniqExactIf(d, id > 9), uniqExactIf(a, id > 9) FROM t;
SELECT k, uniqExact(DISTINCT i), uniqExact(DISTINCT n), uniqExact(DISTINCT f), uniqExact(DISTINCT x), uniqExact(DISTINCT s), uniqExact(DISTINCT d), uniqExact(DISTINCT a) FROM t GROUP BY k ORDER BY k;
SELECT toTypeName(uniqExact(i)), toTypeName(uniqExact(n)), toTypeName(uniqExact(f)), toTypeName(uniqExact(x)), toTypeName(uniqExact(s)), toTypeName(uniqExact(d)), toTypeName(uniqExact(a)) FROM t;

SELECT k, any(i), any(n), any(s), any(a) FROM t GROUP BY k ORDER BY k;
SELECT k, anyIf(i, n > 0), anyIf(n, n > 0), anyIf(s, n > 0), anyIf(a, n > 0) FROM t GROUP BY k ORDER BY k;
SELECT anyIf(i, id > 9), anyIf(n, id > 9), anyIf(s, id > 9), anyIf(a, id > 9) FROM t;
SELECT toTypeName(any(i)), toTypeName(any(n)), toTypeName(any(s)), toTypeName(any(a)) FROM t;

SELECT k, anyLast(i), anyLast(n), anyLast(s), anyLast(a) FROM t GROUP BY k ORDER BY k;
SELECT k, anyLastIf(i, n > 0), anyLastIf(n, n > 0), anyLastIf(s, n > 0), anyLastIf(a, n > 0) FROM t GROUP BY k ORDER BY k;
SELECT anyLastIf(i, id > 9), anyLastIf(n, id > 9), anyLastIf(s, id > 9), anyLastIf(a, id > 9) FROM t;
SELECT toTypeName(anyLast(i)), toTypeName(anyLast(n)), toTypeName(anyLast(s)), toTypeName(anyLast(a)) FROM t;

SELECT k, groupArray(i), groupArray(n), groupArray(s), groupArray(a) FROM t GROUP BY k ORDER BY k;
SELECT k, groupArrayIf(i, n > 0), groupArrayIf(n, n > 0), groupArrayIf(s, n > 0), groupArrayIf(a, n > 0) FROM t GROUP BY k ORDER BY k;
SELECT groupArrayIf(i, id > 9), groupArrayIf(n, id > 9), groupArrayIf(s, id > 9), groupArrayIf(a, id > 9) FROM t;
SELECT toTypeName(groupArray(i)), toTypeName(groupArray(n)), toTypeName(groupArray(s)), toTypeName(groupArray(a)) FROM t;

SELECT k, argMin(s, i), argMax(i, n), argMax(n, d), argMinIf(a, x, id > 2), argMax((i, s), (x, id)) FROM t GROUP BY k ORDER BY k;
SELECT k, round(varPop(i), 6), round(varSamp(n), 6), round(stddevPopIf(f, id > 1), 6), round(stddevSamp(DISTINCT i), 6) FROM t GROUP BY k ORDER BY k;
SELECT k, arraySort(groupUniqArray(n)), arraySort(groupUniqArrayIf(s, id > 1)), arraySort(groupArray(DISTINCT i)), groupArray(2)(id) FROM t GROUP BY k ORDER BY k;
SELECT uniqExact(n, s), uniqExact((n, s)), count(DISTINCT k, i), countIf(n > 0), sumDistinctIf(i, id > 1), sum(NULL), max(NULL), sum(1), avg(2) FROM t;
SELECT sum(n + 1), sum(2 - n), sum(i * 2), sum(toUInt8(255) + id), sum(f + 1), sum(x + 1), sum(toUInt64(id) - 3), sum(toUInt64(id) + 18446744073709551615) FROM t;
SELECT min(v), max(v), sum(v), uniqExact(v), argMin(number, v), argMax(number, v) FROM (SELECT number, [nan, 1, -1, nan][number + 1] AS v FROM numbers(4));
