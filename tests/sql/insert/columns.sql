CREATE TABLE t (id UInt8, twice UInt16 DEFAULT id * 2, s String DEFAULT concat('n', toString(twice)), n Nullable(Int8), d Date) ENGINE = MergeTree ORDER BY id;
INSERT INTO t (id) VALUES (1), (2);
INSERT INTO t (s, id) VALUES ('it''s; (fine)', 1 + 2);
INSERT INTO t VALUES (4, NULL, NULL, NULL, '2024-02-29'), (5, DEFAULT, lower('X'), -1, toDate('2024-01-01') + 1);
INSERT INTO t (id, n, d) SELECT number + 6, toString(number), '2020-01-01' FROM numbers(2);
INSERT INTO t (id, twice) SELECT 8, NULL;
INSERT INTO t (id, s) SELECT id + 10, s FROM t WHERE id < 3;
SELECT * FROM t ORDER BY id;
INSERT INTO t (nope) VALUES (1); -- { serverError NO_SUCH_COLUMN_IN_TABLE }
INSERT INTO t (id) SELECT 1, 2; -- { serverError NUMBER_OF_COLUMNS_DOESNT_MATCH }
CREATE TABLE copy ENGINE = MergeTree ORDER BY id AS SELECT id, [n] AS a FROM t WHERE id IN (4, 5);
SELECT * FROM copy ORDER BY id FORMAT TSVWithNamesAndTypes;
