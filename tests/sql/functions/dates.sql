SELECT toDate('2023-12-30') + number * 31 AS d, toYear(d), toQuarter(d), toDayOfYear(d), toISOYear(d), toISOWeek(d), toStartOfWeek(d), toStartOfQuarter(d), addMonths(d, 1), d - toDate('2024-01-01'), dateDiff('month', toDate('2024-01-31'), d) FROM numbers(4);
SELECT toDateTime64('1969-12-31 23:59:58.750', 3) + number AS t, toSecond(t), toMillisecond(t), toDate32(t), toStartOfSecond(t) FROM numbers(3);
-- Rounding down stops at the first value of the result's type.
SELECT toDate(number * 3) AS d, toMonday(d), toStartOfWeek(d), toStartOfWeek(d, 1), dateTrunc('week', d), toStartOfInterval(d, INTERVAL 11 MONTH), toStartOfInterval(d, INTERVAL 3 YEAR) FROM numbers(3);
SELECT toDateTime(0, 'America/New_York') AS t, toDate(t), toStartOfMonth(t), toStartOfYear(t), toMonday(t), toStartOfHour(toDateTime(0, 'Asia/Kolkata'));
SELECT toStartOfMonth(toDate32('1950-05-05')), toMonday(toDate32('2250-05-05')), toStartOfDay(toDate('2140-01-01')), toStartOfHour(toDateTime64('1950-01-01 10:10:10', 3));
