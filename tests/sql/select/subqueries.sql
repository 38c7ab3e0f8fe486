SELECT (SELECT 1), (SELECT 1, 'a'), (SELECT max(number) FROM numbers(5)) + 1, (SELECT number FROM numbers(0));
SELECT toTypeName((SELECT 1)), toTypeName((SELECT [1])), (SELECT NULL), (SELECT (SELECT 'deep'));
SELECT number FROM numbers(10) WHERE number IN (SELECT number * 3 FROM numbers(3)) ORDER BY number;
SELECT count() FROM numbers(10) WHERE number NOT IN (SELECT number FROM numbers(0));
SELECT number FROM numbers(6) WHERE (number % 2, toString(number)) IN (SELECT 1, toString(number) FROM numbers(4)) ORDER BY 1;
SELECT nullIf(number, 1) AS n, n IN (SELECT nullIf(number, 2) FROM numbers(3)), n NOT IN (0, NULL) FROM numbers(3);
SELECT -1 IN (SELECT toUInt8(255)), 256 IN (SELECT toUInt8(0)), 1.0 IN (SELECT 1), 1 IN (1.5, 2);
SELECT EXISTS (SELECT 1 FROM numbers(0)), EXISTS (SELECT 1 FROM numbers(3));
SELECT t.a, t.b FROM (SELECT number AS a, a * 2 AS b FROM numbers(3)) AS t WHERE t.b > 0 ORDER BY a DESC;
SELECT count() FROM (SELECT 1 FROM (SELECT number, number + 1 FROM numbers(7)));
-- A filter must not move below a LIMIT, a LIMIT BY or an aggregate without keys.
SELECT * FROM (SELECT number FROM numbers(10) ORDER BY number LIMIT 3) WHERE number > 1;
SELECT * FROM (SELECT number FROM numbers(10) ORDER BY number LIMIT 1 BY number % 3) WHERE number > 1;
SELECT * FROM (SELECT count() AS n FROM numbers(10)) WHERE 0;
SELECT * FROM (SELECT number % 3 AS k, sum(number) AS s FROM numbers(10) GROUP BY k) WHERE k > 0 AND s > 12;
SELECT * FROM (SELECT * FROM numbers(10) LIMIT 5 OFFSET 2) LIMIT 10 OFFSET 3;
SELECT count() FROM (SELECT rand64() AS r FROM numbers(1000)) WHERE r != r;
WITH 2 AS factor, squares AS (SELECT number * number AS s FROM numbers(4)) SELECT s * factor FROM squares WHERE s IN (SELECT s FROM squares WHERE s > 1);
WITH a AS (SELECT 1 AS x), b AS (SELECT x + 1 AS x FROM a) SELECT * FROM b;
WITH (SELECT sum(number) FROM numbers(5)) AS total SELECT number / total FROM numbers(3);
SELECT (SELECT number FROM numbers(2)); -- { serverError INCORRECT_RESULT_OF_SCALAR_SUBQUERY }
