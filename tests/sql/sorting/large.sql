SELECT length(a), cityHash64(arrayStringConcat(a)) FROM (SELECT groupArray(toString(number)) AS a FROM (SELECT number FROM numbers(200000) ORDER BY intHash32(number) % 1000 DESC, number));
SELECT length(a), cityHash64(arrayStringConcat(a)) FROM (SELECT groupArray(toString(number)) AS a FROM (SELECT number FROM numbers(200000) ORDER BY concat('a common prefix ', toString(intHash32(number))), number));
SELECT length(a), cityHash64(arrayStringConcat(a)) FROM (SELECT groupArray(toString(number)) AS a FROM (SELECT number FROM numbers(200000) ORDER BY multiIf(number % 7 = 0, NULL, number % 11 = 0, nan, number % 100 - 50.5) DESC NULLS FIRST, number DESC));
-- A large limit, with and without many ties on the first key.
SELECT count(), sum(cityHash64(number)), any(number), anyLast(number) FROM (SELECT number FROM numbers(250000) ORDER BY intHash32(number), number LIMIT 40000 OFFSET 50000);
SELECT count(), sum(cityHash64(number)), any(number), anyLast(number) FROM (SELECT number FROM numbers(250000) ORDER BY number % 2 DESC, -number LIMIT 70000);
