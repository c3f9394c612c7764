//! Tables whose runs or steps stand side by side, in numbered columns such as `run_1, run_2`.

use std::collections::{BTreeMap, BTreeSet};

use super::layout::TableLayout;
use super::sample::TableSample;
use crate::Error;
use crate::import::batch::{BatchSink, RowBatch, RowSource};
use crate::import::cell::FileCell;
use crate::import::names;
use crate::import::options::ReadTask;
use crate::import::patterns::follows_on;
use crate::import::roles::{Role, Rows};
use crate::shell::quoted;

const FEWEST_NUMBERS: usize = 5;

pub(super) struct NumberedColumns {
    /// What the names share, such as `run`. Each is a metric.
    stems: Vec<String>,
    /// Each number, with its column for every stem.
    numbers: Vec<(f64, Vec<usize>)>,
    /// The columns that are not numbered and not ignored.
    others: Vec<usize>,
}

/// `infected_12` as `infected` and 12.
fn stem_and_number(name: &str) -> Option<(String, f64)> {
    if let Some(number) = name.parse().ok().filter(|number: &f64| number.is_finite()) {
        return Some((String::new(), number));
    }
    let end = name.rfind(|c: char| c.is_ascii_digit())? + 1;
    let before = name[..end].trim_end_matches(|c: char| c.is_ascii_digit());
    let stem = format!("{before}{}", &name[end..]);
    Some((
        stem.trim_matches(|c: char| !c.is_alphanumeric()).to_owned(),
        name[before.len()..end].parse().ok()?,
    ))
}

impl NumberedColumns {
    pub fn of(layout: &TableLayout) -> Option<Self> {
        let mut named_metrics = BTreeSet::new();
        let mut by_stem = BTreeMap::<String, Vec<(f64, usize)>>::new();
        for (column, own) in layout.columns.iter().enumerate() {
            match (own.role, stem_and_number(&own.name)) {
                (None, Some((stem, number))) => {
                    by_stem.entry(stem).or_default().push((number, column))
                }
                (Some(Role::Metric), Some((stem, _))) => _ = named_metrics.insert(stem),
                _ => {}
            }
        }
        by_stem.retain(|stem, columns| {
            columns.len() >= FEWEST_NUMBERS && !named_metrics.contains(stem)
        });
        by_stem.values_mut().for_each(|columns| columns.sort_by(|a, b| a.0.total_cmp(&b.0)));
        let first = by_stem.values().next()?;
        if by_stem
            .values()
            .any(|columns| columns.iter().map(|own| own.0).ne(first.iter().map(|own| own.0)))
        {
            return None;
        }
        let columns_of = |index: usize| by_stem.values().map(|columns| columns[index].1).collect();
        let numbers =
            first.iter().enumerate().map(|(index, own)| (own.0, columns_of(index))).collect();
        let mut is_other =
            Vec::from_iter(layout.columns.iter().map(|own| own.role != Some(Role::Ignore)));
        by_stem.values().flatten().for_each(|own| is_other[own.1] = false);
        let others = (0..is_other.len()).filter(|&column| is_other[column]).collect();
        Some(Self { stems: by_stem.into_keys().collect(), numbers, others })
    }

