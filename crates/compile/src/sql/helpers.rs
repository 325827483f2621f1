//! The functions that a script defines for itself.

use super::dialect::Dialect;

impl Dialect {
    /// The statements that define the functions which some SQL calls and the engine lacks.
    pub fn helpers(&self, sql: &str) -> Vec<&'static str> {
        self.helpers.iter().filter(|(call, _)| sql.contains(call)).map(|(_, definition)| *definition).collect()
    }
}

/// What PostgreSQL lacks, by the call that needs it. They last as long as the connection.
pub(super) const OF_POSTGRES: &[(&str, &str)] = &[
    (
        "pg_temp.fail(",
        "CREATE OR REPLACE FUNCTION pg_temp.fail(message text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  RAISE EXCEPTION '%', message;
END $$",
    ),
    ("pg_temp.product(", "CREATE OR REPLACE AGGREGATE pg_temp.product(float8) (SFUNC = float8mul, STYPE = float8)"),
    (
        "pg_temp.power(",
        "CREATE OR REPLACE FUNCTION pg_temp.power(x float8, y float8) RETURNS float8 LANGUAGE plpgsql IMMUTABLE STRICT AS $$
BEGIN
  RETURN CASE WHEN x = 0 THEN CASE WHEN y >= 0 THEN power(x, y) END
              WHEN x < 0 AND y <> floor(y) THEN NULL
              WHEN ln(abs(x)) * least(greatest(y, -1e300), 1e300) < -745.13 THEN 0
              WHEN ln(abs(x)) * least(y, 1e300) < 709.782712893384 THEN power(x, y) END;
END $$",
    ),
    (
        "pg_temp.multiply(",
        "CREATE OR REPLACE FUNCTION pg_temp.multiply(x float8, y float8) RETURNS float8 LANGUAGE plpgsql IMMUTABLE STRICT AS $$
BEGIN
  RETURN x * y;
EXCEPTION WHEN numeric_value_out_of_range THEN
  RETURN CASE WHEN abs(x) < 1 THEN 0 END;
END $$",
    ),
    (
        "pg_temp.divide(",
        "CREATE OR REPLACE FUNCTION pg_temp.divide(x float8, y float8) RETURNS float8 LANGUAGE plpgsql IMMUTABLE STRICT AS $$
BEGIN
  RETURN x / nullif(y, 0);
EXCEPTION WHEN numeric_value_out_of_range THEN
  RETURN CASE WHEN abs(y) > 1 THEN 0 END;
END $$",
    ),
];
