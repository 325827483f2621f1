//! Users' names and text, which stay what they are wherever the engine allows it.

use std::sync::LazyLock;

use exl_mappings::{Binding, UniqueNames};
use exl_model::schema::Dims;
use rustc_hash::FxHashSet;

use super::dialect::Dialect;
use super::tree::Sql;

/// The words that any of the engines reserves in some place.
static KEYWORDS: LazyLock<FxHashSet<&str>> =
    LazyLock::new(|| include_str!("keywords.txt").split_whitespace().collect());

/// The columns of a cube's table, and more that clash with none of them.
pub(super) struct Columns<'d> {
    dialect: &'d Dialect,
    taken: UniqueNames,
    pub keys: Vec<String>,
}

impl<'d> Columns<'d> {
    pub fn new(dialect: &'d Dialect, dims: &Dims) -> Columns<'d> {
        let taken = dialect.system_columns.iter().chain(&["value"]).collect();
        let mut columns = Columns { dialect, taken, keys: Vec::new() };
        columns.keys = dims.iter().map(|dimension| columns.fresh(&dimension.name)).collect();
        columns
    }

    pub fn fresh(&mut self, name: &str) -> String {
        self.dialect.identifier(&self.taken.fresh(name))
    }
}

impl Dialect {
    /// The name of a cube's table, quoted if need be.
    pub fn table(&self, name: &str) -> String {
        self.quoted(&self.table_name(name))
    }

    /// The name of a cube's table as the engine's catalog has it.
    pub fn table_name(&self, name: &str) -> String {
        if self.system_table_prefix.is_some_and(|prefix| name.to_lowercase().starts_with(prefix)) {
            return self.marked(&format!("_{name}"), name);
        }
        if self.has_plain_table_names && !name.chars().all(is_plain) {
            return self.marked(&name.replace(|character| !is_plain(character), "_"), name);
        }
        self.fitted(name)
    }

    /// The names of the columns of these dimensions, quoted if need be.
    pub fn columns(&self, dims: &Dims) -> Vec<String> {
        Columns::new(self, dims).keys
    }

    pub fn identifier(&self, name: &str) -> String {
        self.quoted(&self.fitted(name))
    }

    fn fitted(&self, name: &str) -> String {
        let is_barred = |character: char| character.is_control() || self.interpolates && "$;".contains(character);
        let fits = !name.is_empty() && name.len() <= self.max_name_bytes && !name.contains(is_barred);
        if fits { name.to_owned() } else { self.marked(&name.replace(is_barred, "_"), name) }
    }

    /// A changed name ends in a hash of the original, so that names which differ still do.
    fn marked(&self, changed: &str, original: &str) -> String {
        let fnv = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        let mark = format!("_{:08x}", original.bytes().fold(0x811c_9dc5, fnv));
        format!("{}{mark}", &changed[..changed.floor_char_boundary(self.max_name_bytes - mark.len())])
    }

    fn quoted(&self, name: &str) -> String {
        let lower = name.to_ascii_lowercase();
        let is_bare = name.starts_with(|first: char| first.is_ascii_alphabetic())
            && name.chars().all(is_plain)
            && !KEYWORDS.contains(lower.as_str())
            && (!self.folds_case || name == lower);
        if is_bare { name.to_owned() } else { self.in_quotes(name) }
    }

    /// A name that the engine already has, exactly as it is.
    pub fn in_quotes(&self, name: &str) -> String {
        let quote = self.quote;
        format!("{quote}{}{quote}", name.replace(quote, &format!("{quote}{quote}")))
    }

    /// A text literal on one line.
    pub fn string(&self, text: &str) -> String {
        self.string_sql(text).text(false)
    }

    pub(super) fn string_sql(&self, text: &str) -> Sql {
        if self.interpolates {
            let escape = |character: char| match character {
                '\'' | '\\' => format!("\\{character}"),
                _ if character == '$' || character.is_control() => format!("\\u{:04x}", u32::from(character)),
                _ => character.to_string(),
            };
            return Sql::atom(format!("'{}'", text.chars().map(escape).collect::<String>()));
        }
        let literal = |run: &str| Sql::atom(format!("'{}'", run.replace('\'', "''")));
        let mut parts = Vec::new();
        let mut start = 0;
        for (at, control) in text.char_indices().filter(|(_, character)| character.is_control()) {
            parts.extend([literal(&text[start..at]), Sql::call(self.character, [Sql::atom(u32::from(control))])]);
            start = at + control.len_utf8();
        }
        if parts.is_empty() {
            return literal(text);
        }
        parts.push(literal(&text[start..]));
        Sql::fill("({0})", &[&Sql::joined(parts, " || ", Binding::Sum)])
    }
}

fn is_plain(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The text as comment lines. Spark would join a line that ends in `\` to the next, and fill in `${…}`.
pub fn comment(text: &str) -> String {
    let line = |line: &str| {
        let line = format!("-- {}", line.replace("${", "$ {").replace(char::is_control, " "));
        format!("{}{}\n", line.trim_end(), if line.trim_end().ends_with('\\') { " ." } else { "" })
    };
    text.lines().map(line).collect()
}
