//! Casts. The engines' own accept different texts and round where they should cut, so each is spelled out.

use exl_model::date_pattern::{DatePattern, FIRST_SHORT_YEAR, Field, MONTH_NAMES, Part};
use exl_model::wrangle::{Function, Kind, Type};

use super::types::{Engine, is_null};
use super::writer::{Term, Writer};

const DECIMAL: &str = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,3})?$";

impl Writer<'_> {
    pub fn cast(&mut self, function: Function, value: Term, ty: &Type) -> Term {
        let is_text = !matches!(value.ty.kind, Kind::Int | Kind::Double | Kind::Boolean);
        let template = match (function, &value.ty.kind) {
            (Function::ToInt, Kind::Int)
            | (Function::ToDouble, Kind::Double)
            | (Function::ToBoolean, Kind::Boolean) => return value,
            (Function::ToInt | Function::ToDouble, Kind::Boolean) => "CAST(CAST({0} AS INTEGER) AS {T})",
            (Function::ToDouble, Kind::Int) => "CAST({0} AS {T})",
            (Function::ToBoolean, _) if !is_text => "{0} <> 0",
            _ if is_text => return self.checked_text(value, ty, |writer, text| writer.read(function, text, ty)),
            _ => return self.checked(&value, ty, |writer, number| writer.convert(function, number, ty)),
        };
        self.fill(template, &[&value], ty.clone())
    }

    /// `convert` gives null where it fails. Outside `try`, that stops the query.
    fn checked(&mut self, value: &Term, ty: &Type, convert: impl FnOnce(&mut Self, &Term) -> Term) -> Term {
        self.bind(value, |writer, value| {
            let converted = convert(writer, value);
            if writer.is_lenient {
                return converted;
            }
            let ending = writer.text(&format!(" as {}", ty.noun()));
            let stop = writer.pick([
                "error('cannot read ' || {0} || {2})",
                "raise_error('cannot read ' || {0} || {2})",
                "CAST(CAST(CAST('cannot read ' || {0} || {2} AS integer) AS text) AS {T})",
            ]);
            let template = format!("coalesce({{1}}, CASE WHEN {{0}} IS NOT NULL THEN {stop} END)");
            writer.fill(&template, &[value, &converted, &ending], ty.clone())
        })
    }

    /// `read` gets the text trimmed, and null for a blank one.
    fn checked_text(&mut self, value: Term, ty: &Type, read: impl FnOnce(&mut Self, &Term) -> Term) -> Term {
        let filled = self.filled_text(value);
        self.checked(&filled, ty, read)
    }

    /// The value as trimmed text, or null if that is empty.
    pub fn filled_text(&mut self, value: Term) -> Term {
        let text = self.as_text(value);
        let trimmed = self.trimmed(&text);
        self.fill("NULLIF({0}, '')", &[&trimmed], Kind::String)
    }

    fn matches(&mut self, text: &Term, pattern: &str) -> Term {
        let pattern = self.text(pattern);
        self.fill_one(
            ["regexp_matches({0}, {1})", "regexp_like({0}, {1})", "{0} ~ {1}"],
            &[text, &pattern],
            Kind::Boolean,
        )
    }

    fn read(&mut self, function: Function, text: &Term, ty: &Type) -> Term {
        let templates = match function {
            Function::ToBoolean => {
                ["CASE WHEN lower({0}) IN ('true', 'yes', '1') THEN true WHEN lower({0}) IN ('false', \
                 'no', '0') THEN false END"; 3]
            }
            Function::ToInt => [
                "CASE WHEN {1} THEN CASE WHEN {0} ILIKE '%e%' THEN TRY_CAST(trunc(TRY_CAST({0} AS DOUBLE)) AS BIGINT) \
                 ELSE TRY_CAST(regexp_replace(split_part({0}, '.', 1), '^[+-]?$', '0') AS BIGINT) END END",
                "CASE WHEN {1} THEN CASE WHEN {0} ILIKE '%e%' THEN TRY_CAST(TRY_CAST({0} AS DOUBLE) AS BIGINT) \
                 ELSE TRY_CAST(TRY_CAST({0} AS DECIMAL(38, 18)) AS BIGINT) END END",
                "CASE WHEN {1} THEN CASE WHEN trunc(CAST({0} AS numeric)) BETWEEN -9223372036854775808 \
                 AND 9223372036854775807 \
                 THEN CAST(trunc(CAST({0} AS numeric)) AS bigint) END END",
            ],
            _ => [
                "CASE WHEN {1} AND isfinite(TRY_CAST({0} AS DOUBLE)) THEN TRY_CAST({0} AS DOUBLE) END",
                "CASE WHEN {1} AND abs(TRY_CAST({0} AS DOUBLE)) < double('inf') THEN TRY_CAST({0} AS DOUBLE) END",
                "CASE WHEN {1} THEN CASE WHEN abs(CAST({0} AS numeric)) < 1.797e308 THEN CAST({0} AS \
                 double precision) END END",
            ],
        };
        let is_decimal = self.matches(text, DECIMAL);
        self.fill_one(templates, &[text, &is_decimal], ty.clone())
    }

    fn convert(&mut self, function: Function, number: &Term, ty: &Type) -> Term {
        if function == Function::ToInt {
            let in_range = "CASE WHEN abs({0}) < 9223372036854775808 THEN CAST(trunc({0}) AS {T}) END";
            return self.fill_one([in_range, "TRY_CAST({0} AS BIGINT)", in_range], &[number], ty.clone());
        }
        let per_second: i64 = if function == Function::FromEpochSeconds { 1 } else { 1000 };
        let (first, end) = (-62_135_596_800 * per_second, 253_402_300_800 * per_second);
        let micros = format!("CAST(round({{0}} * {}) AS BIGINT)", 1_000_000 / per_second);
        let micros = if number.ty.kind == Kind::Int { format!("{{0}} * {}", 1_000_000 / per_second) } else { micros };
        let time = self.pick([
            format!("make_timestamp({micros})"),
            format!("timestamp_micros({micros})"),
            format!("timestamp 'epoch' + CAST({micros} || ' microseconds' AS interval)"),
        ]);
        self.fill(&format!("CASE WHEN {{0}} >= {first} AND {{0}} < {end} THEN {time} END"), &[number], ty.clone())
    }

    pub fn date_cast(&mut self, value: Term, pattern: &DatePattern, ty: &Type) -> Term {
        if is_null(&value.ty) || value.ty.is_time() {
            return self.coerced(value, ty);
        }
        self.checked_text(value, ty, |writer, text| {
            let (expression, groups) = expression(pattern);
            let fits = writer.matches(text, &expression);
            let iso = writer.iso_text(text, &expression, &groups, pattern.has_time());
            let iso = writer.fill("CASE WHEN {0} THEN {1} END", &[&fits, &iso], Kind::String);
            let (duckdb, converted) = match pattern.parts().contains(&Part::Offset) && pattern.has_time() {
                true => (
                    "make_timestamp(epoch_us(TRY_CAST({0} AS TIMESTAMPTZ)))",
                    "CAST({0} AS timestamptz) AT TIME ZONE 'UTC'",
                ),
                false => ("TRY_CAST({0} AS {T})", "CAST({0} AS {T})"),
            };
            // PostgreSQL has no cast that gives null, so the day is checked against its month.
            let postgres = format!(
                "CASE WHEN CAST(split_part(split_part({{0}}, ' ', 1), '-', 3) AS integer) <= extract(day FROM \
                 CAST(substring({{0}} FROM '^[0-9]+-[0-9]+') || '-01' AS date) + interval '1 month - 1 \
                 day') THEN {converted} END"
            );
            writer.fill_one([duckdb, "TRY_CAST({0} AS {T})", &postgres], &[&iso], ty.clone())
        })
    }

    /// Rearranges a text that fits the expression as `year-month-day hour:minute:second.fraction`.
    fn iso_text(&mut self, text: &Term, expression: &str, groups: &[&Part], has_time: bool) -> Term {
        let mark = if self.engine == Engine::Spark { '$' } else { '\\' };
        let group = |is_it: &dyn Fn(&Part) -> bool| {
            groups.iter().position(|part| is_it(part)).map(|index| format!("{mark}{}", index + 1))
        };
        let digits = |field: Field| group(&|part| matches!(part, Part::Digits(own, _) if *own == field));
        let or = |field: Field, default: &str| digits(field).unwrap_or(default.into());
        let expression = self.text(expression);
        let rearranged = |writer: &mut Self, replacement: &str| {
            writer.fill("regexp_replace({0}, {1}, {2})", &[text, &expression, &writer.text(replacement)], Kind::String)
        };

        let mut rest = format!("-{}", or(Field::Day, "01"));
        if has_time {
            let time = [Field::Hour, Field::Minute, Field::Second].map(|field| or(field, "00")).join(":");
            rest += &format!(
                " {time}.{}{}",
                or(Field::Fraction, "0"),
                group(&|part| *part == Part::Offset).unwrap_or_default()
            );
        }
        let year = digits(Field::Year).or(digits(Field::ShortYear)).unwrap_or_default();
        let iso = match group(&|part| matches!(part, Part::MonthName { .. })) {
            None => rearranged(self, &format!("{year}-{}{rest}", or(Field::Month, "01"))),
            Some(name) => {
                let names = self.text(&format!("  {}", MONTH_NAMES.map(|name| &name[..3]).concat()));
                let [year, name, rest] = [year, name, rest].map(|replacement| rearranged(self, &replacement));
                let template = "{0} || '-' || CAST(position(lower(left({1}, 3)) IN {3}) / 3 AS INTEGER) || {2}";
                self.fill(template, &[&year, &name, &rest, &names], Kind::String)
            }
        };
        if digits(Field::ShortYear).is_none() {
            return iso;
        }
        let template =
            format!("CASE WHEN left({{0}}, 2) < '{}' THEN '20' ELSE '19' END || {{0}}", FIRST_SHORT_YEAR % 100);
        self.fill(&template, &[&iso], Kind::String)
    }
}

