SELECT toTypeName((255, 256, -128, -129, 4294967296, 18446744073709551615, 18446744073709551616, 1e3, -0));
SELECT toTypeName([1, -1]), toTypeName([1, 0.5]), toTypeName([256, -1, NULL]), toTypeName([[], [1]]), toTypeName([(1, 'a'), (-1, NULL)]);
SELECT toTypeName([toDate(0), toDateTime(0)]), toTypeName([toDate(0), toDate32(0)]), toTypeName([toDateTime(0), toDateTime64(0, 3)]), toTypeName([toDecimal32(1, 2), toDecimal64(1, 4), 1]);
SELECT if(number > 0, 1, -1.5) AS a, coalesce(nullIf(number, 0), 300) AS b, greatest(number, 0.5 > 0) AS c, toTypeName((a, b, c)) FROM numbers(2);
SELECT -1 < 18446744073709551615, 9007199254740993 > 9007199254740992., toFloat32(0.1) = 0.1, nan = nan, nan != nan, toUInt8(1) = 257, toInt128(-1) < toUInt128(0);
SELECT toDate('2024-01-01') = '2024-01-01', toDate('2024-01-01') < toDateTime('2024-01-01 00:00:01'), 1 = '1', toDecimal32(1.5, 1) = '1.5';
SELECT toDecimal32('1.25', 2) AS a, toDecimal64('-0.5', 3) AS b, a + b, a * b, b / a, a * 3, a / 3, a + 0.5, round(a, 1), toTypeName((a + b, a * b, b / a, a * 3, a + 0.5));
SELECT toUInt8(300), toInt8(200), toUInt16(-1), toInt32(-2.9), toString(1e21), toString(0.000001), toFloat32(16777217), toUInt8OrNull('x'), toInt8OrZero('-');
SELECT CAST('[1, NULL]' AS Array(Nullable(UInt8))), CAST((1, '2') AS Tuple(a String, b UInt8)), CAST('x' AS Nullable(UInt8)), CAST('true' AS Bool), CAST([1, 2] AS Array(String));
SELECT toTypeName(l || 'b'), toTypeName(length(l)), toTypeName(l = 'a'), toTypeName(l || materialize('b')), toTypeName([l]), toTypeName(l IS NULL) FROM (SELECT toLowCardinality(toString(number)) AS l FROM numbers(1));
SELECT a, b, a AND b, a OR b, xor(a, b), NOT a, a = b, least(a, b) FROM (SELECT nullIf(number % 3, 2) AS a, nullIf(intDiv(number, 3), 2) AS b FROM numbers(9));
SELECT range(-5, 10000000000, 5000000000) AS r, toTypeName(r), toTypeName([-1, 10000000000]), toTypeName(if(materialize(1), -1, 10000000000));
SELECT least(1.5, toDecimal32(1, 5)) AS a, greatest(toFloat32(1.5), toDecimal64(2, 2)) AS b, toTypeName((a, b));
SELECT toTypeName(ifNull(l, 'a')), toTypeName(ifNull(l, toString(number))) FROM (SELECT number, toLowCardinality(toString(number)) AS l FROM numbers(1));
SELECT toDateTime(toFloat32(1665519765));
SELECT range(-2, number) FROM numbers(1); -- { serverError NO_COMMON_TYPE }
