//! Declarations for a file that has none, tried on the whole file unless it is large.

use std::path::Path;

use exl_model::schema::Member;
use exl_model::source::{Column, Input, Source, SourceFix, Structure};
use rustc_hash::FxHashSet;

use crate::inspect::snake_case;
use crate::read::layout::{MULTIPLIER_COLUMN, SCALE_OPTION};
use crate::{Error, NoTables, Progress, Reader, Result, inspect};

const MOST_BYTES_TRIED: u64 = 32 << 20;

/// Up to this many numeric columns are each a measure. More are the members of a dimension.
const MOST_MEASURES: usize = 6;

pub struct Proposal {
    /// In snake case: the file's name, then the measure or the frequency if the file gives several cubes.
    pub name: String,
    /// Its structure is `None` if none could be inferred.
    pub source: Source,
    /// Why it cannot be read as it stands.
    pub fault: Option<Error>,
}

/// At least one proposal for a path or a glob.
pub fn propose(folder: &Path, path: &str, name: &str) -> Vec<Proposal> {
    let name = snake_case(name);
    let source = Source { inputs: vec![Input::File { folder: folder.into(), path: path.into() }], ..Source::default() };
    let inspection = inspect(&source);
    let declared = |structure: &Structure| Source { structure: Some(structure.clone()), ..source.clone() };

    if let Some(structure) = &inspection.inferred {
        return vec![tried(name, declared(structure))];
    }

    let offered =
        |fix: &SourceFix| if let SourceFix::Declare(structure) = fix { Some(declared(structure)) } else { None };
    let mut offers: Vec<Source> =
        inspection.problems.iter().flat_map(|problem| &problem.fixes).filter_map(offered).collect();
    let measure = |source: &Source| source.structure.as_ref().map(|structure| structure.measure.column.clone());
    match &offers[..] {
        [] => {
            let fault = inspection
                .problems
                .into_iter()
                .next()
                .map(|problem| problem.help.into_iter().fold(Error::new(problem.message), Error::with_help));
            return vec![Proposal { name, source, fault }];
        }
        [only] => return vec![tried(name, only.clone())],
        [first, second, ..] if measure(first) == measure(second) => {
            offers.iter_mut().for_each(|offer| offer.options.skip_other_periods = true);
        }
        [.., all] if measure(all) == Some(Column::Implied) && offers.len() > MOST_MEASURES + 1 => {
            return vec![tried(name, all.clone())];
        }
        _ => offers.retain(|offer| measure(offer) != Some(Column::Implied)),
    }
    let mut proposals: Vec<Proposal> =
        offers.into_iter().map(|offer| tried(format!("{name}_{}", distinction(&offer)), offer)).collect();
    if proposals.iter().all(|proposal| proposal.fault.is_some()) {
        proposals.truncate(1);
    }
    proposals
}

fn tried(name: String, mut source: Source) -> Proposal {
    let mut fault = try_reading(&source).err();
    // Applying the multipliers is the one fix that leaves nothing to decide.
    if fault.as_ref().is_some_and(|fault| fault.fixes == [SourceFix::AddOption(SCALE_OPTION.into())]) {
        source.options.scale = Some(MULTIPLIER_COLUMN.into());
        fault = try_reading(&source).err();
    }
    Proposal { name, source, fault }
}

/// What tells one of a file's cubes from its others.
fn distinction(source: &Source) -> String {
    let Some(structure) = &source.structure else { return String::new() };
    match (&structure.measure.column, structure.keys.last()) {
        (_, Some(time)) if source.options.skip_other_periods => time.dimension.ty.name().into(),
        (Column::Named(heading), _) => snake_case(heading),
        (Column::Position(position), _) => position.to_string(),
        _ => structure.measure.name.to_string(),
    }
}

fn try_reading(source: &Source) -> Result<()> {
    let reader = Reader::new(source, &NoTables)?;
    if reader.size() > MOST_BYTES_TRIED {
        return Ok(());
    }
    let (mut seen, mut repeated) = (FxHashSet::default(), None);
    let outcome = reader.read(
        &Progress::default(),
        |_: &mut (), batch| Ok(std::mem::take(batch)),
        |batch| {
            let mut keys =
                (0..batch.values.len()).map(|row| Vec::from_iter(batch.keys.iter().map(|column| column[row])));
            repeated = keys.find_map(|key| seen.replace(key));
            if repeated.is_some() { Err(Error::new("a key is repeated")) } else { Ok(()) }
        },
    );
    let Some(codes) = repeated else { return outcome };
    let key: Vec<Member> = codes.iter().enumerate().map(|(column, &code)| reader.member(column, code)).collect();
    Err(reader.repeated_key(&key))
}
