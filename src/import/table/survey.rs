//! Finding a table's time, runs and agents from its values, where its header names none.
//!
//! Time orders the rows of a run, and goes through the same values in every run. Where a run or
//! seed is named, taking its rows for one run is the safe reading: it never counts evidence twice.

use std::collections::HashSet;
use std::ops::Range;

use super::layout::TableLayout;
use super::sample::{TableSample, Timeline};
use crate::import::cell::FileCell;
use crate::import::findings::TableFindings;
use crate::import::marks::unmark;
use crate::import::options::ReadTask;
use crate::import::patterns::{follows_on, is_count, is_numbering, share_of_uneven_gaps};
use crate::import::roles::{Role, Rows};
use crate::import::{date, names};

/// A column with so many values in each run is taken for no parameter.
const MANY_LEVELS: usize = 12;
/// Fewer rows or values than this show no pattern.
const FEWEST: usize = 5;
/// So many columns are tried as the time, which bounds the work on a very wide table.
const MOST_RIVALS: usize = 16;

pub(super) struct TableSurvey<'a> {
    layout: &'a TableLayout,
    sample: &'a TableSample,
    task: ReadTask<'a>,
    /// The columns that neither the user nor a name gave a role.
    open: Vec<usize>,
    is_keyed: bool,
    findings: TableFindings,
    doubt: Option<String>,
}

/// What the values show, and what they leave in doubt.
pub(super) fn survey_table(
    layout: &TableLayout,
    sample: &TableSample,
    task: ReadTask,
) -> (TableFindings, Option<String>) {
    let open = layout
        .measured()
        .into_iter()
        .filter(|&column| layout.columns[column].role.is_none())
        .collect();
    let is_keyed = layout.find(Role::Run).or(layout.find(Role::Seed)).is_some();
    let findings = layout.findings.clone();
    let mut survey = TableSurvey { layout, sample, task, open, is_keyed, findings, doubt: None };
    let step = survey.find_step();
    if let Some(step) = &step {
        survey.explain_shared_times(step);
    } else if layout.find(Role::Step).is_none()
        && layout.find(Role::Agent).or(layout.find(Role::Variable)).is_none()
    {
        survey.explain_untimed_rows();
    }
    // Giving another column a role must not take this one's away.
    if let (Some(step), false) = (step, survey.findings.is_empty()) {
        survey.give(step.column, Role::Step);
    }
    (survey.findings, survey.doubt)
}

