//! Which parts of a record a program looks at. The reader skips the rest.

use std::sync::OnceLock;

use exl_data::json::WrittenKey;
use exl_data::wrangle::{Column, Wanted};
use exl_model::Name;
use exl_model::wrangle::{Function, NodeId, Op, Operator, Root, Stage, Step, Table, Traversal};

use super::value::same_key;

/// With nothing in it, a single value is still read, and an array or an object is read without its contents.
#[derive(Clone, Debug, Default)]
pub struct Need {
    pub is_whole: bool,
    pub fields: Vec<NeededField>,
    /// The position of the field that the data has first.
    pub first: Guess,
    pub element: Option<Box<Need>>,
    /// One bit for the `fingerprint` of each field, so that most other keys need no comparison.
    fingerprints: [u64; 4],
}

#[derive(Clone, Debug)]
pub struct NeededField {
    pub key: Box<str>,
    pub written: WrittenKey,
    pub need: Need,
    /// The position of the field that follows it in the data.
    pub next: Guess,
}

pub struct Used<'a> {
    pub name: &'a str,
    pub need: &'a Need,
}

/// Taken from the first record that shows it. Were it ever revised, threads would fight over its memory.
pub type Guess = OnceLock<usize>;

pub static WHOLE: Need =
    Need { is_whole: true, fields: Vec::new(), first: Guess::new(), element: None, fingerprints: [0; 4] };

#[inline(always)]
fn fingerprint(key: &str) -> (usize, u64) {
    let bytes = key.as_bytes();
    let byte = |from_end: usize| usize::from(bytes.get(bytes.len().wrapping_sub(from_end)).copied().unwrap_or(0));
    let hash = byte(1) + byte(2) * 11 + bytes.len() * 37;
    (hash / 64 % 4, 1 << (hash % 64))
}

impl Need {
    /// What the table needs of each source record.
    pub fn of(table: &Table) -> Need {
        let whole_if = |is_whole: bool| Need { is_whole, ..Need::default() };
        let attributes = table.attributes.iter().map(|attribute| whole_if(attribute.is_in_target)).collect();
        let mut needs = Needs { table, record: whole_if(table.target().next().is_none()), attributes };
        for stage in table.stages.iter().rev() {
            let (node, need) = match *stage {
                Stage::Define(index) => (table.attributes[index].value, std::mem::take(&mut needs.attributes[index])),
                Stage::Where(condition) => (condition, Need::default()),
            };
            needs.demand(node, need, &mut Need::default());
        }
        needs.record
    }

    pub fn wanted(&self) -> Wanted {
        if self.is_whole {
            Wanted::All
        } else {
            Wanted::Named(self.fields.iter().map(|field| Name::new(&field.key)).collect())
        }
    }

    /// The columns of a table that it needs, and their positions.
    pub fn among<'a>(&'a self, columns: &'a [Column]) -> (Vec<Used<'a>>, Vec<usize>) {
        let used = |(position, column): (usize, &'a Column)| {
            let need = if self.is_whole { &WHOLE } else { &self.fields[self.position(&column.name)?].need };
            Some((Used { name: &column.name, need }, position))
        };
        columns.iter().enumerate().filter_map(used).unzip()
    }

    /// The position of a key among the fields.
    #[inline(always)]
    pub fn position(&self, key: &str) -> Option<usize> {
        let (word, bit) = fingerprint(key);
        if self.fingerprints[word] & bit == 0 {
            return None;
        }
        self.fields.iter().position(|field| same_key(&field.key, key))
    }

    fn in_array(self) -> Need {
        Need { element: Some(Box::new(self)), ..Need::default() }
    }

    fn of_element(&self) -> Need {
        if self.is_whole { WHOLE.clone() } else { self.element.as_deref().cloned().unwrap_or_default() }
    }

    fn of_field(&self, key: &str) -> Need {
        let field = || self.position(key).map(|position| self.fields[position].need.clone());
        if self.is_whole { WHOLE.clone() } else { field().unwrap_or_default() }
    }

    fn field_mut(&mut self, key: &str) -> &mut Need {
        let position = self.position(key).unwrap_or_else(|| {
            let (word, bit) = fingerprint(key);
            self.fingerprints[word] |= bit;
            self.fields.push(NeededField {
                key: key.into(),
                written: WrittenKey::new(key),
                need: Need::default(),
                next: Guess::new(),
            });
            self.fields.len() - 1
        });
        &mut self.fields[position].need
    }

    fn add(&mut self, other: Need) {
        self.is_whole |= other.is_whole;
        other.fields.into_iter().for_each(|field| self.field_mut(&field.key).add(field.need));
        other.element.into_iter().for_each(|need| self.element.get_or_insert_default().add(*need));
    }
}

struct Needs<'a> {
    table: &'a Table,
    record: Need,
    attributes: Vec<Need>,
}

impl Needs<'_> {
    /// Notes what it takes to give `need` of the node's value.
    fn demand(&mut self, node: NodeId, need: Need, element: &mut Need) {
        let op = &self.table[node].op;
        let of_operands = match op {
            Op::Select(root, steps) => {
                let root = match root {
                    Root::Record => &mut self.record,
                    Root::Element => element,
                    Root::Attribute(index) => &mut self.attributes[*index],
                };
                // No value is nested this deep, so the rest of a longer path finds nothing.
                let steps = steps.iter().take(2 * exl_data::json::NESTING);
                let selected = steps.fold(root, |parent, step| match step {
                    Step::Key(key) => parent.field_mut(key),
                    Step::Index(_) => parent.element.get_or_insert_default(),
                });
                return selected.add(need);
            }
            Op::Struct(fields) => {
                return fields.iter().for_each(|(key, value)| self.demand(*value, need.of_field(key), element));
            }
            Op::Each(traversal, array, body) => {
                let (mut of_each, of_body) = match traversal {
                    Traversal::Iterate => (Need::default(), need.of_element()),
                    Traversal::Filter | Traversal::SortBy => (need.of_element(), Need::default()),
                    Traversal::GroupBy => (need.of_element().of_field("items").of_element(), WHOLE.clone()),
                };
                self.demand(*body, of_body, &mut of_each);
                return self.demand(*array, of_each.in_array(), element);
            }
            Op::Array(_) => need.of_element(),
            Op::If(..) | Op::Try(_) | Op::Binary(Operator::Default, ..) => need,
            Op::Call(Function::First | Function::Last | Function::Get, _) => need.in_array(),
            Op::Call(Function::Flatten, _) => need.of_element().in_array().in_array(),
            Op::Call(Function::Count, _) => Need::default().in_array(),
            Op::Call(Function::Defined, _) => Need::default(),
            _ => WHOLE.clone(),
        };
        op.operands().into_iter().for_each(|operand| self.demand(operand, of_operands.clone(), element));
    }
}
