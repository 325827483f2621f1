//! Dimensions, levels and members, from the statements about them.

use std::collections::hash_map::Entry;

use exl_model::diagnostic::Code;
use exl_model::period::Frequency;
use exl_model::{Name, names};
use rustc_hash::FxHashMap;

use super::nodes::Node;
use super::statements::{Statement, Statements};
use super::vocabulary::Property;
use super::{Graph, Level, LevelId, NO_MEMBER, folded};

const TIME: &str = "Time";

struct Builder<'a> {
    statements: &'a Statements,
    graph: Graph,
    level_ids: FxHashMap<Node, LevelId>,
    /// For each level, the nodes of its members.
    nodes: Vec<Vec<Node>>,
    /// For each node that is a member, its level and its position there.
    member_ids: Vec<Option<(LevelId, u32)>>,
}

pub fn levels(statements: &Statements) -> Vec<Level> {
    let of_time = |frequency: Frequency| {
        let (initial, rest) = frequency.name().split_at(1);
        let name = format!("{}{rest}", initial.to_uppercase()).into();
        Level { dimension: TIME.into(), name, frequency: Some(frequency), ..Level::default() }
    };
    let graph = Graph { levels: Frequency::ALL.map(of_time).into(), ..Graph::default() };
    let member_ids = vec![None; statements.node_count()];
    let mut builder = Builder { statements, graph, level_ids: FxHashMap::default(), nodes: vec![], member_ids };
    let levels = statements.subjects(&[Property::IsLevel, Property::InDimension]);
    levels.iter().for_each(|statement| builder.add_level(statement));
    builder.nodes.resize(builder.graph.levels.len(), vec![]);
    statements.subjects(&[Property::IsMember, Property::InLevel]).iter().for_each(|first| builder.add_member(first));
    for level in &levels {
        statements.about(level.subject, Property::Rollup).for_each(|rollup| builder.link_levels(rollup));
    }
    for level in 0..builder.nodes.len() {
        builder.add_labels(level);
        for node in std::mem::take(&mut builder.nodes[level]) {
            statements.about(node, Property::Rollup).for_each(|rollup| builder.link_members(rollup));
        }
    }
    builder.graph.levels
}

