//! `record` and `check` on runs that an outside simulator makes on demand.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tempfile::TempDir;

use super::args::{Args, Check, Command, Record, Test};
use super::files::{earlier_baseline, load_baseline, review_command, test_name, update_command};
use super::simulator::{Simulator, Template};
use super::{child, inspect};
use crate::error::require;
use crate::harness::Invocation;
use crate::import::{Import, parameter_value};
use crate::record::{Baseline, End, Metric, RunRecord, Setup, Statistic, Window, file_stem};
use crate::run::Label;
use crate::verdict::{Note, Purpose};
use crate::workflow::{
    self, BaselineLocation, Design, Frontend, JOURNAL, MOST_RUNS, Plan, Settings, Studies, Task,
    Words,
};
use crate::{Error, Judge, Params, RunId, Schedule, Verdict};

/// The command line, as the workflow sees it. The environment has no say in it.
struct CommandLine {
    template: Template,
    scratch: PathBuf,
    may_overwrite: bool,
    /// The baseline, if it is being recorded.
    recorded: Option<PathBuf>,
}

impl Frontend for CommandLine {
    fn words(&self) -> Words {
        Words { tracker: "metric", deterministic: "--deterministic" }
    }

    fn replay_command(&self, run: &RunId) -> String {
        self.template.replay(run)
    }

    fn update_command(&self, names: Option<&str>) -> String {
        update_command(names)
    }

    fn review_command(&self) -> String {
        review_command()
    }

    fn model_words(&self) -> Vec<OsString> {
        self.template.0.iter().map(OsString::from).collect()
    }

    fn approve_command(&self, _: &RunId) -> Option<String> {
        None
    }

    fn scratch_file(&self, test: &str, extension: &str) -> PathBuf {
        let name = format!("{}.{extension}", file_stem(test));
        // A recording's journal has to outlast the command, so it lies beside the baseline.
        match self.recorded.as_ref().filter(|_| extension == JOURNAL) {
            Some(baseline) => baseline.with_file_name(format!(".{name}")),
            None => self.scratch.join(name),
        }
    }

    /// The scratch folder is gone when the user reads the verdict.
    fn evidence_file(&self, test: &str) -> Result<PathBuf, Error> {
        Ok(temporary_folder()?.keep().join(format!("{}.run.json", file_stem(test))))
    }

    fn may_replace_baseline(&self) -> bool {
        self.may_overwrite
    }

    fn invocation(&self) -> Option<&Invocation> {
        None
    }
}

fn temporary_folder() -> Result<TempDir, Error> {
    let folder = tempfile::Builder::new().prefix("simwarden-").tempdir();
    folder.map_err(|error| Error::Setup(format!("no temporary folder can be made: {error}")))
}

struct Drive<'a> {
    test: &'a Test,
    args: &'a Args,
    judge: Judge,
    template: Template,
    points: Vec<Params>,
    timeout: Duration,
    scratch: TempDir,
}

pub(super) fn record(record: &Record, args: &Args) -> Result<Verdict, Error> {
    let (test, earlier) = (&record.test, earlier_baseline(record)?);
    let mut import = test.reading.import(&test.fact, args)?;
    import.keeps_blank_metrics = true;
    let (mut points, mut runs) = (grid(&record.set)?, test.runs);
    if let Some(earlier) = &earlier {
        import = import.with_settings_of(earlier)?;
        if record.set.is_empty() {
            points = approved_points(earlier);
            runs = runs.or(fixed_runs(earlier));
        }
    }
    let judge = test.judging.judge(earlier.as_ref(), &[])?;
    let mut drive = Drive::new(test, args, judge, points)?;
    // One run first shows whether the command works, and what it measures.
    let pilot =
        match drive.simulator(import.clone()).make(&RunId::new(1, drive.points[0].clone()))? {
            Ok(dataset) => dataset,
            Err(failure) => {
                let mut verdict =
                    Verdict::of_runs(&test_name(&test.baseline), drive.judge.rate, vec![failure]);
                verdict.note(Note::NotWritten);
                verdict
                    .clearest_run
                    .clone()
                    .iter()
                    .for_each(|run| verdict.advise(Purpose::Replay, drive.template.replay(run)));
                return Ok(verdict);
            }
        };
    let reading = inspect::notes(&pilot, false);
    let pilot = import.baseline(pilot)?;
    let mut setup = pilot.setup.clone();
    test.judging.remember(&mut setup, earlier.as_ref(), &pilot.runs);
    drive.judge = test.judging.judge(earlier.as_ref(), &pilot.runs)?;
    // Another command may have recorded it while that run was made.
    if earlier.is_none() {
        earlier_baseline(record)?;
    }
    let mut verdict =
        drive.perform(import.like(&pilot)?, &pilot, (setup, runs, Vec::new()), Task::Record)?;
    reading.into_iter().for_each(|note| verdict.note(note));
    Ok(verdict)
}

pub(super) fn check(check: &Check, args: &Args) -> Result<Verdict, Error> {
    let (test, baseline) = (&check.test, load_baseline(&check.test.baseline)?);
    let judge = test.judging.against(Some(&baseline))?;
    let drive = Drive::new(test, args, judge, approved_points(&baseline))?;
    let import = test.reading.import(&test.fact, args)?.like(&baseline)?;
    let runs = test.runs.or(fixed_runs(&baseline));
    let shard = |part| Task::Shard { part, folder: check.shard_folder.clone(), is_update: false };
    let runs = (baseline.setup.clone(), runs, approved_runs(&baseline));
    drive.perform(
        import,
        &baseline,
        runs,
        check.shard.map_or(if check.review { Task::Review } else { Task::Check }, shard),
    )
}

