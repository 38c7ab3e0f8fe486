SELECT 1 +; -- { serverError SYNTAX_ERROR }
SELECT nope; -- { serverError UNKNOWN_IDENTIFIER }
SELECT nope(1); -- { serverError UNKNOWN_FUNCTION }
SELECT * FROM nope; -- { serverError UNKNOWN_TABLE }
SELECT * FROM nope.t; -- { serverError UNKNOWN_DATABASE }
SELECT CAST(1 AS Nope); -- { serverError UNKNOWN_TYPE }
SELECT 1 SETTINGS nope = 1; -- { serverError UNKNOWN_SETTING }
SELECT 'a' + 1; -- { serverError ILLEGAL_TYPE_OF_ARGUMENT }
SELECT length(); -- { serverError NUMBER_OF_ARGUMENTS_DOESNT_MATCH }
SELECT number, count() FROM numbers(1); -- { serverError NOT_AN_AGGREGATE }
SELECT sum(sum(number)) FROM numbers(1); -- { serverError ILLEGAL_AGGREGATION }
SELECT 1 FROM numbers(1) WHERE sum(number) > 0; -- { serverError ILLEGAL_AGGREGATION }
SELECT 1 AS a, 2 AS a; -- { serverError MULTIPLE_EXPRESSIONS_FOR_ALIAS }
SELECT 1 ORDER BY 2; -- { serverError BAD_ARGUMENTS }
SELECT match('a', '('); -- { serverError CANNOT_COMPILE_REGEXP }
SELECT CAST(nullIf(materialize(1), 1) AS UInt8); -- { serverError CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN }
SELECT throwIf(number = 70000) FROM numbers(100000) FORMAT Null; -- { serverError FUNCTION_THROW_IF_VALUE_IS_NON_ZERO }
CREATE TABLE t (a UInt8) ENGINE = MergeTree ORDER BY a;
CREATE TABLE t (a UInt8) ENGINE = MergeTree ORDER BY a; -- { serverError TABLE_ALREADY_EXISTS }
CREATE TABLE u (a Nullable(UInt8)) ENGINE = MergeTree ORDER BY a; -- { serverError ILLEGAL_COLUMN }
SELECT count() FROM t;
