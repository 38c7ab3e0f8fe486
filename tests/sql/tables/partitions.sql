CREATE TABLE src (d Date, d32 Date32, t DateTime('UTC'), t64 DateTime64(3, 'UTC'), i Int32, u UInt64, big Int128, ubig UInt128, s String, lc LowCardinality(String), n Nullable(Int32), m Decimal(9, 2), m64 Decimal(18, 2), m128 Decimal(30, 2), b Bool, a Array(UInt8), f Float64) ENGINE = MergeTree ORDER BY tuple();
INSERT INTO src VALUES ('2024-02-29', '1950-01-02', '2024-02-29 10:00:00', '2024-02-29 10:00:00.5', -7, 18446744073709551615, -5, 5, 'it''s', 'x', NULL, -1.5, 2.25, 3.75, true, [1, 2], 1.5), ('2024-03-01', '2024-03-01', '2024-03-01 00:00:00', '2024-03-01 00:00:00', 7, 0, 6, 6, '', 'y', 3, 0, 0, 0, false, [], 0);
CREATE TABLE p01 ENGINE = MergeTree PARTITION BY d ORDER BY tuple() SETTINGS allow_nullable_key = 1, allow_floating_point_partition_key = 1 AS SELECT * FROM src;
CREATE TABLE p02 ENGINE = MergeTree PARTITION BY toYYYYMM(d) ORDER BY tuple() SETTINGS allow_nullable_key = 1, allow_floating_point_partition_key = 1 AS SELECT * FROM src;
CREATE TABLE p03 ENGINE = MergeTree PARTITION BY d32 ORDER BY tuple() SETTINGS allow_nullable_key = 1, allow_floating_point_partition_key = 1 AS SELECT * FROM src;
CREATE TABLE p04 ENGINE = MergeTree PARTITION BY t ORDER BY tuple() SETTINGS allow_nullable_key = 1, allow_floating_point_partition_key = 1 AS SELECT * FROM src;
CREATE TABLE p05 ENGINE = MergeTree PARTITION BY t64 ORDER BY tuple() SETTINGS allow_nullable_key = 1, allow_floating_point_partition_key = 1 AS SELECT * FROM src;
CREATE TABLE p06 ENGINE = MergeTree PARTITION BY i ORDER BY tuple() SETTINGS allow_nullable_key = 1, allow_floating_point_partition_key = 1 AS SELECT * FROM src;
CREATE TABLE p07 ENGINE = MergeTree PARTITION BY u ORDER BY tuple() SETTINGS allow_nullable_key = 1, allow_floating_point_partition_key = 1 AS SELECT * FROM src;
CREATE TABLE p08 ENGINE = MergeTree PARTITION BY big ORDER BY tuple() SETTINGS allow_nullable_key = 1, allow_floating_point_partition_key = 1 AS SELECT * FROM src;
CREATE TABLE p09 ENGINE = MergeTree PARTITION BY ubig ORDER BY tuple() SETTINGS allow_nullable_key = 1, allow_floating_point_partition_key = 1 AS SELECT * FROM src;
CREATE TABLE p10 ENGINE = MergeTree PARTITION BY s ORDER BY tuple() SETTINGS allow_nullable_key = 1, allow_floating_point_partition_key = 1 AS SELECT * FROM src;
CREATE TABLE p11 ENGINE = MergeTree PARTITION BY lc ORDER BY tuple() SETTINGS allow_nullable_key = 1, allow_floating_point_partition_key = 1 AS SELECT * FROM src;
CREATE TABLE p12 ENGINE = MergeTree PARTITION BY n ORDER BY tuple() SETTINGS allow_nullable_key = 1, allow_floating_point_partition_key = 1 AS SELECT * FROM src;
CREATE TABLE p13 ENGINE = MergeTree PARTITION BY m ORDER BY tuple() SETTINGS allow_nullable_key = 1, allow_floating_point_partition_key = 1 AS SELECT * FROM src;
CREATE TABLE p14 ENGINE = MergeTree PARTITION BY m64 ORDER BY tuple() SETTINGS allow_nullable_key = 1, allow_floating_point_partition_key = 1 AS SELECT * FROM src;
CREATE TABLE p15 ENGINE = MergeTree PARTITION BY m128 ORDER BY tuple() SETTINGS allow_nullable_key = 1, allow_floating_point_partition_key = 1 AS SELECT * FROM src;
CREATE TABLE p16 ENGINE = MergeTree PARTITION BY b ORDER BY tuple() SETTINGS allow_nullable_key = 1, allow_floating_point_partition_key = 1 AS SELECT * FROM src;
CREATE TABLE p17 ENGINE = MergeTree PARTITION BY a ORDER BY tuple() SETTINGS allow_nullable_key = 1, allow_floating_point_partition_key = 1 AS SELECT * FROM src;
CREATE TABLE p18 ENGINE = MergeTree PARTITION BY f ORDER BY tuple() SETTINGS allow_nullable_key = 1, allow_floating_point_partition_key = 1 AS SELECT * FROM src;
CREATE TABLE p19 ENGINE = MergeTree PARTITION BY (d, i) ORDER BY tuple() SETTINGS allow_nullable_key = 1, allow_floating_point_partition_key = 1 AS SELECT * FROM src;
CREATE TABLE p20 ENGINE = MergeTree PARTITION BY (s, d, m) ORDER BY tuple() SETTINGS allow_nullable_key = 1, allow_floating_point_partition_key = 1 AS SELECT * FROM src;
CREATE TABLE p21 ENGINE = MergeTree PARTITION BY (n, i) ORDER BY tuple() SETTINGS allow_nullable_key = 1, allow_floating_point_partition_key = 1 AS SELECT * FROM src;
CREATE TABLE p22 ENGINE = MergeTree PARTITION BY (i, (i, s)) ORDER BY tuple() SETTINGS allow_nullable_key = 1, allow_floating_point_partition_key = 1 AS SELECT * FROM src;
CREATE TABLE p23 ENGINE = MergeTree PARTITION BY tuple(s) ORDER BY tuple() SETTINGS allow_nullable_key = 1, allow_floating_point_partition_key = 1 AS SELECT * FROM src;
CREATE TABLE p24 ENGINE = MergeTree PARTITION BY tuple() ORDER BY tuple() SETTINGS allow_nullable_key = 1, allow_floating_point_partition_key = 1 AS SELECT * FROM src;
SELECT table, partition_id, partition, rows FROM system.parts WHERE active AND database = currentDatabase() AND table LIKE 'p%' ORDER BY table, partition_id;
CREATE TABLE x (d Date, i Int32) ENGINE = MergeTree PARTITION BY (toYYYYMM(d), i) ORDER BY i SETTINGS max_threads = 1, max_bytes_to_merge_at_max_space_in_pool = 1000;
CREATE TABLE y AS x;
CREATE TABLE z AS x ENGINE = MergeTree ORDER BY d;
SELECT name, partition_key, sorting_key FROM system.tables WHERE name IN ('x', 'y', 'z', 'p23', 'p24') ORDER BY name;
CREATE TABLE bad (f Float64) ENGINE = MergeTree PARTITION BY f ORDER BY f; -- { serverError BAD_ARGUMENTS }
CREATE TABLE bad (n Nullable(UInt8)) ENGINE = MergeTree PARTITION BY n ORDER BY tuple(); -- { serverError ILLEGAL_COLUMN }
INSERT INTO x SELECT '2024-01-01', number FROM numbers(2000); -- { serverError TOO_MANY_PARTS }
CREATE TABLE bad ENGINE = MergeTree PARTITION BY number ORDER BY number SETTINGS max_partitions_per_insert_block = 2 AS SELECT number FROM numbers(3); -- { serverError TOO_MANY_PARTS }
