-- Rows that were set aside are merged when memory runs short, so it follows the groups and not the rows.
SET max_threads = 1, max_memory_usage = 24000000;
SELECT count(), sum(cityHash64(k, n, s)) FROM (SELECT intHash64(number % 70000) AS k, count() AS n, sum(number) AS s FROM numbers(1600000) GROUP BY k);
SELECT count(), sum(cityHash64(k, n)) FROM (SELECT toString(intHash64(number % 70000)) AS k, count() AS n FROM numbers(600000) GROUP BY k);
SELECT count() FROM (SELECT number FROM numbers(100000000) GROUP BY number); -- { serverError MEMORY_LIMIT_EXCEEDED }
SELECT sum(number) FROM (SELECT number FROM numbers(100000000) ORDER BY -number); -- { serverError MEMORY_LIMIT_EXCEEDED }
SELECT number FROM numbers(4000000) ORDER BY -number LIMIT 1;