/// A regular expression for the texts that fit a pattern, and the part that each of its groups holds.
fn expression(pattern: &DatePattern) -> (String, Vec<&Part>) {
    let piece = |part: &Part| match part {
        Part::Literal(literal) if r"\.^$*+?()[]{}|".contains(*literal) => format!("\\{literal}"),
        Part::Literal(literal) => literal.to_string(),
        Part::Offset => "(Z|[+-][0-9]{2}(?::?[0-5][0-9])?)".into(),
        Part::MonthName { is_full } => {
            let either_case = |letter: char| format!("[{letter}{}]", letter.to_ascii_uppercase());
            let name =
                |name: &str| if *is_full { name } else { &name[..3] }.chars().map(either_case).collect::<String>();
            format!("({})", MONTH_NAMES.map(name).join("|"))
        }
        Part::Digits(field, width) => {
            let optional = if *width.start() == 1 { "?" } else { "" };
            match field {
                Field::Year => "([1-9][0-9]{3}|0[1-9][0-9]{2}|00[1-9][0-9]|000[1-9])".into(),
                Field::ShortYear => "([0-9]{2})".into(),
                Field::Month => format!("(1[0-2]|0{optional}[1-9])"),
                Field::Day => format!("([12][0-9]|3[01]|0{optional}[1-9])"),
                Field::Hour => format!("(2[0-3]|[01]{optional}[0-9])"),
                Field::Minute | Field::Second => format!("([0-5]{optional}[0-9])"),
                // The engines would round what is finer than a microsecond.
                Field::Fraction => {
                    let (least, most) = (*width.start(), *width.end());
                    format!(
                        "([0-9]{{{},{}}})[0-9]{{{},{}}}",
                        least.min(6),
                        most.min(6),
                        least.saturating_sub(6),
                        most.saturating_sub(6)
                    )
                }
            }
        }
    };
    let groups = pattern.parts().iter().filter(|part| !matches!(part, Part::Literal(_))).collect();
    (format!("^{}$", pattern.parts().iter().map(piece).collect::<String>()), groups)
}
