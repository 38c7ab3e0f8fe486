CREATE TABLE t (id UInt8, s Nullable(String)) ENGINE = MergeTree ORDER BY id;
INSERT INTO t VALUES (0, ''), (1, 'a'), (2, ' Héllo, wörld '), (3, NULL), (4, 'https://www.example.com/a/b?c=1'), (5, 'a%b_c\nd'), (6, 'aaa');
SELECT length(s), lengthUTF8(s), upper(s), lowerUTF8(s), trim(s), hex(reverse(s)), empty(s), concat(s, '-', id) FROM t ORDER BY id;
SELECT hex(substring(s, id, 2)), hex(substring(s, -3)), substringUTF8(s, 2, -1), left(s, 2), right(s, 1), leftPad(s, 4, 'xy'), repeat(s, id % 3) FROM t ORDER BY id;
SELECT s LIKE 'a%', s LIKE '%a', s LIKE '%aa%', s LIKE '_', s LIKE 'a\\%b%d', s ILIKE '%HÉ%', s NOT LIKE '', s LIKE s, s LIKE 'a%a%a', s LIKE 'aa%aa' FROM t ORDER BY id;
SELECT position(s, 'a'), position(s, ''), position(s, 'a', 2), positionUTF8(s, 'w'), startsWith(s, 'a'), endsWith(s, ''), match(s, '^a.*d$'), extract(s, '([a-z]+)\\.com') FROM t ORDER BY id;
SELECT replaceOne(s, 'a', 'XY'), replaceAll(s, 'aa', ''), replaceRegexpAll(s, '(a)|l+', '<\\1>'), replaceRegexpOne(s, '^(.)(.*)$', '\\2\\1'), splitByChar('a', ifNull(s, '')), domain(s), domainWithoutWWW(s), path(s) FROM t ORDER BY id;
