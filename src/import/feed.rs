//! The values of one metric in one run, on their way into a capture.

use super::cell::{FileCell, Word, WordTable};
use super::date;
use super::draft::{DERIVED_RUNS, DraftRun, FileRuns, MetricInfo, MetricOrigin, TRACED_RUNS};
use super::marks::{Unmarked, unmark};
use super::options::Import;
use super::precision::SAMPLED_VALUES;
use super::source::FilePlace;
use super::time::whole_step;
use crate::Error;
use crate::capture::{Capture, Deriver, RowIds};
use crate::check::{CheckKind, Demand, Tally, Violation};
use crate::record::TimeScale;
use crate::sim::{RunId, stable_hash};

/// A run whose values zigzag this often has no twin by chance.
pub(super) const MANY_TURNS: u64 = 16;

pub(super) struct MetricFeed {
    pub info: usize,
    capture: Capture,
    scale: TimeScale,
    time: f64,
    last: FileCell,
    slope: f64,
    bend: f64,
    turns: u64,
    failure: Option<String>,
    tallies: Vec<Tally>,
}

/// Where some cells come from.
#[derive(Clone, Copy)]
pub(super) struct CellSource<'a> {
    pub import: &'a Import,
    pub words: &'a WordTable,
    pub file: &'a FilePlace,
}

impl MetricFeed {
    /// Starts the values of one metric in the run that is `run`th in its file.
    pub fn start(
        part: &mut FileRuns,
        import: &Import,
        run: usize,
        names: (&str, &str),
        origin: MetricOrigin,
    ) -> Result<Self, Error> {
        let index = part.count_metric(import, names, origin)?;
        let (info, keeps_trace) = (&part.infos[index], part.keeps_traces && run < TRACED_RUNS);
        let tally = |&bound: &usize| {
            Tally::new(import.bounds[bound].text.clone(), CheckKind::Fact, Demand::EveryRun)
        };
        let mut capture = Capture::with_trace(info.name.clone(), keeps_trace);
        if origin == MetricOrigin::Listed && run < DERIVED_RUNS {
            capture.sample_rows();
        }
        Ok(Self {
            info: index,
            capture,
            scale: part.scale.unwrap_or_default(),
            time: f64::NAN,
            last: FileCell::EMPTY,
            slope: f64::NAN,
            bend: 0.0,
            turns: 0,
            failure: None,
            tallies: info.bounds.iter().map(tally).collect(),
        })
    }

    /// Starts a recorded step, unless it is the one under way.
    #[inline]
    pub fn begin(&mut self, time: f64) {
        if time != self.time {
            self.time = time;
            self.capture.begin(self.scale.step(time));
        }
    }

    /// Whether this cell, at this time, was the last one taken.
    pub fn has_just_taken(&self, time: f64, cell: FileCell) -> bool {
        self.time == time && self.last == cell
    }

    /// Takes plain numbers, cut into steps that are each given by a time and an end. Returns false,
    /// having taken nothing, if any cell needs more care.
    pub fn take_numbers(
        &mut self,
        info: &mut MetricInfo,
        steps: &[(f64, usize)],
        cells: &[FileCell],
        place: impl FnOnce() -> FilePlace,
    ) -> bool {
        let (fours, rest) = cells.as_chunks::<4>();
        let add = |sums: [f64; 4], four: &[FileCell; 4]| {
            [0, 1, 2, 3].map(|lane| sums[lane] + four[lane].number())
        };
        let sum: f64 = fours
            .iter()
            .fold([0.0; 4], add)
            .into_iter()
            .chain(rest.iter().map(|cell| cell.number()))
            .sum();
        if !sum.is_finite() || info.is_category || !self.tallies.is_empty() {
            return false;
        }
        info.first_number.get_or_insert_with(place);
        (info.count, info.sum) = (info.count + cells.len() as u64, info.sum + sum);
        for &cell in cells.iter().take(256) {
            if self.turns >= MANY_TURNS {
                break;
            }
            self.note(info, cell);
        }
        let mut start = 0;
        let mut steps = steps;
        if steps.len() == cells.len() && steps.len() > 8 && info.origin != MetricOrigin::Times {
            // The first step may be under way already, and the last may go on.
            start = cells.len() - 1;
            self.begin(steps[0].0);
            self.capture.model(cells[0].number());
            let times = steps[1..start].iter().map(|step| step.0);
            // Choosing outside the loop lets it vectorise.
            let inner = match self.scale {
                TimeScale::STEPS => Vec::from_iter(times.map(whole_step)),
                scale => Vec::from_iter(times.map(|time| scale.step(time))),
            };
            self.capture.one_per_step(
                &inner,
                &Vec::from_iter(cells[1..start].iter().map(|cell| cell.number())),
            );
            steps = &steps[start..];
        }
        for &(time, end) in steps {
            self.begin(time);
            self.capture.agents(0, cells[start..end].iter().map(|cell| cell.number()));
            start = end;
        }
        true
    }