/// The runs at each point of a baseline that has no depth. Those of a deep one are left open.
fn fixed_runs(baseline: &Baseline) -> Option<usize> {
    let points = RunRecord::points(&baseline.runs).len();
    baseline.batches.is_none().then(|| baseline.runs.len().div_ceil(points))
}

/// The metrics that must yield values. One that is blank throughout, as `wait` may be on the rows
/// of arrivals, is no fault of the test.
fn filled_sources(runs: &[RunRecord]) -> BTreeSet<&str> {
    let metrics = runs.iter().flat_map(|run| &run.metrics);
    let filled =
        metrics.filter(|metric| metric.summary(Window::WHOLE).get(Statistic::Mean).is_some());
    filled.map(Metric::source).collect()
}

fn approved_points(baseline: &Baseline) -> Vec<Params> {
    RunRecord::points(&baseline.runs).into_iter().cloned().collect()
}

/// The baseline's own seeds, with every point once before any comes again.
fn approved_runs(baseline: &Baseline) -> Vec<RunId> {
    let (mut met, mut runs) = (std::collections::HashMap::new(), Vec::new());
    for run in &baseline.runs {
        let replicate = met.entry(&run.id.params).or_insert(0);
        *replicate += 1;
        runs.extend(run.id.seed.map(|seed| (*replicate, RunId::new(seed, run.id.params.clone()))));
    }
    runs.sort_by_key(|(replicate, _)| *replicate);
    runs.into_iter().map(|(_, run)| run).collect()
}

/// Every combination of the values in settings such as `n=50,100`.
fn grid(settings: &[String]) -> Result<Vec<Params>, Error> {
    let mut points = vec![Params::default()];
    for setting in settings {
        let (name, values) = setting.split_once('=').unwrap_or((setting, ""));
        let (name, values) =
            (name.trim(), values.split(',').map(parameter_value).collect::<Vec<_>>());
        require!(
            !values.contains(&serde_json::Value::Null),
            "--set {setting} lacks a value; write it as NAME=A,B"
        );
        require!(
            !["", "seed", "out", "dir"].contains(&name),
            "`{name}` cannot be the name of a parameter"
        );
        let is_new = points[0].get(name).is_none()
            && (1..values.len()).all(|index| !values[..index].contains(&values[index]));
        require!(is_new, "--set gives `{name}`, or one of its values, twice");
        require!(
            points.len() * values.len() <= MOST_RUNS / 20,
            "--set gives more than {} points",
            MOST_RUNS / 20
        );
        points = points
            .iter()
            .flat_map(|point| values.iter().map(|value| point.with(name, value.clone())))
            .collect();
    }
    Ok(points)
}

/// The setup, the runs at each point, and the first runs.
type Wanted = (Setup, Option<usize>, Vec<RunId>);

impl<'a> Drive<'a> {
    fn new(
        test: &'a Test,
        args: &'a Args,
        judge: Judge,
        points: Vec<Params>,
    ) -> Result<Self, Error> {
        let template = Template(test.program.clone());
        template.validate(&points, judge.is_exact)?;
        let timeout =
            Duration::try_from_secs_f64(test.timeout.unwrap_or(600.0)).unwrap_or_default();
        require!(!timeout.is_zero(), "the timeout must be a number of seconds above zero");
        let scratch = temporary_folder()?;
        child::end_all_on_signal(scratch.path().to_owned())
            .map_err(|error| Error::Setup(format!("signals cannot be watched: {error}")))?;
        Ok(Self { test, args, judge, template, points, timeout, scratch })
    }

    fn simulator(&self, import: Import) -> Simulator {
        Simulator::new(self.template.clone(), import, self.timeout, self.scratch.path())
    }

    /// Runs the library's own course of a test. `example` shows which metrics there are.
    fn perform(
        &self,
        import: Import,
        example: &Baseline,
        (setup, runs, first_runs): Wanted,
        task: Task,
    ) -> Result<Verdict, Error> {
        let simulator = Arc::new(self.simulator(import));
        let label =
            |name: &str| Label { name: name.into(), schedule: Schedule::default(), demand: None };
        let record =
            if let Command::Record(record) = &self.args.command { Some(record) } else { None };
        let settings = Settings {
            approval: record.map(Record::approval).unwrap_or_default(),
            is_quick: matches!(&self.args.command, Command::Check(check) if check.quick),
            runs,
            threads: self.args.threads.map(usize::from),
            judge: self.judge.clone(),
            // The simulator ends a process that hangs, which the pool cannot do.
            timeout: Duration::MAX,
            location: BaselineLocation::At(self.test.baseline.clone()),
            labels: filled_sources(&example.runs).into_iter().map(label).collect(),
            given_setup: Some(setup),
            ..Settings::new(&test_name(&self.test.baseline))
        };
        let design =
            Design { points: Arc::new(self.points.clone()), first_runs, ..Design::default() };
        let frontend = CommandLine {
            template: self.template.clone(),
            scratch: self.scratch.path().to_owned(),
            may_overwrite: record.is_some_and(Record::may_replace),
            recorded: record.map(|record| record.test.baseline.clone()),
        };
        let plan = Plan::new(settings, design, simulator.clone(), Arc::new(frontend))?;
        let performed = workflow::perform(plan, &Studies::default(), task);
        if let Some(trouble) = simulator.trouble.get() {
            return Err(Error::Setup(trouble.clone()));
        }
        let (_, mut verdict) = performed?;
        verdict.runs.retain(|run| run.end != End::Stopped);
        Ok(verdict)
    }
}
