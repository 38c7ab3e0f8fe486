SELECT range(number) AS a, length(a), empty(a), a[1], a[-1], a[9], a[number], has(a, 1), indexOf(a, 2), arraySlice(a, 2), arraySlice(a, -2, 1), arrayReverse(a), arraySum(a), arrayMax(a) FROM numbers(4);
SELECT [nullIf(toString(number), '1'), 'it''s'] AS a, a[1], a[3], has(a, NULL), arrayConcat(a, a), arraySort(a), arrayDistinct(a), arrayStringConcat(a, '-') FROM numbers(3);
SELECT [[number], [], [1, 2]] AS a, a[1], a[3][number], length(a[2]), if(number = 1, a, [[7]]) FROM numbers(3);
SELECT [1, 2] < [1, 2, 0], [1, 2] = [1, 2], [] < [0], ['b'] > ['a', 'z'], [number] = [1], [number] IN ([1], [2]) FROM numbers(2);
SELECT (number, 'a') AS t, t.1, t.2, t = (1, 'a'), t < (1, 'b'), t IN ((0, 'a'), (5, 'b')), tuple(t, [t]) FROM numbers(2);
SELECT (1, NULL) = (1, NULL), (1, NULL) = (2, NULL), (1, NULL) < (2, 0), tuple(1), toTypeName(tuple(1));
SELECT t.a, t.b, tupleElement(t, 'b'), t FROM (SELECT CAST((1, ['x']) AS Tuple(a UInt8, b Array(String))) AS t);
SELECT toTypeName([CAST((1, (2, 3)) AS Tuple(a UInt8, b Tuple(c UInt8, d UInt8)))]), toTypeName(tuple(1, CAST(tuple(2) AS Tuple(a UInt8))));
