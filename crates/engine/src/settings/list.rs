//! Every setting, with its default and what it does.

use std::sync::LazyLock;

use staffa_formats::FormatSettings;
use staffa_plan::FastPaths;

use super::Settings;

pub struct Entry {
    pub name: String,
    pub default: String,
    pub description: &'static str,
    pub effect: Effect,
}

#[derive(Clone, Copy)]
pub enum Effect {
    Number(fn(&mut Settings) -> &mut u64),
    Flag(fn(&mut Settings) -> &mut bool),
    Format,
    FastPath(&'static str),
    /// It would change results, and only its default is implemented.
    Fixed,
    /// It only tunes ClickHouse's internals.
    None,
}

macro_rules! own {
    ($($name:ident: $kind:ident = $default:literal, $description:literal;)+) => {
        &[$((stringify!($name), stringify!($default), $description, Effect::$kind(|settings| &mut settings.$name))),+]
    };
}

const OWN: &[(&str, &str, &str, Effect)] = own! {
    engine_file_truncate_on_insert: Flag = 0, "Lets INSERT INTO FUNCTION file() replace an existing file.";
    max_memory_usage: Number = 0, "The most bytes that one statement may hold; 0 leaves only the server's limit.";
    max_partitions_per_insert_block: Number = 1000, "The most partitions in one block of an INSERT; 0 is no limit.";
    max_query_size: Number = 262144, "The most bytes of SQL in a request, not counting the data of an INSERT.";
    max_threads: Number = 0, "The most threads that work on one statement; 0 is one for each core.";
    min_insert_block_size_bytes: Number = 268402944, "An INSERT writes a part once it has gathered this many bytes.";
    min_insert_block_size_rows: Number = 1048449, "An INSERT writes a part once it has gathered this many rows.";
};

#[rustfmt::skip]
const FIXED: &[(&str, &str)] = &[
    ("aggregate_functions_null_for_empty", "0"), ("cast_keep_nullable", "0"), ("data_type_default_nullable", "0"),
    ("default_table_engine", "MergeTree"), ("empty_result_for_aggregation_by_empty_set", "0"),
    ("enable_positional_arguments", "1"), ("extremes", "0"), ("final", "0"), ("group_by_use_nulls", "0"),
    ("input_format_allow_errors_num", "0"), ("input_format_allow_errors_ratio", "0"),
    ("input_format_defaults_for_omitted_fields", "1"), ("input_format_null_as_default", "1"),
    ("insert_deduplication_token", ""), ("insert_null_as_default", "1"), ("join_use_nulls", "0"), ("limit", "0"),
    ("max_execution_time", "0"), ("max_result_rows", "0"), ("max_rows_to_group_by", "0"), ("max_rows_to_read", "0"),
    ("offset", "0"), ("prefer_column_name_to_alias", "0"), ("readonly", "0"), ("session_timezone", ""),
    ("transform_null_in", "0"),
];

#[rustfmt::skip]
const WITHOUT_EFFECT: &[(&str, &str)] = &[
    ("allow_experimental_analyzer", "1"), ("allow_suspicious_low_cardinality_types", "0"), ("alter_sync", "1"),
    ("async_insert", "0"), ("compile_aggregate_expressions", "1"), ("compile_expressions", "1"),
    ("enable_analyzer", "1"), ("enable_filesystem_cache", "1"), ("enable_http_compression", "0"),
    ("enable_optimize_predicate_expression", "1"), ("enable_parallel_replicas", "0"),
    ("group_by_two_level_threshold", "100000"), ("group_by_two_level_threshold_bytes", "50000000"),
    ("input_format_parallel_parsing", "1"), ("join_algorithm", "direct,parallel_hash,hash"), ("log_comment", ""),
    ("log_queries", "1"), ("max_block_size", "65409"), ("max_bytes_before_external_group_by", "0"),
    ("max_bytes_before_external_sort", "0"), ("max_bytes_ratio_before_external_group_by", "0.5"),
    ("max_bytes_ratio_before_external_sort", "0.5"), ("max_final_threads", "0"), ("max_insert_block_size", "1048449"),
    ("max_insert_threads", "0"), ("max_parsing_threads", "0"), ("min_count_to_compile_expression", "3"),
    ("mutations_sync", "0"), ("optimize_aggregation_in_order", "0"), ("optimize_distinct_in_order", "1"),
    ("optimize_move_to_prewhere", "1"), ("optimize_read_in_order", "1"), ("optimize_trivial_count_query", "1"),
    ("optimize_trivial_insert_select", "0"), ("optimize_use_implicit_projections", "1"),
    ("optimize_use_projections", "1"), ("output_format_parallel_formatting", "1"),
    ("preferred_block_size_bytes", "1000000"), ("query_plan_enable_optimizations", "1"),
    ("query_plan_join_swap_table", "auto"), ("query_plan_optimize_lazy_materialization", "1"),
    ("send_logs_level", "fatal"), ("send_progress_in_http_headers", "0"), ("use_query_cache", "0"),
    ("use_query_condition_cache", "1"), ("use_skip_indexes", "1"), ("use_uncompressed_cache", "0"),
    ("wait_for_async_insert", "1"),
];

/// In order of name.
pub fn entries() -> &'static [Entry] {
    static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
        let mut entries = Vec::new();
        let mut add = |name: &str, default: &str, description, effect| {
            entries.push(Entry { name: name.into(), default: default.into(), description, effect });
        };
        for (name, default, description, effect) in OWN {
            add(name, default, *description, *effect);
        }
        for (name, default) in FIXED {
            add(name, default, "Only the default value is supported.", Effect::Fixed);
        }
        for (name, default) in WITHOUT_EFFECT {
            add(name, default, "Accepted for compatibility, and has no effect.", Effect::None);
        }
        let formats = FormatSettings::default();
        for name in FormatSettings::NAMES {
            add(
                name,
                &formats.get(name).unwrap_or_default(),
                "Changes how a format is read or written.",
                Effect::Format,
            );
        }
        for (name, description) in FastPaths::ALL {
            add(&format!("staffa_{name}"), "1", description, Effect::FastPath(name));
        }
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        entries
    });
    &ENTRIES
}
