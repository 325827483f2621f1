//! Literals, operators and traversals.

use exl_model::date_pattern::MICROS_PER_DAY;
use exl_model::period::{Frequency, Period};
use exl_model::wrangle::{Kind, Literal, NodeId, Op, Operator, Root, Traversal, Type};

use super::Written;
use super::types::{Engine, is_null};
use super::writer::{RECORD, Term, Writer};

/// The engines' parsers refuse expressions much deeper than this.
const MAX_DEPTH: usize = 200;

pub const SECONDS_BETWEEN: [&str; 3] = [
    "CAST((epoch_us({0}) - epoch_us({1})) / 1e6 AS {T})",
    "CAST((unix_micros({0}) - unix_micros({1})) / 1e6 AS {T})",
    "CAST(extract(epoch FROM {0} - {1}) AS {T})",
];

/// A PostgreSQL array from a query over `{rows}`. It is null for a null array, and empty if the query has no rows.
pub fn collected(value: &str, order: &str, from: &str) -> String {
    format!(
        "CASE WHEN {{0}} IS NOT NULL THEN (SELECT coalesce(json_agg({value} ORDER BY {order}), '[]') FROM {from}) END"
    )
}

impl Writer<'_> {
    pub fn term(&mut self, id: NodeId) -> Written<Term> {
        if self.depth == MAX_DEPTH {
            return Err(format!("an expression more than {MAX_DEPTH} operators deep"));
        }
        self.depth += 1;
        let term = self.node(id);
        self.depth -= 1;
        term
    }

    pub fn term_as(&mut self, id: NodeId, ty: &Type) -> Written<Term> {
        self.term(id).map(|term| self.coerced(term, ty))
    }

    fn node(&mut self, id: NodeId) -> Written<Term> {
        let table = self.table;
        let ty = &table[id].ty;
        let boolean = &Type::from(Kind::Boolean);
        Ok(match &table[id].op {
            Op::Literal(literal) => self.literal(literal, ty),
            Op::Select(root, steps) => {
                let from = match *root {
                    Root::Record => Term::new(RECORD, table.record.clone()),
                    Root::Attribute(index) => {
                        Term::new(&self.columns[index], table[table.attributes[index].value].ty.clone())
                    }
                    Root::Element => self.element.clone().ok_or("a selector outside its traversal")?,
                };
                self.selected(from, steps)
            }
            Op::Struct(fields) => {
                let fields = fields.iter().map(|(name, value)| Ok((name.clone(), self.term(*value)?)));
                let fields = fields.collect::<Written<_>>()?;
                self.structure(fields, ty)
            }
            Op::Array(elements) if elements.is_empty() => {
                self.fill_one(["CAST([] AS {T})", "CAST(array() AS {T})", "json_build_array()"], &[], ty.clone())
            }
            Op::Array(elements) => {
                let list = self.list(elements, &ty.element().unwrap_or_default())?;
                self.fill_one(["[{0}]", "array({0})", "json_build_array({0})"], &[&list], ty.clone())
            }
            Op::Not(operand) => {
                self.term_as(*operand, boolean).map(|operand| self.fill("NOT {0}", &[&operand], ty.clone()))?
            }
            Op::Negate(_) if is_null(ty) => self.null(ty),
            Op::Negate(operand) => self.term(*operand).map(|operand| self.fill("-{0}", &[&operand], ty.clone()))?,
            Op::Binary(operator, left, right) => self.binary(*operator, *left, *right, ty)?,
            Op::If(condition, then, otherwise) => {
                let terms =
                    [self.term_as(*condition, boolean)?, self.term_as(*then, ty)?, self.term_as(*otherwise, ty)?];
                self.fill("CASE {0} WHEN true THEN {1} WHEN false THEN {2} END", &terms.each_ref(), ty.clone())
            }
            Op::Each(Traversal::Filter, array, body) => {
                self.each(Traversal::Filter, *array, |writer| writer.term_as(*body, boolean), ty)?
            }
            Op::Each(traversal, array, body) => self.each(*traversal, *array, |writer| writer.term(*body), ty)?,
            Op::Call(function, operands) => self.call(*function, operands, ty)?,
            Op::ToDate(operand, pattern) => self.term(*operand).map(|operand| self.date_cast(operand, pattern, ty))?,
            Op::Try(operand) => self.attempt(*operand, ty)?,
            Op::User(function, _) => return Err(format!("the user function {}", function.name)),
        })
    }

    /// The operands as one type, with commas between them.
    pub fn list(&mut self, operands: &[NodeId], ty: &Type) -> Written<Term> {
        let terms = operands.iter().map(|operand| Ok(self.term_as(*operand, ty)?.sql)).collect::<Written<Vec<_>>>()?;
        Ok(Term::new(terms.join(", "), ty.clone()))
    }

    fn literal(&mut self, literal: &Literal, ty: &Type) -> Term {
        let sql = match literal {
            Literal::Null => return self.null(ty),
            Literal::Text(text) if self.engine != Engine::Postgres => return self.text(text),
            Literal::Text(text) => format!("{}::text", self.dialect.string(text)),
            Literal::Bool(truth) => truth.to_string(),
            Literal::Int(number) => format!("CAST({number} AS {})", self.type_name(ty)),
            Literal::Double(number) => format!("CAST({number:e} AS {})", self.type_name(ty)),
            Literal::Timestamp(micros) => {
                let day = Period::new(Frequency::Day, micros.div_euclid(MICROS_PER_DAY));
                let (seconds, fraction) = (micros.rem_euclid(MICROS_PER_DAY) / 1_000_000, micros.rem_euclid(1_000_000));
                format!(
                    "TIMESTAMP '{day} {:02}:{:02}:{:02}.{fraction:06}'",
                    seconds / 3600,
                    seconds / 60 % 60,
                    seconds % 60
                )
            }
        };
        Term::new(sql, ty.clone())
    }

    fn binary(&mut self, operator: Operator, left: NodeId, right: NodeId, ty: &Type) -> Written<Term> {
        let table = self.table;
        let (left_type, right_type) = (&table[left].ty, &table[right].ty);
        let operands: Type = match operator {
            Operator::Default => ty.clone(),
            Operator::And | Operator::Or => Kind::Boolean.into(),
            _ if is_null(left_type) || is_null(right_type) => return Ok(self.null(ty)),
            _ if left_type.is_time() || right_type.is_time() => Kind::Timestamp.into(),
            Operator::Divide => Kind::Double.into(),
            _ => left_type.merge(right_type),
        };
        let left = self.term_as(left, &operands)?;
        let right = match table[right].op {
            // The left side already gives the operation its type.
            Op::Literal(Literal::Int(number @ 0..)) if operands.is_number() => Term::new(number.to_string(), Kind::Int),
            _ => self.term_as(right, &operands)?,
        };
        let is_text = operands.kind == Kind::String && self.engine == Engine::Postgres;
        let infix =
            format!("{{0}} {} {{1}}{}", operator.symbol().to_uppercase(), if is_text { " COLLATE \"C\"" } else { "" });
        let template = match operator {
            Operator::Default => "coalesce({0}, {1})",
            Operator::Subtract if operands.is_time() => self.pick(SECONDS_BETWEEN),
            Operator::Divide => "{0} / NULLIF({1}, 0)",
            Operator::Remainder if operands.kind == Kind::Double && self.engine == Engine::Postgres => {
                "{0} - {1} * trunc({0} / NULLIF({1}, 0))"
            }
            Operator::Remainder => "{0} % NULLIF({1}, 0)",
            Operator::Add if self.is_lenient => self.pick(["TRY({0} + {1})", "try_add({0}, {1})", &infix]),
            Operator::Subtract if self.is_lenient => self.pick(["TRY({0} - {1})", "try_subtract({0}, {1})", &infix]),
            Operator::Multiply if self.is_lenient => self.pick(["TRY({0} * {1})", "try_multiply({0}, {1})", &infix]),
            _ => &infix,
        };
        Ok(self.fill(template, &[&left, &right], ty.clone()))
    }

    pub fn each(
        &mut self,
        traversal: Traversal,
        array: NodeId,
        body: impl FnOnce(&mut Self) -> Written<Term>,
        ty: &Type,
    ) -> Written<Term> {
        let array = self.term(array).map(|array| self.narrowed(array, Type::array_variant))?;
        if is_null(&array.ty) {
            return Ok(self.null(ty));
        }
        let (name, element_type) = (self.variable(), array.ty.element().unwrap_or_default());
        let element = match self.engine {
            Engine::Postgres => self.unpacked(&format!("{name}.v"), &element_type),
            _ => Term::new(&name, element_type),
        };
        let outer = self.element.replace(element);
        let body = body(self);
        self.element = outer;
        let body = body?;

        let rows = format!("json_array_elements({{0}}) WITH ORDINALITY AS {name}(v, n)");
        let (value, place) = (format!("{name}.v"), format!("{name}.n"));
        let keys = self.pick([
            format!("list_transform({{0}}, lambda {name}: {{1}})"),
            format!("transform({{0}}, {name} -> {{1}})"),
            rows.clone(),
        ]);
        let template = match traversal {
            Traversal::Iterate => self.pick([keys.clone(), keys, collected("{1}", &place, &rows)]),
            Traversal::Filter => self.pick([
                format!("list_filter({{0}}, lambda {name}: {{1}})"),
                format!("filter({{0}}, {name} -> {{1}})"),
                collected(&value, &place, &format!("{rows} WHERE {{1}}")),
            ]),
            Traversal::SortBy => self.pick([
                format!(
                    "list_transform(list_sort(list_transform({{0}}, lambda {name}, {{i}}: \
                 struct_pack(k := {{1}}, n := {{i}}))), lambda {{e}}: {{0}}[{{e}}.n])"
                ),
                format!(
                    "transform(array_sort(transform({{0}}, ({name}, {{i}}) -> named_struct('z', \
                 {{1}} IS NULL, 'k', {{1}}, 'n', {{i}}))), {{e}} -> {{0}}[{{e}}.n])"
                ),
                collected(&value, &format!("{}, {place}", self.ordered("{1}", &body.ty)), &rows),
            ]),
            Traversal::GroupBy if self.engine == Engine::Postgres => {
                let keyed = format!("SELECT to_json({{1}}) AS k, {value}, {place} FROM {rows}");
                let items = "json_build_object('key', json_agg({e}.k ORDER BY {e}.n) -> 0, 'items', \
                 json_agg({e}.v ORDER BY {e}.n))";
                let groups = format!(
                    "(SELECT {items} AS v, min({{e}}.n) AS n FROM ({keyed}) AS {{e}} \
                 GROUP BY CAST({{e}}.k AS jsonb)) AS {{i}}"
                );
                collected("{i}.v", "{i}.n", &groups)
            }
            Traversal::GroupBy => {
                return Ok(self.bind(&array, |writer, array| {
                    let keys = writer.fill_scoped(&keys, array, &body, &Type::array(body.ty.clone()));
                    writer.grouped(array, &keys, ty)
                }));
            }
        };
        Ok(self.fill_scoped(&template, &array, &body, ty))
    }

    /// Fills a template whose `{1}` uses a variable of the template, and so cannot be computed outside it.
    fn fill_scoped(&mut self, template: &str, array: &Term, body: &Term, ty: &Type) -> Term {
        let twice = template.matches("{1}").count() > 1;
        let template = if twice { template.replacen("{1}", "{2}", 1) } else { template.to_owned() };
        self.fill(&template, &[array, body, body], ty.clone())
    }

    fn grouped(&mut self, array: &Term, keys: &Term, ty: &Type) -> Term {
        self.bind(keys, |writer, keys| {
            let distinct = writer.distinct(keys);
            let templates = [
                "list_transform({2}, lambda {e}: struct_pack(\"key\" := {e}, items := list_filter({0}, \
                 lambda _, {i}: {1}[{i}] IS NOT DISTINCT FROM {e})))",
                "transform({2}, {e} -> named_struct('key', {e}, 'items', filter({0}, (_, {i}) -> {1}[{i}] <=> {e})))",
                "",
            ];
            writer.fill_one(templates, &[array, keys, &distinct], ty.clone())
        })
    }

    /// A PostgreSQL sort key. Texts go by code point, whatever the database's locale.
    pub fn ordered(&self, sql: &str, ty: &Type) -> String {
        if ty.kind == Kind::String { format!("{sql} COLLATE \"C\"") } else { sql.to_owned() }
    }
}