impl Builder<'_> {
    fn add_level(&mut self, first: &Statement) {
        let (statements, levels) = (self.statements, &mut self.graph.levels);
        let name = statements.name(first.subject).clone();
        let Some(link) = statements.only(first.subject, Property::InDimension, "dimension") else {
            return statements.error(first.line, Code::BadArgument, format!("the level `{name}` lacks `inDimension`"));
        };
        let mut dimension = statements.name(link.object).clone();
        if folded(&dimension) == folded(TIME) {
            dimension = TIME.into();
        } else if statements.about(link.object, Property::IsDimension).next().is_none() {
            let known = statements.subjects(&[Property::IsDimension]);
            let message = unknown(statements, link.object, "dimension", known.iter().map(|first| first.subject));
            statements.warn(link.line, Code::UnknownName, message);
        }
        let same = levels.iter().position(|level| level.dimension == dimension && folded(&level.name) == folded(&name));
        if same.is_some_and(|same| levels[same].frequency.is_none()) {
            let message = format!("there are two levels called `{dimension}.{name}`");
            statements.error(first.line, Code::DuplicateDefinition, message);
        }
        self.level_ids.insert(first.subject, same.unwrap_or(levels.len()));
        if same.is_none() {
            levels.push(Level { dimension, name, ..Level::default() });
        }
    }

    fn add_member(&mut self, first: &Statement) {
        let (statements, name) = (self.statements, self.statements.name(first.subject));
        let Some(link) = statements.only(first.subject, Property::InLevel, "level") else {
            return statements.error(first.line, Code::BadArgument, format!("the member `{name}` lacks `inLevel`"));
        };
        let Some(level) = self.level(link) else { return };
        let members = &mut self.graph.levels[level].members;
        self.member_ids[first.subject as usize] = Some((level, members.len() as u32));
        if level >= Frequency::ALL.len() {
            members.push(name.clone());
            self.nodes[level].push(first.subject);
        }
    }

    /// The level that is a statement's object.
    fn level(&self, link: &Statement) -> Option<LevelId> {
        let found = self.level_ids.get(&link.object).copied();
        let is_reported = || self.statements.about(link.object, Property::IsLevel).next().is_some();
        if found.is_none() && !is_reported() {
            let message = unknown(self.statements, link.object, "level", self.level_ids.keys().copied());
            self.statements.error(link.line, Code::UnknownName, message);
        }
        found
    }

    fn link_levels(&mut self, link: &Statement) {
        if let (Some(&from), Some(to)) = (self.level_ids.get(&link.subject), self.level(link)) {
            self.rollup(from, to, link);
        }
    }

    /// The position of a level's roll-up to another, which is added if it is new.
    fn rollup(&mut self, from: LevelId, to: LevelId, link: &Statement) -> Option<usize> {
        let (finer, coarser) = (&self.graph.levels[from], &self.graph.levels[to]);
        if let Some(known) = finer.rollups.iter().position(|rollup| rollup.0 == to) {
            return Some(known);
        }
        let (code, reason) = match () {
            () if finer.frequency.is_some() || coarser.frequency.is_some() => return None,
            () if finer.dimension != coarser.dimension => (Code::BadArgument, "they are in different dimensions"),
            () if self.graph.distance(to, from).is_some() => (Code::Cycle, "that closes a cycle"),
            () => {
                let finer = &mut self.graph.levels[from];
                finer.rollups.push((to, vec![NO_MEMBER; finer.members.len()]));
                return Some(finer.rollups.len() - 1);
            }
        };
        let message = format!("`{}` cannot roll up to `{}`: {reason}", finer.full_name(), coarser.full_name());
        self.statements.error(link.line, code, message);
        None
    }

    fn link_members(&mut self, link: &Statement) {
        let statements = self.statements;
        let Some((to, parent)) = self.member_ids[link.object as usize] else {
            let is_reported =
                [Property::IsMember, Property::InLevel].map(|about| statements.about(link.object, about).count());
            if is_reported == [0, 0] {
                let members = (0..).zip(&self.member_ids).filter_map(|(node, id)| id.and(Some(node)));
                let message = unknown(statements, link.object, "member", members);
                statements.error(link.line, Code::UnknownName, message);
            }
            return;
        };
        let (from, member) = self.member_ids[link.subject as usize].expect("only members are linked");
        let Some(rollup) = self.rollup(from, to, link) else { return };
        let earlier = std::mem::replace(&mut self.graph.levels[from].rollups[rollup].1[member as usize], parent);
        if earlier != NO_MEMBER {
            let [one, other] = [earlier, parent].map(|parent| &self.graph.levels[to].members[parent as usize]);
            let message = format!("`{}` rolls up to both `{one}` and `{other}`", statements.name(link.subject));
            statements.error(link.line, Code::DuplicateDefinition, message);
        }
    }

    /// A local name outranks a label, and a label an alternative one.
    fn add_labels(&mut self, level: LevelId) {
        let (statements, nodes) = (self.statements, &self.nodes[level]);
        let mut owners: FxHashMap<Name, (Property, u32)> = FxHashMap::default();
        owners.reserve(nodes.len());
        for property in [Property::InLevel, Property::Label, Property::AltLabel] {
            for (member, &node) in (0..).zip(nodes) {
                for statement in statements.about(node, property) {
                    let text = statements.name(if property == Property::InLevel { node } else { statement.object });
                    let (rank, owner) = match owners.entry(folded(text)) {
                        Entry::Vacant(free) => free.insert((property, member)),
                        Entry::Occupied(taken) => taken.into_mut(),
                    };
                    if *rank == property && *owner != member && *owner != NO_MEMBER {
                        let [one, other] = [nodes[*owner as usize], node].map(|node| statements.name(node));
                        let message = format!("\"{text}\" could be `{one}` or `{other}`, so it matches neither");
                        statements.warn(statement.line, Code::DuplicateDefinition, message);
                        *owner = NO_MEMBER;
                    }
                }
            }
        }
        owners.retain(|spelling, (rank, owner)| {
            !spelling.is_empty() && (*rank != Property::InLevel || *owner == NO_MEMBER)
        });
        let labels = &mut self.graph.levels[level].labels;
        labels.extend(owners.into_iter().map(|(spelling, (_, owner))| (spelling, owner)));
        labels.sort_unstable();
    }
}

fn unknown(statements: &Statements, node: Node, noun: &str, known: impl Iterator<Item = Node>) -> String {
    let name = statements.name(node);
    let known =
        Vec::from_iter(known.take_while(|_| statements.has_room()).map(|known| statements.name(known).as_str()));
    let hint = match names::nearest(name, known.iter().copied()) {
        _ if known.contains(&name.as_str()) => format!("; the {noun} of that name has another prefix"),
        Some(near) => format!("; did you mean `{near}`?"),
        None => String::new(),
    };
    format!("`{name}` is not declared as a {noun}{hint}")
}
