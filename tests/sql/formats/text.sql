CREATE TABLE t (id UInt64, s String, n Nullable(Float64), a Array(String), time DateTime, b Bool) ENGINE = MergeTree ORDER BY id;
INSERT INTO t FORMAT CSV
1,"a,""b""",\N,"['x','y']",2024-01-02 03:04:05,true

INSERT INTO t FORMAT TSV
2	tab\there	-1.5	[]	2024-01-02 00:00:00	false

INSERT INTO t FORMAT JSONEachRow
{"s": "\u00e9/\n", "id": "3", "a": ["'"], "n": 1e100}

SELECT * FROM t ORDER BY id FORMAT TSVWithNamesAndTypes;
SELECT * FROM t ORDER BY id FORMAT CSVWithNames;
SELECT * FROM t ORDER BY id FORMAT JSONEachRow;
SELECT * FROM t ORDER BY id FORMAT TSVRaw;
SELECT * FROM t FORMAT Null;
INSERT INTO FUNCTION file('t.csv', CSVWithNames) SELECT * FROM t ORDER BY id;
SELECT * FROM file('t.csv', CSVWithNames, 'id UInt8, s String, n Nullable(Float64), a Array(String), time DateTime, b Bool') ORDER BY id;
INSERT INTO FUNCTION file('t.parquet') SELECT id, s, n, a, b FROM t;
SELECT * FROM file('t.parquet') ORDER BY id;
INSERT INTO FUNCTION file('t.jsonl') SELECT id, s, n, a FROM t;
SELECT s, n, a FROM file('t.jsonl') ORDER BY id;
SELECT * FROM t ORDER BY id FORMAT Values;
