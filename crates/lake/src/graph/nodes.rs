//! Numbers for the IRIs, blank nodes and literals of a graph.

use std::hash::BuildHasher;

use exl_model::Name;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

pub type Node = u32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum NodeKind {
    Named,
    /// Of the file at this position.
    Blank(u32),
    Literal,
}

#[derive(Default)]
pub struct Nodes {
    /// Each one's kind, and its local name or its text.
    all: Vec<(NodeKind, Name)>,
    /// Their whole texts in one piece, and where each ends.
    texts: String,
    ends: Vec<usize>,
    /// Each with its hash, so that growing the table reads no text.
    table: HashTable<(Node, u32)>,
}

impl Nodes {
    /// `prefixes` are those declared where the text stands.
    pub fn number(&mut self, kind: NodeKind, text: &str, prefixes: &[String]) -> Node {
        let hash = FxBuildHasher.hash_one(text) as u32;
        // The table looks at both ends of a hash.
        let spread = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let is_same =
            |&(node, other): &(Node, u32)| other == hash && self.kind(node) == kind && self.text(node) == text;
        if let Some(&(node, _)) = self.table.find(spread(hash), is_same) {
            return node;
        }
        let name = match kind {
            NodeKind::Named => local_name(text, prefixes),
            NodeKind::Blank(_) => "[ ]".into(),
            NodeKind::Literal => text.into(),
        };
        let node = self.all.len() as Node;
        self.all.push((kind, name));
        self.texts.push_str(text);
        self.ends.push(self.texts.len());
        self.table.insert_unique(spread(hash), (node, hash), |&(_, hash)| spread(hash));
        node
    }

    fn text(&self, node: Node) -> &str {
        let start = node.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.texts[start..self.ends[node as usize]]
    }

    /// Frees what only numbering needs.
    pub fn finish(&mut self) {
        *self = Nodes { all: std::mem::take(&mut self.all), ..Nodes::default() };
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn name(&self, node: Node) -> &Name {
        &self.all[node as usize].1
    }

    pub fn kind(&self, node: Node) -> NodeKind {
        self.all[node as usize].0
    }
}

/// What follows the last `/`, `#` or `:`, or a longer prefix that the file declares.
fn local_name(iri: &str, prefixes: &[String]) -> Name {
    let after_prefix = prefixes.iter().filter(|prefix| iri.starts_with(*prefix)).map(|prefix| prefix.len()).max();
    let after_prefix = after_prefix.filter(|&start| start < iri.len());
    let trimmed = iri.trim_end_matches(['/', '#']);
    let after_mark = trimmed.rfind(['/', '#']).or(after_prefix.map_or(trimmed.rfind(':'), |_| None)).map(|at| at + 1);
    let name = trimmed.get(after_prefix.max(after_mark).unwrap_or(0)..).unwrap_or(trimmed);
    // A name goes into programs, where it can hold neither of these.
    let decoded = percent_encoding::percent_decode_str(name).decode_utf8().ok();
    decoded.filter(|decoded| !decoded.contains(|c: char| c == '`' || c.is_control())).unwrap_or(name.into()).into()
}
