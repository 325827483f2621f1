//! Aggregates a source while it is read, so that its tuples are never stored or sorted. One bit for each possible key
//! finds repeats and the ends of the series.

use std::ops::Range;

use exl_data::{Batch, Progress, Reader};
use exl_model::condition::KeyExpr;
use exl_model::expr::{Aggregate, Group};
use exl_model::schema::{DimType, Dimension, Dims};
use exl_model::source::Source;

use super::grid::Grid;
use super::periods::TimeGroup;
use super::reduce::Total;
use crate::blocks::{self, BLOCK};
use crate::cube::Found;
use crate::keys::time_last;
use crate::load::{Rows, texts_of};
use crate::{Computed, Error, Result};

/// The aggregate of a source, and the number of its tuples. `None` if it must be loaded after all: the aggregate is of
/// another kind, the keys are too sparse, or one repeats.
pub fn aggregate_while_reading(
    dims: &Dims,
    function: &Aggregate,
    groups: &[Group],
    source: &Source,
    reader: &Reader,
    progress: &Progress,
) -> Result<Option<(Computed, usize)>> {
    let Some(layout) = Layout::new(source, groups) else { return Ok(None) };
    let extreme = |extreme: f64| extreme;
    let job = Job { dims, layout, reader, progress };
    match function {
        Aggregate::Sum | Aggregate::Avg | Aggregate::Count => {
            job.run(Total::default(), Total::plus, |total| total.outcome(function))
        }
        Aggregate::Min => job.run(f64::NAN, f64::min, extreme),
        Aggregate::Max => job.run(f64::NAN, f64::max, extreme),
        _ => Ok(None),
    }
}

/// Where the groups and the bits come from. Columns are counted in the source's declared order.
struct Layout {
    source: Dims,
    /// For each group, its column, and its roll-up if it has one.
    groups: Vec<(usize, Option<TimeGroup>)>,
    /// The columns in the order of the grid of bits. The last one runs along the bits of a word.
    order: Vec<usize>,
    /// The roll-up whose short groups are reported. Its column is the last.
    time: Option<TimeGroup>,
}

impl Layout {
    fn new(source: &Source, groups: &[Group]) -> Option<Layout> {
        let dims = source.structure.as_ref()?.dims();
        if dims.is_empty() || source.combine.is_some() || groups.iter().any(|group| group.complete.is_some()) {
            return None;
        }
        let group = |group: &Group| match (&group.key, TimeGroup::of(group)) {
            (KeyExpr::Dimension(dimension), _) => Some((dims.position(&dimension.name)?, None)),
            (_, roll_up) => Some((dims.position(&roll_up.as_ref()?.dimension.name)?, roll_up)),
        };
        let time = TimeGroup::among(groups);
        let mut order = time_last(&dims);
        order.sort_by_key(|dimension| time.as_ref().is_some_and(|time| time.dimension == *dimension));
        let order = order.iter().filter_map(|dimension| dims.position(&dimension.name)).collect();
        Some(Layout { groups: groups.iter().map(group).collect::<Option<_>>()?, order, time, source: dims })
    }
}

/// A batch as the threads that parse leave it.
struct Part {
    batch: Batch,
    /// For each group, its periods if it is a roll-up.
    rolled: Vec<Vec<i64>>,
    /// For each column, the range of its numbers, unless it is text.
    ranges: Vec<Range<i64>>,
}

enum Stop {
    Fault(exl_data::Error),
    MustLoad,
}

impl From<exl_data::Error> for Stop {
    fn from(error: exl_data::Error) -> Stop {
        Stop::Fault(error)
    }
}

/// Remembers the roll-ups of recent ordinals.
#[derive(Default)]
struct RollUps(Vec<Vec<(i64, i64)>>);

impl RollUps {
    fn of(&mut self, group: usize, roll_up: &TimeGroup, ordinals: &[i64]) -> Vec<i64> {
        const SLOTS: usize = 1 << 14;
        self.0.resize(self.0.len().max(group + 1), Vec::new());
        let known = &mut self.0[group];
        known.resize(SLOTS, (i64::MIN, 0));
        let known = &mut known[..SLOTS];
        let rolled = |&ordinal: &i64| {
            let slot = &mut known[ordinal as usize % SLOTS];
            if slot.0 != ordinal {
                *slot = (ordinal, roll_up.rolled(ordinal));
            }
            slot.1
        };
        ordinals.iter().map(rolled).collect()
    }
}

