SELECT uniqExact(number % 150001), uniqExact(toString(number % 40000)), sum(DISTINCT number % 1000), count() FROM numbers(200000);
SELECT number % 3 AS k, uniqExact(nullIf(intDiv(number, 4), 0)), uniqExactIf(number, number % 2 = 0), max(number) FROM numbers(200000) GROUP BY k ORDER BY k;
SELECT count(), sum(cityHash64(k, a, b, n)) FROM (SELECT number % 70000 AS k, uniqExact(number % 3) AS a, sum(DISTINCT number % 7) AS b, count() AS n FROM numbers(200000) GROUP BY k);
-- A sorted subquery stays sorted.
SELECT count(), sum(cityHash64(k, a[1], a[2], a[-1], f, l)) FROM (SELECT number % 60000 AS k, groupArray(number) AS a, any(number) AS f, anyLast(number) AS l FROM (SELECT number FROM numbers(200000) ORDER BY number DESC) GROUP BY k);
SELECT a[1], a[100000], a[-1] FROM (SELECT groupArray(number) AS a FROM (SELECT number FROM numbers(200000) ORDER BY number DESC));