impl TableSurvey<'_> {
    fn name(&self, column: usize) -> &str {
        &self.layout.columns[column].name
    }

    fn give(&mut self, column: usize, role: Role) {
        self.findings.roles.insert(self.name(column).to_owned(), role);
        self.open.retain(|&other| other != column);
    }

    fn find_step(&mut self) -> Option<Timeline> {
        let Some(named) = self.layout.find(Role::Step) else { return self.infer_step() };
        let own = self.sample.timeline(named)?;
        if self.task.import.role_of(self.name(named)).is_some() {
            return Some(own);
        }
        // A data frame's index numbers all its rows, and a column `steps` may hold the runs' length.
        let is_index = names::is_index(self.name(named)) && is_count(&own.times);
        let is_constant = own.times.iter().all(|time| *time == own.times[0]);
        let is_better = |other: &Timeline| match is_index {
            true => self.is_keyed || other.day_order.is_some() || self.run_counter(other).is_some(),
            false => self.measures_follow_on(other),
        };
        if (is_index || is_constant)
            && self.candidates().first().is_some_and(is_better)
            && let Some(step) = self.infer_step()
        {
            self.give(named, if is_index { Role::Ignore } else { Role::Metric });
            return Some(step);
        }
        if is_index && self.is_keyed && self.sample.groups.len() > 1 {
            self.give(named, Role::Ignore);
            self.explain_untimed_rows();
            return None;
        }
        let counter = self.open.iter().find(|&&column| is_count(&self.sample.numbers(column)));
        match counter.filter(|_| is_index && self.task.is_alone && !self.measures_follow_on(&own)) {
            Some(&counter) => self.ask_about_counter(counter),
            None => self.ask_about_rival(&own),
        }
        Some(own)
    }

    /// The columns that could be the time. The one that starts again most often comes first.
    fn candidates(&self) -> Vec<Timeline> {
        let stamp = self.layout.named("timestamp").filter(|&column| {
            self.task
                .import
                .role_of(self.name(column))
                .or(self.findings.role_of(self.name(column)))
                .is_none()
        });
        let could_be = |line: &Timeline| {
            let has_ties = line.times.windows(2).any(|pair| pair[0] == pair[1]);
            let is_moment = line.day_order.is_some() || Some(line.column) == stamp;
            let rows = line.times.len() / line.stretches.len();
            rows > 2
                && match line.shared_levels() {
                    // A sum that never falls is no time, so with little to go by the gaps must be even.
                    Some(levels) if !is_moment => {
                        levels.len() > 2
                            && (share_of_uneven_gaps(&levels) == 0.0
                                || !has_ties && line.stretches.len() > 2)
                    }
                    _ => {
                        is_moment
                            && rows >= FEWEST
                            && line.moments().len() > 2 * line.stretches.len()
                    }
                }
        };
        let columns = self.open.iter().copied().chain(stamp);
        let mut lines: Vec<_> =
            columns.filter_map(|column| self.sample.timeline(column)).filter(could_be).collect();
        lines.sort_by_cached_key(|line| {
            let (recurs, is_date) = (line.shared_levels().is_some(), line.day_order.is_some());
            let is_alone_in_file =
                !self.is_keyed && !self.task.is_alone && line.stretches.len() == 1;
            let is_each_row = line.moments().len() == line.times.len();
            std::cmp::Reverse((
                is_alone_in_file && is_each_row,
                recurs,
                line.stretches.len(),
                line.moments().len(),
                is_date,
            ))
        });
        lines.truncate(MOST_RIVALS);
        lines
    }

    fn infer_step(&mut self) -> Option<Timeline> {
        let mut lines = self.candidates().into_iter();
        let inner = lines.next()?;
        let counts_runs =
            || self.orders().any(|line| self.run_counter(&line) == Some(inner.column));
        let has_one_stretch = inner.stretches.len() == 1;
        if (self.task.import.is_one_run && !has_one_stretch)
            || (self.task.is_alone && has_one_stretch && counts_runs())
        {
            return None;
        }
        let follows_on = self.measures_follow_on(&inner);
        // In `seed, cycle, person` the last column counts too, but one person does not follow from another.
        let outer = lines.find(|outer| {
            !follows_on
                && self.layout.find(Role::Agent).is_none()
                && outer.stretches.len() < inner.stretches.len()
                && (self.is_keyed || outer.stretches.len() > 1 || !self.task.is_alone)
                && self.is_long_enough(outer)
                && inner.shared_levels().is_some_and(|levels| is_count(&levels))
        });
        let is_one_run = self.is_keyed
            || !self.task.is_alone && outer.as_ref().unwrap_or(&inner).stretches.len() == 1;
        let step = match outer {
            Some(outer) if is_one_run => outer,
            _ if self.is_keyed => Some(inner).filter(|inner| self.is_long_enough(inner))?,
            _ if is_one_run || inner.day_order.is_some() => inner,
            _ if has_one_stretch && self.sample.is_whole => {
                self.ask_about_counter(inner.column);
                return None;
            }
            _ => {
                if outer.is_some() || !self.are_runs(&inner, follows_on) {
                    let name = self.name(inner.column);
                    self.doubt = Some(format!(
                        "`{name}` may be the time, or may number runs or agents; name the columns with --step, and --run, --seed or --agent"
                    ));
                }
                inner
            }
        };
        self.give(step.column, Role::Step);
        Some(step)
    }

    /// A column called `time` may hold the seconds that the computer took, beside the model's own time.
    fn ask_about_rival(&mut self, named: &Timeline) {
        if named.stretches.len() < 3 || named.shared_levels().is_some() || named.day_order.is_some()
        {
            return;
        }
        let whole = &named.stretches[..named.stretches.len() - 1];
        let is_rival = |other: &Timeline| {
            other.stretches == named.stretches
                && other.moments().len() == other.times.len()
                && other.shared_levels().is_some()
        };
        let rival = self.candidates().into_iter().find(is_rival);
        if let Some(other) = rival.filter(|_| whole.iter().all(|rows| rows.len() == whole[0].len()))
        {
            let (named, other) = (self.name(named.column), self.name(other.column));
            self.doubt = Some(format!(
                "`{other}` is the same in every run, and `{named}` is not; say which is the time with --step, and --ignore `{named}` if it is the computer's"
            ));
        }
    }

    fn ask_about_counter(&mut self, column: usize) {
        let name = self.name(column);
        self.doubt = Some(format!(
            "`{name}` may number the runs, or the steps of one run; say which with --run, --seed or --step, or say --rows runs or --rows steps"
        ));
    }

    /// Whether a column has more values in each run than a parameter is likely to.
    fn is_long_enough(&self, line: &Timeline) -> bool {
        let Some(levels) = line.shared_levels().filter(|_| line.day_order.is_none()) else {
            return true;
        };
        let lengths: HashSet<usize> = line.stretches.iter().map(Range::len).collect();
        match self.sample.is_grouped {
            true => {
                levels.len() >= MANY_LEVELS
                    || levels.len() >= FEWEST && (is_numbering(&levels) || lengths.len() > 2)
            }
            false => {
                levels.len() >= MANY_LEVELS
                    && is_numbering(&levels)
                    && self.measures_follow_on(line)
            }
        }
    }

    /// The values of each measured column that is no mere count of the rows.
    fn measures(&self, line: &Timeline) -> impl Iterator<Item = Vec<f64>> {
        let others = self.layout.measured().into_iter().filter(|&column| column != line.column);
        let is_measure = |values: &Vec<f64>| {
            let is_even = |rows: &Range<usize>| share_of_uneven_gaps(&values[rows.clone()]) == 0.0;
            !line.stretches.iter().all(is_even)
        };
        others.map(|column| self.sample.numbers(column)).filter(is_measure)
    }

    fn measures_follow_on(&self, line: &Timeline) -> bool {
        self.measures(line)
            .any(|values| follows_on(line.stretches.iter().map(|rows| &values[rows.clone()])))
    }

    /// Whether each stretch of a table without a run column is a run.
    fn are_runs(&self, line: &Timeline, steps_follow_on: bool) -> bool {
        let stretches = &line.stretches;
        // In `day, hour` a stretch goes on where the last one ended. In `time, run` it is like the last one.
        let is_continued = |values: Vec<f64>| {
            let gap = |row: usize| (values[row] - values[row - 1]).abs();
            let between: f64 = stretches[1..].iter().map(|rows| gap(rows.start)).sum();
            let within = (1..values.len()).map(gap).sum::<f64>() - between;
            let across = |place: usize| {
                Vec::from_iter(
                    stretches.iter().filter_map(|rows| values[rows.clone()].get(place).copied()),
                )
            };
            let places = 0..values.len() / stretches.len();
            match follows_on(stretches.iter().map(|rows| &values[rows.clone()])) {
                true => {
                    between * ((values.len() - stretches.len()) as f64)
                        < 2.0 * within * (stretches.len() - 1) as f64
                }
                false => !steps_follow_on && follows_on(places.map(across)),
            }
        };
        (steps_follow_on || self.run_counter(line).is_some())
            && !self.measures(line).any(is_continued)
    }

    /// A column that goes up by one wherever this one starts again.
    fn run_counter(&self, line: &Timeline) -> Option<usize> {
        self.open.iter().copied().find(|&column| {
            let firsts = Vec::from_iter(
                line.stretches
                    .iter()
                    .map(|rows| self.sample.batch.columns[column][rows.start].number()),
            );
            let counted = firsts.windows(2).filter(|pair| is_count(pair)).count();
            firsts.len() > 2
                && 5 * counted >= 4 * (firsts.len() - 1)
                && self.sample.is_steady(column, &line.stretches)
        })
    }

    /// Tells an event log by its irregular times, and finds what tells the rows of one time apart.
    fn explain_shared_times(&mut self, step: &Timeline) {
        let is_long = self.layout.find(Role::Variable).is_some();
        let moments = step.moments();
        let whole_moments = &moments[..moments.len() - 1];
        let is_panel =
            moments[0].len() > 1 && whole_moments.iter().all(|rows| rows.len() == moments[0].len());
        let mut times = step.times.clone();
        // Events may be logged when they end, under the time at which they began.
        let is_sorted_here = self.is_keyed && self.sample.is_whole;
        let runs = if is_sorted_here { &self.sample.groups } else { &step.stretches };
        let unevenness = runs.iter().map(|rows| {
            times[rows.clone()].sort_by(f64::total_cmp);
            let mut levels = times[rows.clone()].to_vec();
            levels.dedup();
            if levels.len() < FEWEST { 0.0 } else { share_of_uneven_gaps(&levels) }
        });
        let is_irregular = unevenness.sum::<f64>() > 0.25 * runs.len() as f64;
        let recurs = step.stretches.len() > 1 && step.shared_levels().is_some();
        if is_irregular && !recurs {
            self.findings.is_event_log = true;
            // Where every time has the same rows, they are its variables and not its events.
            self.findings.rows = (!is_panel && !is_long).then_some(Rows::Agents);
            self.find_run_column(step);
        }
        let is_explained = is_long
            || self.layout.find(Role::Agent).is_some()
            || self.layout.rows.or(self.findings.rows).is_some();
        if moments[0].len() > 2 && !is_explained {
            // A few words are kinds, such as age groups, and each gets a metric of its own.
            self.find_agent_column(&moments, moments[0].len() > 2 * MANY_LEVELS);
        }
    }

    fn find_run_column(&mut self, line: &Timeline) -> bool {
        let counter = self.run_counter(line).filter(|_| !self.is_keyed);
        counter.inspect(|&column| self.give(column, Role::Run)).is_some()
    }

    /// An agent's id is different in each of the rows that belong together, where a measure would repeat.
    fn find_agent_column(&mut self, together: &[Range<usize>], may_be_text: bool) {
        let is_id = |&column: &usize| {
            let cells = &self.sample.batch.columns[column];
            let is_name = |cell: &FileCell| {
                self.sample.batch.words.as_text(*cell).is_some_and(|text| {
                    unmark(text, None).is_none() && date::seconds(text, false).is_none()
                })
            };
            let is_distinct = |rows: &Range<usize>| {
                HashSet::<&FileCell>::from_iter(&cells[rows.clone()]).len() == rows.len()
            };
            let is_dense = || {
                let mut ids = Vec::from_iter(cells.iter().map(|cell| cell.number()));
                ids.sort_by(f64::total_cmp);
                ids.dedup();
                ids.iter().all(|id| id.fract() == 0.0)
                    && ids[ids.len() - 1] - ids[0] < 1.2 * ids.len() as f64
            };
            together.iter().all(is_distinct)
                && (may_be_text && cells.iter().all(is_name)
                    || cells.len() >= MANY_LEVELS && is_dense())
        };
        if let Some(column) = self.open.iter().copied().find(is_id) {
            self.give(column, Role::Agent);
        }
    }

    /// The columns that rise over many rows, evenly or not.
    fn orders(&self) -> impl Iterator<Item = Timeline> {
        let lines = self.open.iter().filter_map(|&column| self.sample.timeline(column));
        lines.filter(|line| line.moments().len() >= FEWEST * line.stretches.len()).take(MOST_RIVALS)
    }

    /// Many rows to a run and no time: a log with a row for each customer, say.
    fn explain_untimed_rows(&mut self) {
        let lines = Vec::from_iter(self.orders());
        let groups = &self.sample.groups;
        if !self.is_keyed {
            if let Some(line) = lines.iter().find(|line| self.find_run_column(line)) {
                self.find_agent_column(&line.stretches, true);
                (self.findings.rows, self.doubt) = (Some(Rows::Steps), None);
            }
            return;
        }
        // With the same values in every group, the rows may be a design's points.
        let is_design = |&column: &usize| {
            let cells = &self.sample.batch.columns[column];
            let first: HashSet<_> = cells[groups[0].clone()].iter().collect();
            first.len() > 1
                && groups[..groups.len() - 1].iter().all(|rows| {
                    rows.len() == groups[0].len()
                        && cells[rows.clone()].iter().all(|cell| first.contains(cell))
                })
                && (2 * first.len() > groups[0].len()
                    || groups
                        .iter()
                        .all(|rows| cells[groups[0].clone()].starts_with(&cells[rows.clone()])))
        };
        if groups.len() < 3
            || !self.sample.is_grouped
            || self.sample.batch.len() < FEWEST * groups.len()
            || self.open.iter().any(is_design)
        {
            return;
        }
        let is_ordered = lines.iter().any(|line| line.stretches.len() == groups.len());
        self.findings.rows = Some(if is_ordered { Rows::Steps } else { Rows::Agents });
        self.find_agent_column(groups, true);
    }
}