    /// Counts the turns that noise makes, and that a clock or a smooth curve does not.
    fn note(&mut self, info: &mut MetricInfo, cell: FileCell) {
        let value = cell.number();
        if info.long_values.len() < SAMPLED_VALUES
            && cell != self.last
            && (value.fract().abs() > 0.0 || value.abs() > 1e5)
        {
            info.long_values.push(value);
        }
        let slope = cell.number() - self.last.number();
        let bend = slope - std::mem::replace(&mut self.slope, slope);
        if bend.abs() > 1e-6 * slope.abs() {
            self.turns += u64::from(bend * std::mem::replace(&mut self.bend, bend) < 0.0);
        }
        self.turns += u64::from(cell.is_word() && self.last.is_word() && cell != self.last);
        self.last = cell;
    }

    /// Takes any cell into the step under way.
    pub fn take(
        &mut self,
        info: &mut MetricInfo,
        from: CellSource,
        cell: FileCell,
        line: u64,
        agent: Option<u64>,
    ) {
        let word = cell.is_word().then(|| from.words.0.get(&cell)).flatten();
        match word {
            Some(Word::List(items)) => {
                items.iter().for_each(|&item| self.take(info, from, item, line, agent))
            }
            // NetLogo writes the name of the error where a reporter failed.
            Some(Word::Text(text)) if text.starts_with('<') && text.ends_with("Exception>") => {
                let (name, place) = (&info.name, from.file.at(line));
                self.failure
                    .get_or_insert_with(|| format!("`{name}` failed with {text} ({place})"));
            }
            Some(Word::Text(text)) => {
                if !self.take_unmarked(info, from, text, line, agent) {
                    self.take_label(info, from, text, line);
                } else {
                    return;
                }
            }
            None if info.is_category && !cell.is_blank() => {
                info.texts += 1;
                self.capture.model(from.words.show(cell));
            }
            None if cell.is_blank() => {
                info.missing += 1;
                self.capture.model(f64::NAN);
            }
            None => {
                let value = match cell {
                    FileCell::TRUE => 1.0,
                    FileCell::FALSE => 0.0,
                    _ => cell.number(),
                };
                if value.is_finite() {
                    info.first_number.get_or_insert_with(|| from.file.at(line));
                    (info.count, info.sum) = (info.count + 1, info.sum + value);
                } else {
                    info.missing += 1;
                }
                self.capture.model(value);
                self.check(info, from, value, line, agent);
            }
        }
        self.note(info, cell);
    }

    fn take_label(&mut self, info: &mut MetricInfo, from: CellSource, text: &str, line: u64) {
        info.first_text.get_or_insert_with(|| (from.file.at(line), text.to_owned()));
        info.texts += 1;
        self.capture.model(text);
    }

    /// Takes a text that is really a date, a marked number or a list, and says whether it was.
    fn take_unmarked(
        &mut self,
        info: &mut MetricInfo,
        from: CellSource,
        text: &str,
        line: u64,
        agent: Option<u64>,
    ) -> bool {
        if info.is_verbatim
            || !text.bytes().any(|byte| byte.is_ascii_digit() || b"[(.".contains(&byte))
        {
            return false;
        }
        match unmark(text, from.import.decimal) {
            Some(Unmarked::Numbers(mark, numbers)) => {
                if !mark.is_empty() && **info.mark.get_or_insert_with(|| mark.into()) != *mark {
                    return false;
                }
                numbers.into_iter().for_each(|number| self.take(info, from, number, line, agent));
            }
            Some(Unmarked::Words(words)) => {
                words.into_iter().for_each(|word| self.take_label(info, from, word, line));
            }
            None => {
                let is_day_first = !text.contains('/');
                let Some(seconds) = date::seconds(text, is_day_first)
                    .or_else(|| date::seconds(text, !is_day_first))
                else {
                    return false;
                };
                // A time of day alone may as well be a duration.
                info.has_dates |= text.len() > 12 || !text.contains(':');
                self.take(info, from, FileCell::of(seconds), line, agent);
            }
        }
        true
    }