    /// Whether the columns are runs or steps, if the table shows it. Values follow on from step to
    /// step, and not from run to run. The second value is what the user has to be asked.
    pub fn survey(
        &self,
        layout: &TableLayout,
        sample: &TableSample,
        task: ReadTask,
    ) -> (Option<Rows>, Option<String>) {
        let columns =
            Vec::from_iter(self.numbers.iter().map(|(_, columns)| sample.numbers(columns[0])));
        let across = |row: usize| Vec::from_iter(columns.iter().map(|values| values[row]));
        let (down, along) =
            (follows_on(columns.iter()), follows_on((0..sample.batch.len()).map(across)));
        let step =
            layout.find(Role::Step).filter(|&step| !names::is_index(&layout.columns[step].name));
        let is_bare = self.stems == [""];
        if !layout.keys().is_empty() || layout.rows == Some(Rows::Runs) {
            let is_series = is_bare || along && self.numbers.len() >= 12;
            return ((step.is_none() && is_series).then_some(Rows::Steps), None);
        }
        let is_one_run =
            |&column: &usize| sample.timeline(column).is_some_and(|line| line.stretches.len() == 1);
        let time = step.or_else(|| self.others.iter().copied().find(is_one_run));
        let name = |column: usize| &layout.columns[column].name;
        let first = name(self.numbers[0].1[0]);
        let are_runs = match (step.is_some() || layout.rows == Some(Rows::Steps), down, along) {
            _ if !task.is_alone || step.is_some_and(|step| !is_one_run(&step)) => {
                return (None, None);
            }
            (true, _, false) | (_, true, false) => true,
            (true, ..) => is_bare,
            (false, false, true) => return (Some(Rows::Steps), None),
            _ => {
                return (
                    None,
                    Some(format!(
                        "`{first}` and the like may be runs, steps or metrics; say --rows steps or --rows runs for what the rows are, or --metric {}",
                        quoted(first)
                    )),
                );
            }
        };
        match self.others.iter().find(|&&column| Some(column) != time) {
            _ if !are_runs => (None, None),
            None => (Some(Rows::Runs), None),
            Some(_) if time.is_none() => (None, None),
            Some(&other) => (
                None,
                Some(format!(
                    "`{first}` and the like may each be a run, and `{}` is none; leave it out with --ignore, or say --metric {} if all are metrics of one run",
                    name(other),
                    quoted(first)
                )),
            ),
        }
    }

    pub fn has_other_columns(&self) -> bool {
        !self.others.is_empty()
    }

    /// The header of the same table with a row for each run and step.
    pub fn long_names(&self, layout: &TableLayout, are: Rows) -> Vec<String> {
        let other = |&column: &usize| match &*layout.columns[column].name {
            name if names::is_index(name) => {
                if are == Rows::Runs { "step" } else { "run" }.to_owned()
            }
            name => name.to_owned(),
        };
        let is_seed = matches!(&self.stems[..], [only] if names::is_one_of(only, names::SEEDS));
        let number = if are == Rows::Steps {
            "step"
        } else if is_seed {
            "seed"
        } else {
            "run"
        };
        let stems = if self.stems.len() == 1 { &["value".to_owned()][..] } else { &self.stems };
        self.others
            .iter()
            .map(other)
            .chain([number.to_owned()])
            .chain(stems.iter().cloned())
            .collect()
    }

    /// Sends that table's rows. A run that ended early has empty cells, which make no row.
    pub fn send(
        &self,
        rows: &RowSource,
        layout: &TableLayout,
        are: Rows,
        sink: &mut BatchSink,
    ) -> Result<bool, Error> {
        rows(layout.readings(), &mut |wide| {
            let mut long = RowBatch::new(self.others.len() + 1 + self.stems.len());
            let (height, width) = (wide.len(), self.numbers.len());
            for index in 0..height * width {
                let (row, place) = if are == Rows::Runs {
                    (index % height, index / height)
                } else {
                    (index / width, index % width)
                };
                let ((number, columns), cell) =
                    (&self.numbers[place], |&column: &usize| wide.columns[column][row]);
                if columns.iter().map(cell).any(|cell| !cell.is_blank()) {
                    let cells = self
                        .others
                        .iter()
                        .map(cell)
                        .chain([FileCell::of(*number)])
                        .chain(columns.iter().map(cell));
                    long.columns.iter_mut().zip(cells).for_each(|(column, cell)| column.push(cell));
                    long.lines.push(wide.lines[row]);
                }
            }
            long.words = std::mem::take(&mut wide.words);
            sink(&mut long)
        })
    }
}
