//! The types of records and expressions.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use super::Step;
use crate::Name;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Type {
    pub kind: Kind,
    /// Whether it can be null or missing.
    pub is_optional: bool,
    /// A few values from the data, if the type comes straight from there. A string is here without its quotes.
    pub examples: Arc<[Name]>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    /// Nothing is known, after a mistake or before the data is read. Everything is allowed on it.
    #[default]
    Unknown,
    /// Always null, as the elements of an empty array are.
    Null,
    /// Null throughout a sample that is not the whole source.
    Unseen,
    Boolean,
    Int,
    Double,
    String,
    Date,
    Timestamp,
    Array(Arc<Type>),
    Struct(Arc<Fields>),
    /// Values of several of the other kinds.
    Varied(Arc<[Type]>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fields {
    pub named: Vec<Field>,
    /// The type of the fields whose keys were too many to keep.
    pub others: Option<Type>,
    /// Whether the rest of the source may hold more fields.
    pub is_partial: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub name: Name,
    pub ty: Type,
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Type {
        Type { is_optional: matches!(kind, Kind::Null | Kind::Unseen), kind, examples: Arc::default() }
    }
}

impl Type {
    pub fn array(element: Type) -> Type {
        Kind::Array(Arc::new(element)).into()
    }

    pub fn record(fields: impl IntoIterator<Item = (Name, Type)>) -> Type {
        let named = fields.into_iter().map(|(name, ty)| Field { name, ty }).collect();
        Kind::Struct(Arc::new(Fields { named, ..Fields::default() })).into()
    }

    pub fn optional_if(mut self, condition: bool) -> Type {
        self.is_optional |= condition;
        self
    }

    /// Whether no value has been seen, so that any use of it may be right.
    pub fn is_open(&self) -> bool {
        matches!(self.kind, Kind::Unknown | Kind::Null | Kind::Unseen)
    }

    pub fn is_number(&self) -> bool {
        matches!(self.kind, Kind::Int | Kind::Double)
    }

    pub fn is_time(&self) -> bool {
        matches!(self.kind, Kind::Date | Kind::Timestamp)
    }

    pub fn is_scalar(&self) -> bool {
        !matches!(self.kind, Kind::Array(_) | Kind::Struct(_) | Kind::Varied(_))
    }

    /// Whether some struct in it comes from a sample that is not the whole source.
    pub fn has_partial_struct(&self) -> bool {
        match &self.kind {
            Kind::Array(element) => element.has_partial_struct(),
            Kind::Struct(fields) => fields.is_partial || fields.named.iter().any(|field| field.ty.has_partial_struct()),
            Kind::Varied(variants) => variants.iter().any(Type::has_partial_struct),
            _ => false,
        }
    }

    /// Where the type varies, the array among its kinds. The run checks that the value is one.
    pub fn array_variant(&self) -> Option<Type> {
        self.variant(|kind| matches!(kind, Kind::Array(_)))
    }

    /// Where the type varies, the struct among its kinds.
    pub fn struct_variant(&self) -> Option<Type> {
        self.variant(|kind| matches!(kind, Kind::Struct(_)))
    }

    fn variant(&self, is_wanted: fn(&Kind) -> bool) -> Option<Type> {
        let Kind::Varied(variants) = &self.kind else { return None };
        variants.iter().find(|variant| is_wanted(&variant.kind)).map(|variant| variant.clone().optional_if(true))
    }

    /// The type of an array's elements, or of what an open type may hold.
    pub fn element(&self) -> Option<Type> {
        match &self.kind {
            Kind::Varied(_) => self.array_variant()?.element(),
            Kind::Array(element) => Some(Type::clone(element)),
            _ => self.is_open().then(|| self.kind.clone().into()),
        }
    }

    pub fn fields(&self) -> Option<&Fields> {
        match &self.kind {
            Kind::Struct(fields) => Some(fields),
            _ => None,
        }
    }

    /// What a step of a selector gives, if it can be taken.
    pub fn step(&self, step: &Step) -> Option<Type> {
        match step {
            _ if self.is_open() => self.element(),
            Step::Index(_) => Some(self.element()?.optional_if(true)),
            Step::Key(_) if let Some(variant) = self.struct_variant() => variant.step(step),
            Step::Key(key) => Some(self.fields()?.get(key)?.clone().optional_if(self.is_optional)),
        }
    }

    /// The type that holds the values of both. Ints and doubles make doubles, and other unlike kinds vary.
    pub fn merge(&self, other: &Type) -> Type {
        let kind = match (&self.kind, &other.kind) {
            (Kind::Unknown, _) | (_, Kind::Unknown) => Kind::Unknown,
            (kind, Kind::Null) | (Kind::Null | Kind::Unseen, kind) | (kind, Kind::Unseen) => kind.clone(),
            (left, right) if left == right => left.clone(),
            (Kind::Int | Kind::Double, Kind::Int | Kind::Double) => Kind::Double,
            (Kind::Array(left), Kind::Array(right)) => Kind::Array(Arc::new(left.merge(right))),
            (Kind::Struct(left), Kind::Struct(right)) => Kind::Struct(Arc::new(left.merge(right))),
            _ => {
                let mut variants = self.variants();
                for added in other.variants() {
                    match variants.iter_mut().find(|variant| variant.family() == added.family()) {
                        Some(variant) => *variant = variant.merge(&added),
                        None => variants.push(added),
                    }
                }
                Kind::Varied(variants.into())
            }
        };
        let examples = if self.examples.is_empty() { &other.examples } else { &self.examples };
        Type { kind, is_optional: self.is_optional || other.is_optional, examples: examples.clone() }
    }

    fn variants(&self) -> Vec<Type> {
        match &self.kind {
            Kind::Varied(variants) => variants.to_vec(),
            _ => vec![Type { is_optional: false, ..self.clone() }],
        }
    }

    fn family(&self) -> std::mem::Discriminant<Kind> {
        std::mem::discriminant(if self.is_number() { &Kind::Double } else { &self.kind })
    }

    /// Whether the two can stand in one place without making its type vary. Structs may differ in their keys.
    pub fn agrees_with(&self, other: &Type) -> bool {
        match (&self.kind, &other.kind) {
            _ if self.is_open() || other.is_open() => true,
            (Kind::Varied(_), _) | (_, Kind::Varied(_)) => true,
            (Kind::Array(left), Kind::Array(right)) => left.agrees_with(right),
            (Kind::Struct(left), Kind::Struct(right)) => {
                left == right
                    || left.named.iter().all(|field| right.get(&field.name).is_none_or(|ty| ty.agrees_with(&field.ty)))
            }
            _ => self.family() == other.family(),
        }
    }

    /// The kind in a sentence: `an int`, `an array`.
    pub fn noun(&self) -> String {
        match &self.kind {
            Kind::Unknown | Kind::Null | Kind::Unseen => "null".into(),
            Kind::Int => "an int".into(),
            Kind::Array(_) => "an array".into(),
            Kind::Struct(_) => "a struct".into(),
            Kind::Varied(variants) => crate::names::listed(variants.iter().map(Type::noun), "or"),
            kind => format!("a {}", Type::from(kind.clone())),
        }
    }

    /// The type in about `width` characters, with `…` for what does not fit.
    pub fn abridged(&self, width: usize) -> String {
        let mut text = String::new();
        self.write(width, &mut text);
        text
    }

    fn write(&self, width: usize, out: &mut String) {
        match &self.kind {
            Kind::Unknown => return out.push_str("unknown"),
            Kind::Null | Kind::Unseen => return out.push_str("null"),
            Kind::Boolean => out.push_str("boolean"),
            Kind::Int => out.push_str("int"),
            Kind::Double => out.push_str("double"),
            Kind::String => out.push_str("string"),
            Kind::Date => out.push_str("date"),
            Kind::Timestamp => out.push_str("timestamp"),
            Kind::Array(element) => write_list(("array<", ">"), [(None, &**element)].into_iter(), width, out),
            Kind::Struct(fields) => {
                let named = fields.named.iter().map(|field| (Some(&field.name), &field.ty));
                write_list(("struct<", ">"), named, width, out);
            }
            Kind::Varied(variants) => write_list(("varies<", ">"), variants.iter().map(|ty| (None, ty)), width, out),
        }
        if self.is_optional {
            out.push('?');
        }
    }
}

fn write_list<'a>(
    (open, close): (&str, &str),
    items: impl Iterator<Item = (Option<&'a Name>, &'a Type)>,
    width: usize,
    out: &mut String,
) {
    out.push_str(open);
    for (index, (name, ty)) in items.enumerate() {
        out.push_str(if index > 0 { ", " } else { "" });
        if out.len() >= width {
            out.push('…');
            break;
        }
        if let Some(name) = name {
            out.push_str(&format!("{name}: "));
        }
        ty.write(width, out);
    }
    out.push_str(close);
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.abridged(100))
    }
}

