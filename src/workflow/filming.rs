//! Making a few runs again, to see where their agents go.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::plan::Plan;
use crate::Error;
use crate::check::{AnyObservation, Findings, Training};
use crate::record::{Baseline, RunRecord};
use crate::report::{Film, Flags, Reel, Report, Scene};
use crate::run::{Observer, RunOptions, lock};
use crate::sim::{Outcome, RunId, Schedule};
use crate::verdict::Note;

/// Of the listed runs. A film takes up to a quarter of a megabyte of the page.
const MOST_FILMED: usize = 8;

/// What has been seen of one run.
#[derive(Default)]
struct Take {
    /// Steps between frames.
    stride: u64,
    reels: [Reel; 2],
    population: usize,
}

/// Keeps one coordinate of the agents. It poses as an observation, since those see every value
/// of a metric with its agent.
#[derive(Clone)]
struct Camera {
    axis: usize,
    takes: Arc<Mutex<HashMap<RunId, Take>>>,
}

impl AnyObservation for Camera {
    fn untrained(&self) -> Option<serde_json::Value> {
        None
    }

    fn learned(&self, _: &Training) -> Outcome<serde_json::Value> {
        Ok(serde_json::Value::Null)
    }

    fn restored(&self, _: &serde_json::Value) -> Outcome<Box<dyn AnyObservation>> {
        Ok(Box::new(self.clone()))
    }

    fn check(&self, values: &[f64], agents: &[Option<u64>], out: &mut Findings) {
        let mut takes = lock(&self.takes);
        let Some(take) = takes.get_mut(&out.run) else { return };
        let (reel, stride) = (&mut take.reels[self.axis], take.stride);
        if reel.last_key_value().is_some_and(|(last, _)| last / stride == out.step / stride) {
            return;
        }
        let seen = values.iter().zip(agents).zip(0..).filter(|((value, _), _)| value.is_finite());
        let mut seen = Vec::from_iter(seen.map(|((v, agent), place)| (agent.unwrap_or(place), *v)));
        take.population = take.population.max(seen.len());
        // Picked by a hash of the id, so that a crowd is thinned evenly and alike in every frame.
        seen.sort_unstable_by_key(|(agent, _)| agent.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        seen.truncate(Film::MOST_AGENTS);
        seen.shrink_to_fit();
        reel.insert(out.step, seen);
    }
}

/// A film of each run that gives one, and whether the run came out as it did before.
fn film(plan: &Plan, axes: &[String; 2], runs: &[&RunRecord]) -> Result<Vec<(Film, bool)>, Error> {
    let take = |run: &&RunRecord| {
        let stride = run.steps.div_ceil(Film::MOST_FRAMES).max(1);
        (run.id.clone(), Take { stride, ..Take::default() })
    };
    let takes = Arc::new(Mutex::new(runs.iter().map(take).collect::<HashMap<_, _>>()));
    let camera = |axis: usize| Observer {
        name: axes[axis].as_str().into(),
        metric: axes[axis].as_str().into(),
        schedule: Schedule::default(),
        observation: Arc::new(Camera { axis, takes: takes.clone() }),
    };
    let options =
        RunOptions { observers: [camera(0), camera(1)].into(), ..plan.maker.options.quiet() };
    let again = plan.maker.make_aside(&options, runs.iter().map(|run| run.id.clone()).collect())?;
    let takes = lock(&takes);
    let film = |(run, again): (&&RunRecord, RunRecord)| {
        let mean = |run: &RunRecord| run.get(&axes[0], crate::record::Statistic::Mean);
        let (is_same, take) = (!run.is_whole() || mean(run) == mean(&again), &takes[&run.id]);
        Some((Film::of(again.id, &take.reels, take.population)?, is_same))
    };
    Ok(runs.iter().zip(again).filter_map(film).collect())
}

/// Keeps the frames of the first approved run beside the baseline, since changed code cannot
/// make that run again. Returns what to tell the user.
pub(super) fn record_film(plan: &Plan, axes: &[String; 2]) -> Result<Option<Note>, Error> {
    let (baseline, path) =
        (Baseline::load(plan.baseline_path())?, Film::path(&plan.baseline_path()));
    if Film::load(&path, &baseline, axes).is_some() {
        return Ok(None);
    }
    let Some((film, _)) = film(plan, axes, &[&baseline.runs[0]])?.pop() else {
        return Ok(Some(no_positions(axes)));
    };
    film.save(&path, &baseline, axes)?;
    Ok(Some(Note::Wrote(path)))
}

/// Gives the report the first listed runs, and a run to hold them against.
pub(super) fn stage(
    plan: &Plan,
    axes: &[String; 2],
    flags: &Flags,
    report: &mut Report,
) -> Result<(), Error> {
    let (verdict, runs) = (report.verdict, &report.verdict.runs);
    let approved =
        report.baseline.and_then(|all| Film::load(&Film::path(&plan.baseline_path()), all, axes));
    let mut places = Vec::from_iter(flags.listed().iter().copied().take(MOST_FILMED));
    let is_healthy = |place: &usize| !flags.is_failure[*place] && !places.contains(place);
    let partner = match &approved {
        Some(film) => runs.iter().position(|run| run.id == film.run),
        // After a change, no new run is known to be healthy.
        None if verdict.changes.is_empty() => (0..runs.len()).find(is_healthy),
        None => None,
    };
    if approved.is_none() && report.baseline.is_some() {
        let how = "No approved run is played. Record the baseline again to keep one's frames.";
        report.left_out.push(how.to_owned());
    }
    places.extend(partner.filter(|partner| !places.contains(partner)));
    let wanted = places.iter().map(|&place| &runs[place]).filter(|run| !run.has_hung());
    let wanted = Vec::from_iter(wanted);
    let (mut films, are_same): (Vec<_>, Vec<_>) = film(plan, axes, &wanted)?.into_iter().unzip();
    if are_same.contains(&false) {
        let why = "The agents played are those of another run: the seed did not repeat it.";
        report.left_out.push(why.to_owned());
    }
    if films.is_empty() {
        report.left_out.extend(wanted.first().map(|_| no_positions(axes).to_string()));
        return Ok(());
    }
    let is_approved = approved.is_some();
    let is_partner = |film: &mut Film| partner.is_some_and(|place| runs[place].id == film.run);
    let reference = approved.or_else(|| films.pop_if(is_partner));
    report.scene = Some(Scene { axes: axes.clone(), reference, is_approved, films });
    Ok(())
}

fn no_positions([x, y]: &[String; 2]) -> Note {
    Note::NoPositions(x.clone(), y.clone())
}