/// Numbers a column's texts by their first row. The reader's codes depend on which thread came first, and whether the
/// grids fit must not.
#[derive(Clone, Default)]
struct Renumbering {
    numbers: Vec<i64>,
    codes: Vec<usize>,
}

impl Renumbering {
    fn apply(&mut self, column: &mut [i64]) -> Range<i64> {
        for cell in column {
            let code = *cell as usize;
            *cell = self.numbers.get(code).copied().filter(|&number| number >= 0).unwrap_or_else(|| self.add(code));
        }
        0..self.codes.len() as i64
    }

    #[cold]
    fn add(&mut self, code: usize) -> i64 {
        self.numbers.resize(self.numbers.len().max(code + 1), -1);
        self.numbers[code] = self.codes.len() as i64;
        self.codes.push(code);
        self.numbers[code]
    }
}

struct Job<'a> {
    dims: &'a Dims,
    layout: Layout,
    reader: &'a Reader<'a>,
    progress: &'a Progress,
}

struct Folded<S> {
    rows: usize,
    texts: Vec<Renumbering>,
    seen: Grid<u64>,
    states: Grid<S>,
}

impl Job<'_> {
    fn run<S: Copy + Send>(
        &self,
        empty: S,
        add: impl Fn(S, f64) -> S + Sync,
        outcome: impl Fn(S) -> f64,
    ) -> Result<Option<(Computed, usize)>> {
        // Loading would take about as much memory as the file has bytes.
        let most_bytes = usize::try_from(self.reader.size()).unwrap_or(usize::MAX).max(1 << 20);
        let mut folded = Folded {
            rows: 0,
            texts: vec![Renumbering::default(); self.layout.source.len()],
            seen: Grid::new(0, most_bytes),
            states: Grid::new(empty, most_bytes),
        };
        let prepare = |roll_ups: &mut RollUps, batch: &mut Batch| self.prepare(roll_ups, batch).ok_or(Stop::MustLoad);
        match self.reader.read(self.progress, prepare, |part| self.fold(&mut folded, part, &add).ok_or(Stop::MustLoad))
        {
            Ok(()) => {
                let outcomes = folded.states.cells.iter().map(|&state| outcome(state)).collect();
                Ok(Some((self.finish(&folded, outcomes)?, folded.rows)))
            }
            Err(Stop::MustLoad) => Ok(None),
            Err(Stop::Fault(error)) => Err(Error::from(error)),
        }
    }

    fn prepare(&self, roll_ups: &mut RollUps, batch: &Batch) -> Option<Part> {
        let rolled = self.layout.groups.iter().enumerate().map(|(group, (column, roll_up))| {
            roll_up.as_ref().map(|roll_up| roll_ups.of(group, roll_up, &batch.keys[*column])).unwrap_or_default()
        });
        let range = |(column, dimension): (&Vec<i64>, &Dimension)| match dimension.ty {
            DimType::Text => Some(0..0),
            _ => {
                let (least, greatest) = blocks::extremes(column);
                Some(least..greatest.checked_add(1)?)
            }
        };
        let ranges = batch.keys.iter().zip(&*self.layout.source).map(range).collect::<Option<_>>()?;
        Some(Part { rolled: rolled.collect(), ranges, batch: batch.clone() })
    }

    fn fold<S: Copy>(&self, folded: &mut Folded<S>, part: Part, add: impl Fn(S, f64) -> S) -> Option<()> {
        let Part { batch: Batch { mut keys, values }, rolled, mut ranges } = part;
        let Layout { source, groups, order, .. } = &self.layout;
        for column in (0..source.len()).filter(|&column| source[column].ty == DimType::Text) {
            ranges[column] = folded.texts[column].apply(&mut keys[column]);
        }
        let group_range = |(column, roll_up): &(usize, Option<TimeGroup>)| match (&ranges[*column], roll_up) {
            (range, Some(roll_up)) => roll_up.rolled(range.start)..roll_up.rolled(range.end - 1) + 1,
            (range, None) => range.clone(),
        };
        folded.states.cover(&groups.iter().map(group_range).collect::<Vec<_>>())?;
        let (&last, others) = order.split_last()?;
        let words = ranges[last].start >> 6..((ranges[last].end - 1) >> 6) + 1;
        folded.seen.cover(&others.iter().map(|&column| ranges[column].clone()).chain([words]).collect::<Vec<_>>())?;

        let mut repeats = 0;
        for rows in blocks::ranges(0..values.len(), BLOCK) {
            let of = |column: usize| &keys[column][rows.clone()];
            let positions = &mut [0; BLOCK][..rows.len()];
            others.iter().enumerate().for_each(|(axis, &column)| folded.seen.advance(axis, of(column), 0, positions));
            folded.seen.advance(others.len(), of(last), 6, positions);
            let mark = |word: u64, number: &i64| {
                repeats |= word & 1 << (number & 63);
                word | 1 << (number & 63)
            };
            folded.seen.update(positions, of(last), mark);

            positions.fill(0);
            for (axis, (column, roll_up)) in groups.iter().enumerate() {
                let coordinates = if roll_up.is_some() { &rolled[axis] } else { &keys[*column] };
                folded.states.advance(axis, &coordinates[rows.clone()], 0, positions);
            }
            folded.states.update(positions, &values[rows.clone()], |state, value| add(state, *value));
        }
        folded.rows += values.len();
        (repeats == 0).then_some(())
    }

    /// `outcomes` has one for each cell of the grid of states.
    fn finish<S: Copy>(&self, folded: &Folded<S>, outcomes: Vec<f64>) -> Result<Computed> {
        let groups = &self.layout.groups;
        let cells: Vec<usize> = (0..outcomes.len()).filter(|&cell| !outcomes[cell].is_nan()).collect();
        let mut columns = vec![Vec::with_capacity(cells.len()); groups.len()];
        for &cell in &cells {
            columns.iter_mut().zip(folded.states.coordinates(cell)).for_each(|(column, at)| column.push(at));
        }
        let renumberings = &folded.texts;
        let texts = |group: usize| {
            let (column, texts) = (groups[group].0, texts_of(self.reader)(groups[group].0));
            renumberings[column].codes.iter().map(|&code| texts[code].clone()).collect()
        };
        let mut rows = Rows::of(&columns, cells.iter().map(|&cell| outcomes[cell]).collect());
        let (keys, places) = rows.collect_keys(self.dims, &time_last(self.dims), &texts)?;

        let mut short = Found::NOTHING;
        self.short_cells(folded)
            .iter()
            .filter_map(|cell| cells.binary_search(cell).ok())
            .for_each(|row| short.add(places.of(row)));
        let cut_short = short.tally(self.dims, &keys);
        let mut computed = Computed::from_outcomes(self.dims, keys, rows.values_at(&places));
        computed.losses.cut_short = cut_short;
        Ok(computed)
    }

    /// The groups in which a series starts late or ends early, each once.
    fn short_cells<S: Copy>(&self, folded: &Folded<S>) -> Vec<usize> {
        let Layout { groups, order, time: Some(time), .. } = &self.layout else { return Vec::new() };
        let mut cells = Vec::new();
        for (start, words) in folded.seen.rows() {
            let (Some(first), Some(last)) =
                (words.iter().position(|&word| word != 0), words.iter().rposition(|&word| word != 0))
            else {
                continue;
            };
            let mut key = vec![0; order.len()];
            order.iter().zip(folded.seen.coordinates(start)).for_each(|(&column, at)| key[column] = at);
            let time_column = order[order.len() - 1];
            let ordinal = |word: usize, bit: u32| (key[time_column] + word as i64) * 64 + i64::from(bit);
            let (first, last) = (ordinal(first, words[first].trailing_zeros()), ordinal(last, words[last].ilog2()));
            for (end, beyond) in [(first, first - 1), (last, last + 1)] {
                if time.rolled(end) == time.rolled(beyond) {
                    key[time_column] = end;
                    let member = |(column, roll_up): &(usize, Option<TimeGroup>)| {
                        roll_up.as_ref().map_or(key[*column], |roll_up| roll_up.rolled(key[*column]))
                    };
                    cells.push(folded.states.position(&groups.iter().map(member).collect::<Vec<_>>()));
                }
            }
        }
        cells.sort_unstable();
        cells.dedup();
        cells
    }
}
