SELECT number * 1.25 - 2.5 AS x, round(x), round(x, 1), floor(x), ceil(x), trunc(x), abs(x), sign(x), toInt8(x) FROM numbers(5);
SELECT toInt32(number * 25) - 55 AS n, round(n, -1), floor(n, -1), ceil(n, -1), intDiv(n, 7), n % 7, n % -7, bitAnd(n, 15), bitShiftRight(n, 2), bitCount(n) FROM numbers(5);
SELECT 1 / 0, -1 / 0, 0 / 0, intDivOrZero(1, 0), moduloOrZero(1, 0), abs(toInt8(-128)), 18446744073709551615 + 1, sqrt(-1), pow(2, 10);
SELECT cityHash64(number), cityHash64(toString(number), number), intHash32(number), intHash64(number) FROM numbers(2);
SELECT intDiv(1, 0); -- { serverError ILLEGAL_DIVISION }
SELECT intDiv(materialize(-9223372036854775808), -1); -- { serverError ILLEGAL_DIVISION }
SELECT -4. % 2, 1e10 % 0.3, 5.5 % inf, -5.5 % 2, 1.5 % 0;
