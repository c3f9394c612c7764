//! Running a test: from the builder and the environment to a plan, and from a verdict to reports.

use std::io::{IsTerminal, Write};
use std::sync::Arc;

use super::builder::Tester;
use crate::Error;
use crate::error::require;
use crate::harness::{Env, Invocation, Outlets, Sharding};
use crate::record::RunRecord;
use crate::report::coloured;
use crate::run::{Live, RunOptions, panics};
use crate::sim::RunId;
use crate::verdict::{Strictness, Verdict};
use crate::workflow::{
    Approval, Design, Plan, Scope, Settings, Studies, Task, illustrate, keep_frames, perform,
};

impl<S: 'static> Tester<S> {
    /// Runs the test and returns the verdict. `SIMWARDEN_UPDATE=1` makes it record, and
    /// `SIMWARDEN_SEED` replay.
    pub fn run(&self) -> Result<Verdict, Error> {
        self.perform(None, false)
    }

    /// Runs the test, and panics with the verdict unless it [passes](Verdict::passes), or with the error
    /// if there is none.
    /// If a run that failed last time still fails, no others are made.
    #[track_caller]
    pub fn assert(&self) {
        announce(&self.settings.name, self.perform(None, true));
    }

    /// Records the baseline, whatever the environment says. Runs that crash or break a fact are refused.
    pub fn record(&self) -> Result<Verdict, Error> {
        self.perform(Some(Task::Record), false)
    }

    /// Reviews a change: makes all the runs, writes no baseline, and gives an [account](Verdict::account) of how every
    /// metric stands, with the page. `SIMWARDEN_REVIEW=1` asks the same of [`run`](Self::run).
    pub fn account(&self) -> Result<Verdict, Error> {
        self.perform(Some(Task::Review), false)
    }

    /// Approves changes to these metrics, trackers and settings, which have commas between them, as
    /// `SIMWARDEN_UPDATE=infected,steps` does. If anything else has changed, it writes nothing, and
    /// the verdict is that of [`account`](Self::account).
    pub fn accept(&self, names: &str) -> Result<Verdict, Error> {
        let mut scoped = self.clone();
        scoped.settings.approval.scope = Scope::Only(names.to_owned());
        scoped.record()
    }

    /// Makes one run, given by its seed or [`RunId`], and shows it to the viewer. The verdict is red
    /// if it fails or differs from its approved twin, and otherwise amber.
    pub fn replay(&self, run: impl Into<RunId>) -> Result<Verdict, Error> {
        self.perform(Some(Task::Replay(run.into())), false)
    }

    /// Adds a suspicious run that turned out healthy to the baseline, so that it and its like are
    /// no longer flagged.
    pub fn approve(&self, run: impl Into<RunId>) -> Result<Verdict, Error> {
        self.perform(Some(Task::Approve(run.into())), false)
    }

    /// Makes the runs and returns their records unjudged, for a [`Judge`](crate::Judge) or your own
    /// analysis. It reads no baseline, so observations are not checked, and handlers hear nothing.
    pub fn make_runs(&self) -> Result<Vec<RunRecord>, Error> {
        let plan = self.plan()?;
        let options =
            RunOptions { by_window: true, keeps_trace: true, ..plan.maker.options.quiet() };
        plan.maker.make_aside(&options, plan.design.ids(0..plan.planned()))
    }

    /// The test as it stands, with no baseline loaded yet.
    pub(crate) fn plan(&self) -> Result<Plan, Error> {
        let env = Env::read()?;
        let settings = Settings {
            labels: self.probes.labels(),
            claims: self.claims.len(),
            is_quick: self.settings.is_quick || env.quick,
            threads: self.settings.threads.or(env.threads),
            strictness: if env.strict { Strictness::Strict } else { self.settings.strictness },
            approval: Approval { reason: env.reason, ..self.settings.approval.clone() },
            ..self.settings.clone()
        };
        let design = Design {
            points: Arc::new((self.points)(settings.seed)?),
            space: self.space.clone(),
            seed_set: settings.seed,
            ..Design::default()
        };
        let runner = Live { build: self.build.clone(), probes: self.probes.clone() };
        Plan::new(
            settings,
            design,
            Arc::new(runner),
            Arc::new(Invocation::of_tester(&self.settings.name)),
        )
    }

    pub(crate) fn studies(&self) -> Studies {
        let bare = || Self { claims: Vec::new(), ..self.clone() };
        let claims = self.claims.iter().map(|make| make(bare())).collect();
        Studies { explainer: self.explainer.clone(), claims }
    }

    /// Carries out a task, or the one that the environment asks for, and writes its reports.
    fn perform(&self, task: Option<Task>, fails_fast: bool) -> Result<Verdict, Error> {
        let (settings, invocation) = (&self.settings, Invocation::current());
        let baseline = settings.baseline_path(&invocation.package);
        let outlets = Outlets::new(&settings.name, &settings.reports, &baseline, &invocation)?;
        // A test that is killed must not leave the last verdict standing.
        outlets.tell_error("the test started, and did not finish");
        let attempt = || {
            let mut plan = self.plan()?;
            let task = task.map_or_else(|| asked_task(&mut plan), Ok)?;
            let is_replay = matches!(task, Task::Replay(_) | Task::Approve(_));
            plan.settings.fails_fast = fails_fast;
            let (plan, mut verdict) = perform(plan, &self.studies(), task)?;
            keep_frames(&plan, &mut verdict);
            // Not even a fault in the page's own code may hide the verdict.
            let page = || panics::catch(false, &mut || Ok(illustrate(&plan, &verdict).html()));
            let page = outlets.wants_page(&verdict).then(page);
            outlets.tell(&mut verdict, page, is_replay);
            Ok(verdict)
        };
        attempt().inspect_err(|error: &Error| {
            outlets.remove_pages();
            outlets.tell_error(&error.to_string());
        })
    }
}

