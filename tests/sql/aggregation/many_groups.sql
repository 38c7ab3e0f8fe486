-- Enough groups to leave each thread's own table for the partitions.
SELECT count(), sum(cityHash64(k, n, s, m)) FROM (SELECT number * 7919 % 310000 AS k, count() AS n, sum(number) AS s, min(number) AS m FROM numbers(400000) GROUP BY k);
SELECT count(), sum(cityHash64(k, n, m)) FROM (SELECT toString(number % 300001) AS k, count() AS n, max(toString(number)) AS m FROM numbers(400000) GROUP BY k);
SELECT count(), sum(cityHash64(ifNull(a, 7), toUInt8(ifNull(b, 9)), ifNull(c, ''), v)) FROM (SELECT nullIf(number % 300007, 5) AS a, toUInt128(a % 3) AS b, if(number % 5 = 0, NULL, 'x') AS c, avg(number) AS v FROM numbers(400000) GROUP BY a, b, c);
-- Runs of equal keys.
SELECT count(), sum(cityHash64(k, n, m)) FROM (SELECT intDiv(number, 4) AS k, count() AS n, argMax(number, number % 4) AS m FROM numbers(400000) GROUP BY k);
SELECT count(), sum(cityHash64(a, b)) FROM (SELECT DISTINCT number % 150000 AS a, number % 2 AS b FROM numbers(200000));
