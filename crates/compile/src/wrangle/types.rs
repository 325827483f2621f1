//! How each engine holds a type, and how values move between types.

use std::collections::HashSet;

use exl_model::Name;
use exl_model::wrangle::{Fields, Kind, Step, Type};

use super::writer::{Term, Writer};
use crate::Target;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    DuckDb,
    Spark,
    /// It holds arrays and structs as `json`, since `jsonb` would sort their keys.
    Postgres,
}

impl Engine {
    pub fn of(target: Target) -> Option<Engine> {
        let engines = super::TARGETS.into_iter().zip([Engine::DuckDb, Engine::Spark, Engine::Postgres]);
        engines.into_iter().find(|(known, _)| *known == target).map(|(_, engine)| engine)
    }
}

pub fn is_null(ty: &Type) -> bool {
    matches!(ty.kind, Kind::Null | Kind::Unseen)
}

impl Writer<'_> {
    /// A struct of the engine needs a field, and names that it can spell and tell apart without their case.
    pub fn is_map(&self, fields: &Fields) -> bool {
        let mut seen = HashSet::new();
        let is_odd = |name: &str| {
            name.is_empty() || name.len() > 100 || name.contains(|c: char| c.is_control() || "$;".contains(c))
        };
        fields.named.is_empty()
            || fields.others.is_some()
            || self.maps.iter().any(|map| **map == *fields)
            || fields.names().any(|name| is_odd(name) || !seen.insert(name.to_lowercase()))
    }

    pub fn type_name(&self, ty: &Type) -> String {
        let is_duckdb = self.engine == Engine::DuckDb;
        let names = match &ty.kind {
            Kind::Boolean => ["BOOLEAN", "BOOLEAN", "boolean"],
            Kind::Int => ["BIGINT", "BIGINT", "bigint"],
            Kind::Double => ["DOUBLE", "DOUBLE", "double precision"],
            Kind::String | Kind::Null | Kind::Unseen => ["VARCHAR", "STRING", "text"],
            Kind::Date => ["DATE", "DATE", "date"],
            Kind::Timestamp => ["TIMESTAMP", "TIMESTAMP", "timestamp"],
            Kind::Array(element) if self.engine != Engine::Postgres => {
                let element = self.type_name(element);
                return if is_duckdb { format!("{element}[]") } else { format!("ARRAY<{element}>") };
            }
            Kind::Struct(fields) if self.engine != Engine::Postgres && self.is_map(fields) => {
                let value = self.type_name(&fields.any_value());
                return if is_duckdb { format!("MAP(VARCHAR, {value})") } else { format!("MAP<STRING, {value}>") };
            }
            Kind::Struct(fields) if self.engine != Engine::Postgres => {
                let (open, joint, close) = if is_duckdb { ("(", " ", ")") } else { ("<", ": ", ">") };
                let fields = fields
                    .named
                    .iter()
                    .map(|field| [self.dialect.identifier(&field.name), self.type_name(&field.ty)].join(joint));
                return format!("STRUCT{open}{}{close}", fields.collect::<Vec<_>>().join(", "));
            }
            Kind::Array(_) | Kind::Struct(_) | Kind::Varied(_) | Kind::Unknown => ["JSON", "VARIANT", "json"],
        };
        self.pick(names).to_owned()
    }

    pub fn null(&self, ty: &Type) -> Term {
        Term::new(format!("CAST(NULL AS {})", self.type_name(ty)), ty.clone())
    }

    /// A part of a PostgreSQL `json` value, as its own type. JSON's null becomes SQL's.
    pub fn unpacked(&self, json: &str, ty: &Type) -> Term {
        let sql = match self.type_name(ty).as_str() {
            "json" => format!("CAST(NULLIF(CAST({json} AS text), 'null') AS json)"),
            "text" => format!("({json} #>> '{{}}')"),
            name => format!("CAST({json} #>> '{{}}' AS {name})"),
        };
        Term::new(sql, ty.clone())
    }

    /// The same value as another type that can hold it.
    pub fn coerced(&mut self, term: Term, to: &Type) -> Term {
        let name = self.type_name(to);
        if self.type_name(&term.ty) == name || term.ty.kind == Kind::Unknown || to.kind == Kind::Unknown {
            return Term { ty: to.clone(), ..term };
        }
        if is_null(&term.ty) || is_null(to) {
            return self.null(to);
        }
        let are_flat = |ty: &Type| ty.is_scalar() || ty.element().is_some_and(|element| element.is_scalar());
        match self.engine {
            Engine::Postgres if name == "json" => self.fill("to_json({0})", &[&term], to.clone()),
            Engine::Postgres if !term.ty.is_scalar() => self.unpacked(&term.tight(), to),
            _ if are_flat(&term.ty) && are_flat(to) => self.fill("CAST({0} AS {T})", &[&term], to.clone()),
            Engine::DuckDb if name == "JSON" => self.fill("to_json({0})", &[&term], to.clone()),
            Engine::DuckDb => self.fill("from_json(to_json({0}), {1})", &[&term, &self.schema(to)], to.clone()),
            _ => {
                let schema = self.text(&format!("v {name}"));
                self.fill("from_json(to_json(named_struct('v', {0})), {1}).v", &[&term, &schema], to.clone())
            }
        }
    }

    /// A value whose type varies, as the array or the struct that it can be. Any other value stays as it is.
    pub fn narrowed(&mut self, term: Term, variant: fn(&Type) -> Option<Type>) -> Term {
        let Some(ty) = variant(&term.ty) else { return term };
        let json = self.fill_one(["CAST({0} AS VARCHAR)", "to_json({0})", "CAST({0} AS text)"], &[&term], Kind::String);
        // Some publishers write an empty object as `[]`.
        let json = if ty.fields().is_some() {
            self.fill("CASE {0} WHEN '[]' THEN '{}' ELSE {0} END", &[&json], Kind::String)
        } else {
            json
        };
        let schema = self.schema(&ty);
        self.fill_one(["from_json({0}, {1})", "from_json({0}, {1})", "CAST({0} AS json)"], &[&json, &schema], ty)
    }

    /// A type as `from_json` takes it.
    fn schema(&self, ty: &Type) -> Term {
        let name = self.type_name(ty);
        let as_json = || format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""));
        self.text(&if self.engine == Engine::DuckDb { as_json() } else { name.clone() })
    }

    /// Takes steps of a selector.
    pub fn selected(&mut self, from: Term, steps: &[Step]) -> Term {
        let step_type = |ty: &Type, step: &Step| ty.step(step).unwrap_or_default();
        if self.engine == Engine::Postgres && !steps.is_empty() && !is_null(&from.ty) {
            let arrow = |step: &Step| match step {
                Step::Key(key) => format!(" -> {}", self.dialect.string(key)),
                Step::Index(index) => format!(" -> {}", (*index).clamp(i32::MIN as i64 + 1, i32::MAX.into())),
            };
            let path: String = std::iter::once(from.tight()).chain(steps.iter().map(arrow)).collect();
            return self.unpacked(&path, &steps.iter().fold(from.ty, |ty, step| step_type(&ty, step)));
        }
        steps.iter().fold(from, |parent, step| {
            let parent = self.narrowed(
                parent,
                if matches!(step, Step::Key(_)) { Type::struct_variant } else { Type::array_variant },
            );
            let ty = step_type(&parent.ty, step);
            match (step, parent.ty.fields()) {
                _ if is_null(&parent.ty) => self.null(&ty),
                (Step::Key(key), Some(fields)) if self.is_map(fields) => {
                    let value = self.fill("{0}[{1}]", &[&parent, &self.text(key)], fields.any_value());
                    self.coerced(value, &ty)
                }
                (Step::Key(key), _) => Term::new(format!("{}.{}", parent.tight(), self.dialect.identifier(key)), ty),
                (Step::Index(index), _) => {
                    let place = (*index + i64::from(*index >= 0 && *index < i64::MAX))
                        .clamp(i32::MIN as i64 + 1, i32::MAX.into());
                    let place = Term::new(place.to_string(), Kind::Int);
                    let element = self.fill_one(["{0}[{1}]", "try_element_at({0}, {1})", ""], &[&parent, &place], ty);
                    Term { is_loose: self.engine == Engine::DuckDb, ..element }
                }
            }
        })
    }

    /// Builds a struct of a type that has these fields.
    pub fn structure(&mut self, fields: Vec<(Name, Term)>, ty: &Type) -> Term {
        let map_value =
            ty.fields().filter(|known| self.engine != Engine::Postgres && self.is_map(known)).map(Fields::any_value);
        let mut pairs = Vec::new();
        for (name, value) in fields {
            let value = if let Some(held) = &map_value { self.coerced(value, held) } else { value };
            pairs.push([self.dialect.string(&name), value.sql].join(self.pick([": ", ", ", ", "])));
        }
        // A PostgreSQL function takes at most 100 arguments.
        if self.engine == Engine::Postgres && pairs.len() > 50 {
            let inside = |pairs: &[String]| {
                format!("left(substr(CAST(json_build_object({}) AS text), 2), -1)", pairs.join(", "))
            };
            let parts: Vec<String> = pairs.chunks(50).map(inside).collect();
            return Term::new(format!("CAST('{{' || {} || '}}' AS json)", parts.join(" || ',' || ")), ty.clone());
        }
        let pairs = pairs.join(", ");
        let sql = match (self.engine, map_value.is_some()) {
            (Engine::DuckDb, false) => format!("{{{pairs}}}"),
            (Engine::DuckDb, true) => format!("(MAP {{{pairs}}})"),
            (Engine::Spark, false) => format!("named_struct({pairs})"),
            (Engine::Spark, true) => format!("map({pairs})"),
            (Engine::Postgres, _) => format!("json_build_object({pairs})"),
        };
        Term::new(sql, ty.clone())
    }
}
