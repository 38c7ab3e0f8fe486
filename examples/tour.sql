-- A tour of Staffa:
--   cargo run --release -- local --echo --time --queries-file examples/tour.sql
-- The table lives in memory. Add --path DIR to keep it.

-- Rows are kept sorted by the ORDER BY key, in a separate set of parts for each month.
CREATE OR REPLACE TABLE visits
(
    time DateTime('UTC'),
    site LowCardinality(String),
    user_id UInt32,
    url String,
    load_ms UInt16
)
ENGINE = MergeTree
PARTITION BY toYYYYMM(time)
ORDER BY (site, time);

-- Three months of made-up page views. The insert is all or nothing.
INSERT INTO visits
WITH intHash64(number) AS dice
SELECT
    toDateTime('2025-01-01 00:00:00', 'UTC') + intDiv(number * 5, 2),
    ['shop', 'shop', 'shop', 'blog', 'blog', 'docs', 'status'][1 + dice % 7],
    intHash32(number) % 200000,
    concat(['/item/', '/search/', '/help/'][1 + dice % 3], toString(dice % 1000 % (1 + dice % 97))),
    20 + dice % 101 + intDiv(5000, 1 + dice % 499)
FROM numbers(3000000);

-- A query reads only the columns that it names.
SELECT site, count() AS views, uniqExact(user_id) AS users, round(avg(load_ms), 1) AS mean_ms
FROM visits
GROUP BY site
ORDER BY views DESC;

-- A filter on the sorting key skips most of the table: see how few rows are read.
SELECT toDate(time) AS day, count() AS views, max(load_ms) AS worst_ms
FROM visits
WHERE site = 'docs' AND time >= '2025-02-10 00:00:00' AND time < '2025-02-14 00:00:00'
GROUP BY day
ORDER BY day;

-- Repeated strings are stored as dictionaries, so LIKE tests each distinct URL and not each row.
SELECT url, count() AS views
FROM visits
WHERE url LIKE '%search%'
GROUP BY url
ORDER BY views DESC, url
LIMIT 5;

-- A subquery: how many of the shop's users have had a very slow page in the docs?
SELECT uniqExact(user_id) AS users
FROM visits
WHERE site = 'shop' AND user_id IN (SELECT user_id FROM visits WHERE site = 'docs' AND load_ms > 5000);

-- Parts are merged in the background. This merges them now.
OPTIMIZE TABLE visits;

SELECT partition, name, rows, formatReadableSize(bytes_on_disk) AS stored,
    round(data_uncompressed_bytes / bytes_on_disk, 1) AS ratio
FROM system.parts
WHERE table = 'visits'
ORDER BY name;

-- The plan shows what is done inside the scan.
EXPLAIN SELECT time, url, load_ms FROM visits WHERE site = 'blog' ORDER BY load_ms DESC LIMIT 3;
