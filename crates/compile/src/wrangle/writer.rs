//! Typed pieces of SQL, and the templates that join them.

use std::sync::Arc;

use exl_model::wrangle::{Fields, Function, Kind, Op, Table, Type};
use rustc_hash::FxHashSet;

use super::types::Engine;
use crate::sql::Dialect;

/// The column that holds a source record.
pub const RECORD: &str = "record";

/// A term up to this long is repeated where a template uses it twice. A longer one is computed once.
const REPEATED_BYTES: usize = 48;

#[derive(Clone)]
pub struct Term {
    pub sql: String,
    pub ty: Type,
    /// Whether it needs parentheses as an operand.
    pub is_loose: bool,
}

impl Term {
    pub fn new(sql: impl Into<String>, ty: impl Into<Type>) -> Term {
        Term { sql: sql.into(), ty: ty.into(), is_loose: false }
    }

    pub fn tight(&self) -> String {
        if self.is_loose { format!("({})", self.sql) } else { self.sql.clone() }
    }
}

pub struct Writer<'a> {
    pub table: &'a Table,
    pub engine: Engine,
    pub dialect: &'static Dialect,
    /// The structs whose entries are listed. They are held as maps, which keep the keys that each record has.
    pub maps: Vec<Arc<Fields>>,
    /// The column of each attribute.
    pub columns: Vec<String>,
    pub element: Option<Term>,
    /// Inside `try`, where a cast that fails gives null.
    pub is_lenient: bool,
    pub depth: usize,
    variables: usize,
}

impl<'a> Writer<'a> {
    pub fn new(table: &'a Table, tables: &[Table], engine: Engine, dialect: &'static Dialect) -> Writer<'a> {
        let mut maps = Vec::new();
        for table in tables {
            for node in &table.nodes {
                if let Op::Call(Function::Entries, operands) = &node.op
                    && let ty = &table[operands[0]].ty
                    && let Kind::Struct(fields) = ty.struct_variant().unwrap_or_else(|| ty.clone()).kind
                {
                    maps.push(fields);
                }
            }
        }
        let mut taken = FxHashSet::from_iter([RECORD, "element"].map(String::from));
        let mut columns = Vec::new();
        for attribute in &table.attributes {
            let mut name = attribute.name.to_string();
            let is_variable =
                |name: &str| name.strip_prefix(['x', 'X']).is_some_and(|rest| rest.parse::<u32>().is_ok());
            while taken.contains(&name.to_lowercase()) || is_variable(&name) {
                name.push('_');
            }
            taken.insert(name.to_lowercase());
            columns.push(dialect.identifier(&name));
        }
        Writer { table, engine, dialect, maps, columns, element: None, is_lenient: false, depth: 0, variables: 0 }
    }

    pub fn variable(&mut self) -> String {
        self.variables += 1;
        format!("x{}", self.variables)
    }

    pub fn text(&self, text: &str) -> Term {
        Term::new(self.dialect.string(text), Kind::String)
    }

    pub fn pick<T>(&self, [duckdb, spark, postgres]: [T; 3]) -> T {
        match self.engine {
            Engine::DuckDb => duckdb,
            Engine::Spark => spark,
            Engine::Postgres => postgres,
        }
    }

    /// Fills the template for this engine, of DuckDB's, Spark's and PostgreSQL's.
    pub fn fill_one(&mut self, templates: [&str; 3], terms: &[&Term], ty: impl Into<Type>) -> Term {
        self.fill(self.pick(templates), terms, ty)
    }

    /// A template has `{0}` and so on for the terms, `{T}` for the result's type, and `{e}` and `{i}` for new
    /// variables. In PostgreSQL, `{rows}` gives the elements of `{0}` as `{e}.v` with their places `{e}.n`, and `{v}`
    /// is one of them as its own type.
    pub fn fill(&mut self, template: &str, terms: &[&Term], ty: impl Into<Type>) -> Term {
        let ty = ty.into();
        let mut template = template.replace("{rows}", "json_array_elements({0}) WITH ORDINALITY AS {e}(v, n)");
        if template.contains("{v}") {
            template =
                template.replace("{v}", &self.unpacked("{e}.v", &terms[0].ty.element().unwrap_or_default()).tight());
        }
        let is_repeated = |index: usize| template.matches(&format!("{{{index}}}")).count() > 1;
        if let Some(index) =
            (0..terms.len()).find(|&index| is_repeated(index) && terms[index].sql.len() > REPEATED_BYTES)
        {
            return self.bind(terms[index], |writer, bound| {
                let mut terms = terms.to_vec();
                terms[index] = bound;
                writer.fill(&template, &terms, ty)
            });
        }
        let [element, index] =
            ["{e}", "{i}"].map(|name| if template.contains(name) { self.variable() } else { String::new() });
        let mut sql = String::new();
        let mut rest = template.as_str();
        while let Some((before, after)) = rest.split_once('{') {
            let (name, after) = after.split_once('}').unwrap_or((after, ""));
            let is_argument = (before.ends_with('(') || before.ends_with(", "))
                && (after.starts_with([')', ',']) || after.starts_with(" AS "));
            sql.push_str(before);
            match (name, name.parse::<usize>()) {
                (_, Ok(position)) if is_argument => sql.push_str(&terms[position].sql),
                (_, Ok(position)) => sql.push_str(&terms[position].tight()),
                ("T", _) => sql.push_str(&self.type_name(&ty)),
                ("e", _) => sql.push_str(&element),
                ("i", _) => sql.push_str(&index),
                _ => sql.push_str(&format!("{{{name}}}")),
            }
            rest = after;
        }
        Term { sql: sql + rest, ty, is_loose: has_outer_space(&template) }
    }

    /// Computes a term once, for a body that uses it several times.
    pub fn bind(&mut self, term: &Term, body: impl FnOnce(&mut Self, &Term) -> Term) -> Term {
        if term.sql.len() <= REPEATED_BYTES {
            return body(self, term);
        }
        let name = self.variable();
        let Term { sql: body, ty, .. } = body(self, &Term::new(&name, term.ty.clone()));
        let value = &term.sql;
        let sql = match self.engine {
            Engine::DuckDb => format!("list_transform([{value}], lambda {name}: {body})[1]"),
            Engine::Spark => format!("transform(array({value}), {name} -> {body})[0]"),
            Engine::Postgres => format!("(SELECT {body} FROM (SELECT {value} OFFSET 0) AS {name}_({name}))"),
        };
        Term::new(sql, ty)
    }
}

/// Whether a template is more than one name, call or bracketed part.
fn has_outer_space(template: &str) -> bool {
    let mut depth = 0;
    template.starts_with('-')
        || template.chars().any(|character| {
            depth += i32::from(matches!(character, '(' | '[')) - i32::from(matches!(character, ')' | ']'));
            character == ' ' && depth == 0
        })
}
