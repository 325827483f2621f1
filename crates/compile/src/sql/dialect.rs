//! What differs between engines. Templates are filled by `Sql::fill`.

use exl_model::period::Frequency;
use exl_model::schema::DimType;

/// What an engine does with a result that is not a finite number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Overflow {
    /// It goes on with an infinity or a NaN. The template tests for a finite number.
    Continues(&'static str),
    Fails,
}

#[derive(Debug)]
pub struct Dialect {
    pub name: &'static str,

    // Names and literals.
    pub(super) quote: char,
    /// Whether a name must be quoted to keep its capitals.
    pub(super) folds_case: bool,
    pub(super) max_name_bytes: usize,
    /// Whether a table's name may hold only ASCII letters, digits and `_`.
    pub(super) has_plain_table_names: bool,
    pub(super) system_table_prefix: Option<&'static str>,
    pub(super) system_columns: &'static [&'static str],
    /// Whether strings take `\` escapes, and the engine replaces `${…}` anywhere in a statement.
    pub(super) interpolates: bool,
    /// The character with a code point.
    pub(super) character: &'static str,
    pub(super) date_literal_prefix: &'static str,

    // Types.
    pub double: &'static str,
    pub(super) text: &'static str,
    pub(super) date: &'static str,
    pub(super) bigint: &'static str,
    /// Whether a whole literal stays an integer beside a double, so that dividing two of them would truncate.
    pub(super) has_loose_types: bool,

    // Text.
    pub(super) left: &'static str,
    /// A text that sorts by code point.
    pub(super) ordered_text: &'static str,

    // Arithmetic.
    pub(super) overflow: Overflow,
    /// Whether `ln` and `sqrt` must not see an argument outside their domain.
    pub(super) checks_domains: bool,
    /// Whether `floor` and `ceil` give an integer type, which cannot hold every double.
    pub(super) rounds_to_integers: bool,
    pub(super) least: &'static str,
    pub(super) greatest: &'static str,
    /// Of two integers that are not negative.
    pub(super) quotient: &'static str,

    // Dates.
    pub(super) week_start: &'static str,
    pub(super) month_start: &'static str,
    pub(super) quarter_start: &'static str,
    pub(super) year_start: &'static str,
    /// The first day of the year with a number.
    pub(super) new_year: &'static str,
    pub(super) year: &'static str,
    pub(super) month: &'static str,
    pub(super) day_of_year: &'static str,
    /// The days since 0001-01-01, which was a Monday.
    pub(super) day_number: &'static str,
    pub(super) add_days: &'static str,
    pub(super) add_months: &'static str,
    /// With `±` for the sign, `#` for the number and `UNIT` for `day` or `month`.
    pub(super) add_constant: &'static str,

    // Aggregates. Where one is missing, windows stand in for it.
    pub(super) quantile: Option<&'static str>,
    /// The first and the last of `{0}` in the order of `{1}`. `{2}` is the number 1.
    pub(super) first_and_last: Option<[&'static str; 2]>,
    /// The correlation, if the engine has it along with variances and regressions.
    pub(super) correlation: Option<&'static str>,
    pub(super) product: Option<&'static str>,

    // Queries.
    /// A row for each number from 0 to `{0}`, in a select list. Without it, recursion does the job.
    pub(super) count_up_to: Option<&'static str>,
    /// Whether `lag` accepts a window that has a frame.
    pub(super) lags_in_frames: bool,
    /// Whether a full join takes linear time.
    pub(super) has_full_join: bool,
    /// Whether subqueries must be materialized for joins to index them.
    pub(super) materializes_subqueries: bool,

    // Scripts.
    pub(super) create_scratch: &'static str,
    pub(super) storage: &'static str,
    pub(super) has_keys_and_transactions: bool,
    /// Whether the planner must be told to measure a new table.
    pub needs_statistics: bool,
    /// Stops a script with the message `{0}`.
    pub(super) fail: &'static str,
    /// Each call that needs a definition, with that definition.
    pub(super) helpers: &'static [(&'static str, &'static str)],
    pub(super) command: &'static str,
}

impl Dialect {
    /// The type of a dimension's column.
    pub fn column_type(&self, ty: DimType) -> &'static str {
        match ty {
            DimType::Text => self.text,
            DimType::Int => self.bigint,
            DimType::Time(Frequency::Year) => "integer",
            DimType::Time(_) => self.date,
        }
    }
}

pub static POSTGRES: Dialect = Dialect {
    name: "postgres",
    quote: '"',
    folds_case: true,
    max_name_bytes: 63,
    has_plain_table_names: false,
    system_table_prefix: Some("pg_"),
    system_columns: &["tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"],
    interpolates: false,
    character: "chr",
    date_literal_prefix: "DATE ",
    double: "double precision",
    text: "text",
    date: "date",
    bigint: "bigint",
    has_loose_types: false,
    left: "left({0}, {1})",
    ordered_text: "([0] COLLATE \"C\")",
    overflow: Overflow::Fails,
    checks_domains: true,
    rounds_to_integers: false,
    least: "least",
    greatest: "greatest",
    quotient: "[0] / {1}",
    week_start: "date_trunc('week', [0]::timestamp)::date",
    month_start: "date_trunc('month', [0]::timestamp)::date",
    quarter_start: "date_trunc('quarter', [0]::timestamp)::date",
    year_start: "date_trunc('year', [0]::timestamp)::date",
    new_year: "make_date({0}, 1, 1)",
    year: "date_part('year', {0})::integer",
    month: "date_part('month', {0})::integer",
    day_of_year: "date_part('doy', {0})::integer",
    day_number: "[0] - DATE '0001-01-01'",
    add_days: "[0] + [1]::integer",
    add_months: "([0] + [1] * INTERVAL '1 month')::date",
    add_constant: "([0] ± INTERVAL '# UNIT')::date",
    quantile: Some("(percentile_cont({1}) WITHIN GROUP (ORDER BY {0}))"),
    first_and_last: Some(["(array_agg({0} ORDER BY {1}))[{2}]", "(array_agg({0} ORDER BY {1} DESC))[{2}]"]),
    correlation: Some("corr({0}, {1})"),
    product: Some("pg_temp.product({0})"),
    count_up_to: Some("generate_series(0, {0})"),
    lags_in_frames: true,
    has_full_join: true,
    materializes_subqueries: false,
    create_scratch: "CREATE TEMP TABLE",
    storage: "",
    has_keys_and_transactions: true,
    needs_statistics: true,
    fail: "pg_temp.fail({0})",
    helpers: super::helpers::OF_POSTGRES,
    command: "psql -v ON_ERROR_STOP=1 -f program.sql",
};