    fn check(
        &mut self,
        info: &MetricInfo,
        from: CellSource,
        value: f64,
        line: u64,
        agent: Option<u64>,
    ) {
        if info.origin == MetricOrigin::Floored && value == 0.0 {
            return;
        }
        let (scale, time) = (self.scale, self.time);
        let step = if scale.is_date { scale.step(time) } else { whole_step(time) };
        for (tally, &bound) in self.tallies.iter_mut().zip(&info.bounds) {
            tally.checked += 1;
            if !from.import.bounds[bound].holds(value) {
                tally.violations += 1;
                tally.first.get_or_insert_with(|| {
                    let date = if scale.is_date {
                        format!("{}, ", scale.show(time))
                    } else {
                        String::new()
                    };
                    Box::new(Violation {
                        check: tally.check.clone(),
                        kind: CheckKind::Fact,
                        run: RunId::default(),
                        step,
                        time: Some(time).filter(|&time| !scale.is_date && time != step as f64),
                        agent,
                        observed: format!("{value} ({date}{})", from.file.at(line)),
                        expected: tally.check.to_string(),
                        initial_state: None,
                        state: None,
                        agent_state: None,
                    })
                });
            }
        }
    }

    /// Hands the summaries to the run, and what was sampled to its deriver.
    pub fn close(
        self,
        part: &FileRuns,
        draft: &mut DraftRun,
        (deriver, ids): (&mut Deriver, &RowIds),
    ) -> Result<(), Error> {
        let info = &part.infos[self.info];
        let metrics = deriver.finish_column(self.capture, ids).map_err(|cause| {
            draft.place.error(format!("`{}`: {cause}; leave it out with --ignore", info.column))
        })?;
        draft.metrics.extend(metrics.into_iter().map(|metric| (self.info, metric)));
        draft.tallies.extend(info.bounds.iter().copied().zip(self.tallies));
        draft.turns += if info.origin == MetricOrigin::Listed { self.turns } else { 0 };
        draft.failure = draft.failure.take().or(self.failure);
        Ok(())
    }
}

/// The series of one run by name, for formats that have no fixed columns.
pub(super) struct RunFeeds {
    pub draft: DraftRun,
    index: std::collections::HashMap<Box<str>, usize>,
    series: Vec<MetricFeed>,
    /// The steps at which every series counts as recorded, even with no value.
    frames: Vec<f64>,
}

impl RunFeeds {
    pub fn new(place: FilePlace) -> Self {
        Self {
            draft: DraftRun::new(place),
            index: Default::default(),
            series: Vec::new(),
            frames: Vec::new(),
        }
    }

    /// Starts a step of the whole population, so that agents' absence is counted too.
    pub fn frame(&mut self, time: f64) {
        self.draft.reach(time);
        self.frames.push(time);
        self.series.iter_mut().for_each(|series| series.begin(time));
    }

    /// The series with this name and column, and its info.
    pub fn series<'a>(
        &'a mut self,
        part: &'a mut FileRuns,
        import: &Import,
        names: (&str, &str),
        origin: MetricOrigin,
    ) -> Result<(&'a mut MetricFeed, &'a mut MetricInfo), Error> {
        let index = match self.index.get(names.0) {
            Some(&known) => known,
            None => {
                let mut series = MetricFeed::start(part, import, part.drafts.len(), names, origin)?;
                self.frames.iter().for_each(|&time| series.begin(time));
                self.series.push(series);
                self.index.insert(names.0.into(), self.series.len() - 1);
                self.series.len() - 1
            }
        };
        let series = &mut self.series[index];
        let info = &mut part.infos[series.info];
        Ok((series, info))
    }

    /// Takes one value of a metric about the model.
    pub fn put(
        &mut self,
        part: &mut FileRuns,
        from: CellSource,
        name: (&str, MetricOrigin),
        at: (f64, u64),
        cell: FileCell,
    ) -> Result<(), Error> {
        let ((name, origin), (time, line)) = (name, at);
        self.draft.reach(time);
        let (series, info) = self.series(part, from.import, (name, name), origin)?;
        series.begin(time);
        series.take(info, from, cell, line, None);
        Ok(())
    }

    pub fn close(mut self, part: &mut FileRuns) -> Result<(), Error> {
        self.draft.rows = self.draft.recorded_steps;
        let mut deriver = Deriver::default();
        for series in self.series {
            // Variables of one kind of agent come in one order. Any other list has an order of its own.
            let name = &*part.infos[series.info].name;
            let kind = name.rsplit_once('.').map_or(name, |(kind, _)| kind);
            let ids = RowIds::of_table(stable_hash(kind.as_bytes()));
            series.close(part, &mut self.draft, (&mut deriver, &ids))?;
        }
        self.draft.derive(deriver);
        part.drafts.push(self.draft);
        Ok(())
    }
}