impl Fields {
    pub fn get(&self, name: &str) -> Option<&Type> {
        self.named.iter().find(|field| field.name == name).map(|field| &field.ty).or(self.others.as_ref())
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.named.iter().map(|field| field.name.as_str())
    }

    /// The type that holds the value of any field.
    pub fn any_value(&self) -> Type {
        let nothing = Type { is_optional: false, ..if self.is_partial { Kind::Unseen } else { Kind::Null }.into() };
        self.named.iter().map(|field| &field.ty).chain(&self.others).fold(nothing, |all, ty| all.merge(ty))
    }

    fn merge(&self, other: &Fields) -> Fields {
        let mut added: HashMap<&Name, &Type> = other.named.iter().map(|field| (&field.name, &field.ty)).collect();
        let mut named: Vec<Field> = Vec::with_capacity(self.named.len());
        for Field { name, ty } in &self.named {
            let ty = added.remove(name).map_or_else(|| ty.clone().optional_if(true), |theirs| ty.merge(theirs));
            named.push(Field { name: name.clone(), ty });
        }
        let theirs_alone = other.named.iter().filter(|field| added.contains_key(&field.name));
        named.extend(theirs_alone.map(|field| Field { ty: field.ty.clone().optional_if(true), ..field.clone() }));
        let others = self.others.iter().chain(&other.others).cloned().reduce(|left, right| left.merge(&right));
        Fields { named, others, is_partial: self.is_partial || other.is_partial }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn merging_widens_numbers_and_keeps_every_field() {
        let left = Type::record([("a".into(), Kind::Int.into()), ("b".into(), Kind::String.into())]);
        let right = Type::record([("c".into(), Type::array(Kind::Null.into())), ("a".into(), Kind::Double.into())]);
        assert_eq!(left.merge(&right).to_string(), "struct<a: double, b: string?, c: array<null>?>");
        assert!(left.agrees_with(&right));
    }

    #[test]
    fn unlike_kinds_vary() {
        let varied = [Kind::String, Kind::Null, Kind::Double]
            .into_iter()
            .fold(Type::from(Kind::Int), |all, kind| all.merge(&kind.into()));
        assert_eq!(
            (varied.to_string().as_str(), varied.noun().as_str()),
            ("varies<double, string>?", "a double or a string")
        );
        assert!(!Type::array(Kind::Int.into()).agrees_with(&Type::array(Kind::String.into())));
    }
}