pub static DUCKDB: Dialect = Dialect {
    name: "duckdb",
    folds_case: false,
    max_name_bytes: usize::MAX,
    system_table_prefix: None,
    system_columns: &[],
    double: "double",
    ordered_text: "[0]",
    overflow: Overflow::Continues("isfinite({0})"),
    quotient: "[0] // {1}",
    week_start: "date_trunc('week', {0})::date",
    month_start: "date_trunc('month', {0})::date",
    quarter_start: "date_trunc('quarter', {0})::date",
    year_start: "date_trunc('year', {0})::date",
    year: "year({0})::integer",
    month: "month({0})",
    day_of_year: "dayofyear({0})",
    add_months: "([0] + to_months([1]::integer))::date",
    quantile: Some("quantile_cont({0}, {1})"),
    first_and_last: Some(["arg_min({0}, {1})", "arg_max({0}, {1})"]),
    product: Some("product({0})"),
    count_up_to: Some("unnest(generate_series(0, {0}))"),
    needs_statistics: false,
    fail: "error({0})",
    helpers: &[],
    command: "duckdb -bail DATABASE < program.sql",
    ..POSTGRES
};

pub static SQLITE: Dialect = Dialect {
    name: "sqlite",
    system_table_prefix: Some("sqlite_"),
    character: "char",
    date_literal_prefix: "",
    double: "real",
    date: "text",
    bigint: "integer",
    has_loose_types: true,
    left: "substr({0}, 1, {1})",
    // SQLite reads this literal as infinity, and turns every NaN into a null.
    overflow: Overflow::Continues("abs({0}) < 9e999"),
    checks_domains: false,
    least: "min",
    greatest: "max",
    quotient: "[0] / {1}",
    week_start: "date({0}, '-6 days', 'weekday 1')",
    month_start: "date({0}, 'start of month')",
    quarter_start: "printf('%.4s-%02d-01', {0}, (substr({0}, 6, 2) - 1) / 3 * 3 + 1)",
    year_start: "date({0}, 'start of year')",
    new_year: "printf('%04d-01-01', {0})",
    year: "CAST(substr({0}, 1, 4) AS integer)",
    month: "CAST(substr({0}, 6, 2) AS integer)",
    day_of_year: "CAST(strftime('%j', {0}) AS integer)",
    day_number: "CAST(julianday({0}) - julianday('0001-01-01') AS integer)",
    add_days: "date({0}, [1] || ' days')",
    add_months: "date({0}, [1] || ' months')",
    add_constant: "date({0}, '±# UNIT')",
    quantile: None,
    first_and_last: None,
    correlation: None,
    product: None,
    count_up_to: None,
    has_full_join: false,
    materializes_subqueries: true,
    // Only a trigger can raise an error, but a bad JSON path is quoted in one.
    fail: "json_extract('{}', {0})",
    command: "sqlite3 -bail DATABASE < program.sql",
    ..DUCKDB
};

pub static SPARK: Dialect = Dialect {
    name: "spark",
    quote: '`',
    max_name_bytes: 128,
    has_plain_table_names: true,
    system_columns: &["_metadata"],
    interpolates: true,
    text: "string",
    // NaN sorts above infinity here.
    overflow: Overflow::Continues("abs({0}) < double('infinity')"),
    checks_domains: false,
    rounds_to_integers: true,
    quotient: "[0] div {1}",
    week_start: "trunc({0}, 'week')",
    month_start: "trunc({0}, 'month')",
    quarter_start: "trunc({0}, 'quarter')",
    year_start: "trunc({0}, 'year')",
    year: "year({0})",
    day_number: "datediff({0}, DATE '0001-01-01')",
    add_days: "date_add({0}, int({1}))",
    add_months: "add_months({0}, int({1}))",
    add_constant: "[0] ± INTERVAL # UNIT",
    quantile: Some("percentile({0}, {1})"),
    first_and_last: Some(["min_by({0}, {1})", "max_by({0}, {1})"]),
    // Its own `corr` fails on a constant series.
    correlation: Some("try_divide(covar_pop({0}, {1}), stddev_pop({0}) * stddev_pop({1}))"),
    product: None,
    count_up_to: Some("explode(sequence(0, {0}))"),
    lags_in_frames: false,
    create_scratch: "CREATE TABLE",
    storage: " USING parquet",
    has_keys_and_transactions: false,
    fail: "raise_error({0})",
    command: "spark-sql -f program.sql",
    ..DUCKDB
};