/// What the environment asks of a test. The plan gets what goes with that.
fn asked_task(plan: &mut Plan) -> Result<Task, Error> {
    let mut env = Env::read()?;
    if plan.frontend.invocation().is_some_and(Invocation::is_passed_over) {
        (env.update, env.review, env.replay) = (false, false, None);
    }
    let is_review = env.review && plan.settings.uses_baseline();
    let is_update = env.update && !is_review && plan.settings.uses_baseline();
    if let Some(names) = env.only.filter(|_| is_update) {
        require!(
            env.replay.is_none(),
            "a run is approved as a whole, so with SIMWARDEN_SEED, SIMWARDEN_UPDATE must be 1 or 0"
        );
        plan.settings.approval.scope = Scope::Only(names);
    }
    let usual = plan.frontend.scratch_file("shards", "").with_extension("");
    Ok(match (env.replay, env.sharding) {
        (Some(run), _) if is_update => Task::Approve(run),
        (Some(run), _) => Task::Replay(run),
        (None, Some(Sharding { part: Some(part), folder })) => {
            Task::Shard { part, folder: folder.unwrap_or(usual), is_update: is_update || is_review }
        }
        (None, merge) => {
            plan.settings.shards = merge.map(|merge| merge.folder.unwrap_or(usual));
            match (is_review, is_update) {
                (true, _) => Task::Review,
                (_, true) => Task::Update,
                _ => Task::Check,
            }
        }
    })
}

#[track_caller]
fn announce(name: &str, outcome: Result<Verdict, Error>) {
    let verdict = match outcome {
        Ok(verdict) => verdict,
        Err(error) => panic!("{name}: ERROR, {error}"),
    };
    let is_terminal = std::io::stdout().is_terminal() && std::io::stderr().is_terminal();
    let text = coloured(verdict.to_string(), verdict.signal, is_terminal);
    if !verdict.passes() {
        panic!("{text}");
    } else if verdict.is_news() {
        // The test harness hides `println!` from a passing test, and these must be seen.
        _ = writeln!(std::io::stderr(), "\n{text}");
    } else {
        println!("{text}");
    }
}
