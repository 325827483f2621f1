//! The functions of arrays, texts and numbers.

use exl_model::wrangle::{Function, Kind, Literal, NodeId, Op, Step, Type};

use super::Written;
use super::expressions::{SECONDS_BETWEEN, collected};
use super::types::{Engine, is_null};
use super::writer::{Term, Writer};

impl Writer<'_> {
    pub fn call(&mut self, function: Function, operands: &[NodeId], ty: &Type) -> Written<Term> {
        use Function::*;
        if let (Max | Min, Op::Array(elements)) = (function, &self.table[operands[0]].op)
            && elements.len() > 1
            && (ty.is_number() || ty.is_time())
        {
            let list = self.list(elements, ty)?;
            return Ok(self.fill(if function == Max { "greatest({0})" } else { "least({0})" }, &[&list], ty.clone()));
        }
        let mut terms = operands.iter().map(|operand| self.term(*operand)).collect::<Written<Vec<Term>>>()?;
        match function {
            Defined | ToString | ToInt | ToDouble | ToBoolean => {}
            Entries => terms[0] = self.narrowed(terms[0].clone(), Type::struct_variant),
            _ => terms[0] = self.narrowed(terms[0].clone(), Type::array_variant),
        }
        let element = terms[0].ty.element().unwrap_or_default();
        if function == Flatten
            && self.engine != Engine::Postgres
            && let Some(inner) = element.array_variant()
        {
            terms[0] = self.coerced(terms[0].clone(), &Type::array(inner));
        }
        let gives_nothing = match function {
            Defined => false,
            Max | Min | Avg | Sum | Subtract | First | Last | Get if is_null(&element) => true,
            _ => terms.iter().any(|term| is_null(&term.ty)),
        };
        if gives_nothing {
            return Ok(self.null(ty));
        }
        let key = self.ordered("{v}", &element);
        let is_int = terms[0].ty.kind == Kind::Int;
        let same = |template: &str| [template; 3].map(str::to_owned);
        let each = |duckdb: &str, spark: &str, postgres: &str| [duckdb, spark, postgres].map(str::to_owned);
        let templates = match function {
            Max => each(
                "list_max({0})",
                "array_max({0})",
                &format!("(SELECT {{v}} FROM {{rows}} ORDER BY {key} DESC NULLS LAST LIMIT 1)"),
            ),
            Min => {
                each("list_min({0})", "array_min({0})", &format!("(SELECT {{v}} FROM {{rows}} ORDER BY {key} LIMIT 1)"))
            }
            Avg => each(
                "list_avg({0})",
                "aggregate({0}, 0D, ({i}, {e}) -> {i} + coalesce({e}, 0)) / NULLIF(size(array_compact({0})), 0)",
                "(SELECT CAST(avg({v}) AS {T}) FROM {rows})",
            ),
            Sum => each(
                "CAST(list_sum({0}) AS {T})",
                "aggregate({0}, CAST(NULL AS {T}), ({i}, {e}) -> coalesce({i} + {e}, {i}, {e}))",
                "(SELECT CAST(sum({v}) AS {T}) FROM {rows})",
            ),
            Subtract if element.is_time() => return Ok(self.time_difference(&terms[0], ty)),
            Subtract => each(
                "CASE WHEN len({0}) > 0 THEN list_reduce({0}, lambda {i}, {e}: {i} - {e}) END",
                "aggregate(filter({0}, (_, {i}) -> {i} > 0), try_element_at({0}, 1), ({i}, {e}) -> {i} - {e})",
                "(SELECT CAST(sum(CASE {e}.n WHEN 1 THEN {v} ELSE -{v} END) AS {T}) FROM {rows} HAVING \
                 count({v}) = count(*))",
            ),
            Count => each(
                "len(list_filter({0}, lambda {e}: {e} IS NOT NULL))",
                "CAST(size(array_compact({0})) AS BIGINT)",
                "CASE WHEN {0} IS NOT NULL THEN (SELECT count({v}) FROM {rows}) END",
            ),
            First | Last => {
                let step = Step::Index(if function == First { 0 } else { -1 });
                return Ok(self.selected(terms.remove(0), &[step]));
            }
            Get => each(
                "({0}[CASE WHEN {1} < 0 THEN {1} ELSE {1} + 1 END])",
                "try_element_at({0}, TRY_CAST(CASE WHEN {1} < 0 THEN {1} ELSE {1} + 1 END AS INT))",
                "(SELECT {v} FROM {rows} WHERE {e}.n - 1 IN ({1}, {1} + json_array_length({0})))",
            ),
            Flatten if is_null(&element) => each(
                "list_filter({0}, lambda {e}: false)",
                "filter({0}, {e} -> false)",
                "CASE WHEN {0} IS NOT NULL THEN json_build_array() END",
            ),
            Flatten => each(
                "flatten({0})",
                "flatten(array_compact({0}))",
                &collected("{i}.v", "{e}.n, {i}.n", "{rows}, json_array_elements({v}) WITH ORDINALITY AS {i}(v, n)"),
            ),
            Distinct => return Ok(self.distinct(&terms[0])),
            Sort => each("list_sort({0}, 'ASC', 'NULLS LAST')", "array_sort({0})", &collected("{e}.v", &key, "{rows}")),
            Cumsum if is_null(&element) => return Ok(terms.remove(0)),
            Cumsum => each(
                "list_transform({0}, lambda _, {i}: list_reduce({0}[:{i}], lambda total, {e}: total + {e}))",
                "transform({0}, (_, {i}) -> aggregate(slice({0}, 2, {i}), {0}[0], (total, {e}) -> total + {e}))",
                &collected(
                    "{i}.v",
                    "{i}.n",
                    "(SELECT CASE WHEN count({v}) OVER w = {e}.n THEN sum({v}) OVER w END AS v, {e}.n FROM {rows} \
                     WINDOW w AS (ORDER BY {e}.n)) AS {i}",
                ),
            ),
            Entries => each(
                "map_entries({0})",
                "map_entries({0})",
                &collected(
                    "json_build_object('key', {e}.k, 'value', {e}.v)",
                    "{e}.n",
                    "json_each({0}) WITH ORDINALITY AS {e}(k, v, n)",
                ),
            ),
            ToString => return Ok(self.as_text(terms.remove(0))),
            ToInt | ToDouble | ToBoolean | FromEpochSeconds | FromEpochMillis => {
                return Ok(self.cast(function, terms.remove(0), ty));
            }
            Defined => same("{0} IS NOT NULL"),
            Concat => {
                let texts: Vec<String> = terms.into_iter().map(|term| self.as_text(term).tight()).collect();
                return Ok(Term { is_loose: true, ..Term::new(texts.join(" || "), ty.clone()) });
            }
            Join => return Ok(self.join(&terms[0], &terms[1], element)),
            Upper => same("upper({0})"),
            Lower => same("lower({0})"),
            Trim => return Ok(self.trimmed(&terms[0])),
            Length => each("length({0})", "CAST(length({0}) AS BIGINT)", "CAST(length({0}) AS bigint)"),
            Split => each(
                "CASE WHEN {1} IS NOT NULL THEN string_split({0}, {1}) END",
                "split({0}, CASE WHEN {1} = '' THEN '' ELSE regexp_replace({1}, '([^A-Za-z0-9])', \
                 '\\\\\\\\\\u00241') END)",
                "CASE WHEN {1} IS NULL THEN NULL WHEN {0} = '' THEN json_build_array('') \
                 ELSE to_json(string_to_array({0}, NULLIF({1}, ''))) END",
            ),
            Replace => same("replace({0}, {1}, {2})"),
            Contains if is_null(&element) && !terms[0].ty.is_open() => {
                same("CASE WHEN {0} IS NOT NULL AND {1} IS NOT NULL THEN false END")
            }
            Contains if terms[0].ty.kind != Kind::String => each(
                "list_contains({0}, {1})",
                "CASE WHEN {1} IS NOT NULL THEN exists({0}, {e} -> {e} <=> {1}) END",
                "CASE WHEN {0} IS NOT NULL AND {1} IS NOT NULL THEN EXISTS (SELECT FROM {rows} WHERE {v} = {1}) END",
            ),
            Contains => each("contains({0}, {1})", "contains({0}, {1})", "strpos({0}, {1}) > 0"),
            Abs => same("abs({0})"),
            Floor | Ceil if is_int => return Ok(terms.remove(0)),
            // Spark's own give an int, which a large double does not fit.
            Floor => each(
                "floor({0})",
                "CASE WHEN abs({0}) < 1e16 THEN CAST(floor({0}) AS DOUBLE) ELSE {0} END",
                "floor({0})",
            ),
            Ceil => {
                each("ceil({0})", "CASE WHEN abs({0}) < 1e16 THEN CAST(ceil({0}) AS DOUBLE) ELSE {0} END", "ceil({0})")
            }
            Ln => same("ln(CASE WHEN {0} > 0 THEN CAST({0} AS {T}) END)"),
            Sqrt => same("sqrt(CASE WHEN {0} >= 0 THEN CAST({0} AS {T}) END)"),
            Exp => same("CASE WHEN {0} < -745 THEN 0 WHEN {0} <= 709.782712893384 THEN exp(CAST({0} AS {T})) END"),
            Round => return Ok(self.round(terms, operands, ty)),
        };
        Ok(self.fill(&self.pick(templates), &terms.iter().collect::<Vec<_>>(), ty.clone()))
    }

    /// Only a pair of times has a difference.
    fn time_difference(&mut self, times: &Term, ty: &Type) -> Term {
        self.bind(times, |writer, times| {
            let [first, second] = [0, 1].map(|index| {
                let time = writer.selected(times.clone(), &[Step::Index(index)]);
                writer.coerced(time, &Kind::Timestamp.into())
            });
            let seconds = writer.fill_one(SECONDS_BETWEEN, &[&first, &second], ty.clone());
            let length = writer.pick(["len", "size", "json_array_length"]);
            writer.fill(&format!("CASE WHEN {length}({{0}}) = 2 THEN {{1}} END"), &[times, &seconds], ty.clone())
        })
    }

    pub fn distinct(&mut self, array: &Term) -> Term {
        let firsts = "(SELECT DISTINCT ON (CAST({e}.v AS jsonb)) {e}.v, {e}.n FROM {rows} ORDER BY \
         CAST({e}.v AS jsonb), {e}.n) AS {i}";
        let duckdb = "list_filter({0}, lambda {e}, {i}: list_position({0}, {e}) = {i})";
        self.fill_one([duckdb, "array_distinct({0})", &collected("{i}.v", "{i}.n", firsts)], &[array], array.ty.clone())
    }

    fn join(&mut self, array: &Term, separator: &Term, element: Type) -> Term {
        let name = self.variable();
        let value = match self.engine {
            Engine::Postgres => self.unpacked(&format!("{name}.v"), &element),
            _ => Term::new(&name, element),
        };
        let text = self.as_text(value);
        let joined = self.pick([
            format!(
                "list_reduce(list_filter(list_transform({{0}}, lambda {name}: {{2}}), lambda {{e}}: \
             {{e}} IS NOT NULL), lambda {{i}}, {{e}}: {{i}} || {{1}} || {{e}}, '')[length({{1}}) + 1:]"
            ),
            format!("array_join(transform({{0}}, {name} -> {{2}}), {{1}})"),
            format!(
                "CASE WHEN {{0}} IS NOT NULL AND {{1}} IS NOT NULL THEN (SELECT \
                 coalesce(string_agg({{2}}, {{1}} ORDER BY {name}.n), '') \
                 FROM json_array_elements({{0}}) WITH ORDINALITY AS {name}(v, n)) END"
            ),
        ]);
        self.fill(&joined, &[array, separator, &text], Kind::String)
    }

    fn round(&mut self, mut terms: Vec<Term>, operands: &[NodeId], ty: &Type) -> Term {
        let digits = match operands.get(1).map(|digits| &self.table[*digits].op) {
            None => Some(0),
            Some(Op::Literal(Literal::Int(digits))) => Some(*digits),
            Some(_) => None,
        };
        if ty.kind == Kind::Int && digits.is_some_and(|digits| digits >= 0) {
            return terms.remove(0);
        }
        let scale = match digits {
            Some(digits) => Term::new(format!("1e{}", digits.clamp(-300, 300)), Kind::Double),
            None => self.fill("power(CAST(10 AS {T}), {0})", &[&terms[1]], Kind::Double),
        };
        let template = match ty.kind {
            Kind::Int => {
                "CASE WHEN {1} >= 1 THEN {0} ELSE CAST(sign({0}) * floor(abs({0}) * {1} + 0.5) * \
                 round(1 / {1}) AS {T}) END"
            }
            _ => {
                "CASE WHEN abs({0}) * {1} < 1e16 THEN sign({0}) * floor(abs({0}) * {1} + 0.5) / {1} \
                 WHEN {1} > 0 THEN {0} END"
            }
        };
        self.fill(template, &[&terms[0], &scale], ty.clone())
    }

    /// What `toString` gives.
    pub fn as_text(&mut self, term: Term) -> Term {
        let templates = match term.ty.kind {
            Kind::String | Kind::Null | Kind::Unseen => return Term { ty: Kind::String.into(), ..term },
            Kind::Boolean | Kind::Int | Kind::Date => ["CAST({0} AS {T})"; 3],
            // A decimal is written without an exponent, and made from the double's shortest digits.
            Kind::Double => [
                "coalesce(rtrim(rtrim(CAST(TRY_CAST(CAST({0} AS VARCHAR) AS DECIMAL(38, 20)) AS \
                 VARCHAR), '0'), '.'), CAST({0} AS VARCHAR))",
                "coalesce(rtrim('.', rtrim('0', CAST(TRY_CAST({0} AS DECIMAL(38, 20)) AS STRING))), \
                 CAST({0} AS STRING))",
                "CAST(CAST(CAST({0} AS text) AS numeric) AS text)",
            ],
            Kind::Timestamp => ["replace(CAST({0} AS {T}), ' ', 'T')"; 3],
            Kind::Varied(_) | Kind::Unknown => ["{0} ->> '$'", "CAST({0} AS STRING)", "{0} #>> '{}'"],
            Kind::Array(_) | Kind::Struct(_) if self.engine == Engine::Postgres => {
                // PostgreSQL keeps the spaces in JSON, and adds some.
                let outside_strings = self.text(r#"("(?:[^"\\]|\\.)*")|\s+"#);
                return self.fill(
                    "regexp_replace(CAST({0} AS text), {1}, '\\1', 'g')",
                    &[&term, &outside_strings],
                    Kind::String,
                );
            }
            Kind::Array(_) | Kind::Struct(_) => {
                ["CAST(to_json({0}) AS VARCHAR)", "to_json({0}, map('ignoreNullFields', 'false'))", ""]
            }
        };
        self.fill_one(templates, &[&term], Kind::String)
    }

    pub fn trimmed(&mut self, text: &Term) -> Term {
        // Unicode's white space, in the escapes of each engine's regular expressions.
        let space = self.pick([
            r"[\s\x0b\x85\p{Z}]",
            r"[\s\x85\p{Z}]",
            r"[\s\u0085\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]",
        ]);
        let ends = self.text(&format!("^{space}+|{space}+$"));
        let global = "regexp_replace({0}, {1}, '', 'g')";
        self.fill_one([global, "regexp_replace({0}, {1}, '')", global], &[text, &ends], Kind::String)
    }
}
