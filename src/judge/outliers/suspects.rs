//! Which runs are suspicious? Each is scored, and the score is calibrated on approved runs that
//! did not help to fit it.

use std::collections::{HashMap, HashSet};

use super::features::{Feature, features};
use super::gaps::{FarSides, Gaps};
use super::neighbours;
use super::normal::{NOVEL, Normal, TailFit, Term};
use crate::Error;
use crate::capture::{Statistic, Window};
use crate::error::require;
use crate::judge::coordinates::ApprovedRange;
use crate::judge::settings::Judge;
use crate::judge::table::{Row, rows};
use crate::record::{Baseline, RunRecord};
use crate::stats::describe::stride;
use crate::verdict::{Oddity, Suspect};

/// Fewer runs than this say too little about what is normal.
pub(in crate::judge) const LEAST_RUNS: usize = 10;
const FOLDS: usize = 5;
/// Fitting to more runs than this gains nothing.
const MOST_FITTED: usize = 2000;
/// The chance, per test, of calling some healthy run far out.
const FAR_RATE: f64 = 0.004;
/// Runs this rare are listed for review.
const LISTED: f64 = 0.006;
/// Past this many, suspects are ranked and not explained.
const MOST_EXPLAINED: usize = 100;

/// The scores of reference runs, each from a model fitted to the others.
struct Calibration {
    /// Ascending.
    scores: Vec<f64>,
    /// The same, leaving out novelty.
    ordinary: Vec<f64>,
}

impl Calibration {
    fn new(features: &[Feature], count: usize) -> Self {
        let (mut scores, mut ordinary): (Vec<f64>, Vec<f64>) = Default::default();
        for fold in 0..FOLDS {
            let others: Vec<usize> = thinned(count).filter(|run| fold_of(*run) != fold).collect();
            let normal = Normal::fit(features, &others);
            for run in (0..count).filter(|run| fold_of(*run) == fold) {
                let (score, without_novelty) = normal.score(features, run);
                scores.push(score);
                ordinary.push(without_novelty);
            }
        }
        scores.sort_unstable_by(f64::total_cmp);
        ordinary.sort_unstable_by(f64::total_cmp);
        Self { scores, ordinary }
    }

    fn p_value(&self, score: f64) -> f64 {
        let as_odd = self.scores.len() - self.scores.partition_point(|&own| own < score);
        (as_odd + 1) as f64 / (self.scores.len() + 1) as f64
    }

    /// The score that a healthy run passes with this small a chance. Ranks cannot reach that far,
    /// so the upper scores are continued by an exponential tail.
    fn far_score(&self, chance: f64, may_hold_faults: bool) -> f64 {
        let count = self.ordinary.len();
        let upper = &self.ordinary[count - 1 - (count / 4).min(100.max(count / 10))..];
        let (start, size) = (upper[0], (upper.len() - 1) as f64);
        let scale = match may_hold_faults {
            true => (upper[upper.len() / 2] - start) / std::f64::consts::LN_2,
            false => upper.iter().map(|score| score - start).sum::<f64>() / size,
        };
        start + scale.max(0.5) * size * ((size / count as f64 / chance).powf(1.0 / size) - 1.0)
    }

    /// Whether reference runs often show something that none of the others does.
    fn is_novelty_common(&self) -> bool {
        self.scores.iter().rev().nth(1).is_some_and(|&score| score > NOVEL / 2.0 + 100.0)
    }
}

// Scrambled, so that a fold is not one level of a grid.
fn fold_of(run: usize) -> usize {
    (run + run / FOLDS) % FOLDS
}

fn thinned(count: usize) -> impl Iterator<Item = usize> {
    let kept = count.min(MOST_FITTED);
    (0..kept).map(move |index| index * count / kept)
}

impl Judge {
    /// Scores every run against the approved ones, the oddest first, where a verdict lists only the
    /// suspicious. Runs that crashed, and runs that are themselves approved, are left out.
    pub fn score(&self, baseline: &Baseline, runs: &[RunRecord]) -> Result<Vec<Suspect>, Error> {
        self.validate()?;
        let approved = baseline.runs.len();
        require!(
            approved >= LEAST_RUNS,
            "scoring needs {LEAST_RUNS} approved runs, and there are {approved}"
        );
        self.require_same_metrics(&baseline.runs, runs)?;
        let mut scored = self.listed(Some(baseline), runs, 1.0);
        scored.sort_by(|a, b| b.score.total_cmp(&a.score));
        Ok(scored)
    }

    /// Ranks runs against the approved ones or, with no baseline, against each other.
    pub(crate) fn suspects(&self, baseline: Option<&Baseline>, new: &[RunRecord]) -> Vec<Suspect> {
        self.listed(baseline, new, LISTED)
    }

    /// The runs that lie far out, and those with a p-value of at most `level`.
    fn listed(&self, baseline: Option<&Baseline>, new: &[RunRecord], level: f64) -> Vec<Suspect> {
        let approved =
            baseline.iter().flat_map(|baseline| baseline.runs.iter().chain(&baseline.reviewed));
        let mut runs: Vec<&RunRecord> = approved.collect();
        let mut known: HashMap<_, Vec<&RunRecord>> = HashMap::new();
        runs.iter().for_each(|&run| known.entry(&run.id).or_default().push(run));
        let is_approved = |run: &RunRecord| {
            known
                .get(&run.id)
                .is_some_and(|twins| twins.iter().any(|twin| twin.has_same_summaries(run)))
        };
        let range = baseline.map(|baseline| ApprovedRange::of(&baseline.runs));
        let is_in_range = |run: &RunRecord| {
            range.as_ref().is_none_or(|range| range.excess(&run.id.params).is_none())
        };
        let first_new = runs.len();
        runs.extend(
            new.iter().filter(|run| run.is_whole() && is_in_range(run) && !is_approved(run)),
        );
        let (calibrated, reference) =
            baseline.map_or((runs.len(), runs.len()), |baseline| (baseline.runs.len(), first_new));
        if calibrated < LEAST_RUNS || runs.len() == first_new || self.is_exact {
            return Vec::new();
        }

        let rows = rows(&runs, self);
        let mut features = features(self, &rows, reference);
        if features.is_empty() {
            return Vec::new();
        }
        neighbours::condition(&mut features, &runs, reference);
        let calibration = Calibration::new(&features, calibrated);
        let normal = Normal::fit(
            &features,
            &thinned(calibrated).chain(calibrated..reference).collect::<Vec<_>>(),
        );
        let new_count = runs.len() - first_new;
        let far_score = calibration.far_score(FAR_RATE / new_count as f64, baseline.is_none());

        let mut scored: Vec<(f64, f64, usize)> = Vec::with_capacity(new_count);
        for run in first_new..runs.len() {
            let (score, ordinary) = normal.score(&features, run);
            scored.push((score, ordinary, run));
        }
        scored.sort_unstable_by(|a, b| {
            b.0.total_cmp(&a.0).then(b.1.total_cmp(&a.1)).then(a.2.cmp(&b.2))
        });
        let least_p_value = 1.0 / (calibrated + 1) as f64;
        let mut suspects = Vec::new();
        let mut gaps = Gaps::new(&features, first_new, runs.len());
        let mut far_sides = FarSides::default();
        for (rank, &(score, ordinary, run)) in scored.iter().enumerate() {
            let p_value = match baseline {
                Some(_) => calibration.p_value(score),
                None => (rank + 1) as f64 / new_count as f64,
            };
            let is_new_gap = |term: &Term| {
                features[term.feature].statistic == Statistic::Missing
                    && term.score(&features, run) == NOVEL
            };
            let is_novel = score > ordinary
                && (!calibration.is_novelty_common() || normal.terms.iter().any(is_new_gap));
            let is_apart = |(index, term): (usize, &Term)| {
                let is_apart =
                    term.score(&features, run) > far_score && gaps.sets_apart(index, term, run);
                is_apart
                    .then(|| far_sides.enter(index, term, &features, (run, first_new)))
                    .is_some()
            };
            let is_far =
                is_novel || (ordinary > far_score && normal.terms.iter().enumerate().any(is_apart));
            let is_far = is_far || far_sides.holds(&normal.terms, &features, run);
            // A ranking with no baseline always shows its top few.
            if is_far || p_value <= level.max(least_p_value) || (baseline.is_none() && rank < 3) {
                let oddities = match suspects.len() < MOST_EXPLAINED {
                    true => explain(&normal, &features, &rows, run, reference),
                    false => Vec::new(),
                };
                suspects.push(Suspect {
                    run: runs[run].id.clone(),
                    score,
                    p_value,
                    is_far,
                    repeats: None,
                    oddities,
                });
            }
        }
        suspects.sort_by_key(|suspect| !suspect.is_far);
        suspects
    }
}

/// The runs that are not far out, as if they were approved.
pub(crate) fn stand_in(runs: &[RunRecord], suspects: &[Suspect]) -> Baseline {
    const MOST_NEIGHBOURS: usize = 20_000;
    let far: HashSet<_> =
        suspects.iter().filter(|suspect| suspect.is_far).map(|suspect| &suspect.run).collect();
    let thinned = runs.iter().step_by(stride(runs.len(), MOST_NEIGHBOURS));
    Baseline::new(thinned.filter(|run| run.is_whole() && !far.contains(&run.id)).cloned().collect())
}

/// The up to three metrics on which a run is oddest.
fn explain(
    normal: &Normal,
    features: &[Feature],
    rows: &[Row],
    run: usize,
    reference: usize,
) -> Vec<Oddity> {
    let mut terms: Vec<(f64, &Term)> =
        normal.terms.iter().map(|term| (term.score(features, run), term)).collect();
    terms.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut oddities: Vec<Oddity> = Vec::new();
    for &(score, term) in &terms {
        let (feature, row) = (&features[term.feature], &rows[features[term.feature].row]);
        if oddities.len() == 3 || score < (terms[0].0 / 2.0).min(10.0) {
            break;
        }
        if oddities.iter().any(|known| known.metric == row.name || known.given.contains(&row.name))
        {
            continue;
        }
        let observed = row.summary(run, feature.window).raw(feature.statistic);
        let predicted = term.fit.centre
            + term.relation.as_ref().map_or(0.0, |relation| relation.predict(features, run));
        let expected = match &feature.scales {
            Some(scales) => observed - scales.in_units(run, feature.values[run] - predicted),
            None => predicted,
        };
        let mut oddity = Oddity {
            metric: row.name.clone(),
            statistic: feature.statistic,
            window: feature.window,
            observed,
            expected,
            given: Vec::new(),
        };
        match &term.relation {
            Some(relation) => {
                oddity.given = relation
                    .predictors
                    .iter()
                    .map(|&(index, ..)| rows[features[index].row].name.clone())
                    .collect();
            }
            None if feature.window == Window::WHOLE && feature.scales.is_none() => {
                narrow(&mut oddity, feature, row, run, reference, score)
            }
            None => {}
        }
        oddities.push(oddity);
    }
    oddities
}

/// Points to the window in which the statistic is oddest, if that explains most of its `score`.
fn narrow(
    oddity: &mut Oddity,
    feature: &Feature,
    row: &Row,
    run: usize,
    reference: usize,
    score: f64,
) {
    let mut to_beat = score / 2.0;
    for window in row.windows().skip(1) {
        let value = |run| row.summary(run, window).raw(feature.statistic);
        let fit =
            TailFit::fit(thinned(reference).map(value), feature.slack, feature.fallback_scale);
        if let Some(fit) = fit.filter(|fit| fit.score(value(run)) > to_beat) {
            (oddity.window, oddity.observed, oddity.expected) = (window, value(run), fit.centre);
            to_beat = fit.score(value(run));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::judge::tests::{assert_near, shares, stream};

    fn calibration(scores: impl IntoIterator<Item = f64>) -> Calibration {
        let scores = crate::stats::describe::sorted(&Vec::from_iter(scores));
        Calibration { ordinary: scores.clone(), scores }
    }

    #[test]
    fn a_p_value_counts_the_run_itself_and_those_that_tie_with_it() {
        let calibration = calibration([1.0, 2.0, 2.0, 3.0]);
        let p_values = [0.5, 2.0, 2.5, 3.0, 9.0].map(|score| calibration.p_value(score));
        assert_eq!(p_values, [1.0, 0.8, 0.4, 0.4, 0.2]);
    }

    #[test]
    fn a_healthy_run_passes_the_far_score_with_about_the_stated_chance() {
        // Scores are exponential with a mean of 3, so the chance of passing any score is known.
        let mut stream = stream(1);
        let chance = |_| {
            let scores = (0..20).map(|_| 10.0 - 3.0 * stream.uniform().ln());
            ((10.0 - calibration(scores).far_score(0.02, false)) / 3.0).exp()
        };
        assert_near((0..3000).map(chance).sum::<f64>() / 3000.0, 0.02, 0.004);
    }

    #[test]
    fn faults_among_the_runs_do_not_lift_the_far_score_of_a_ranking() {
        let healthy = shares(4000).map(|share| 10.0 - 3.0 * share.ln());
        let faulty = healthy.clone().map(|score| if score > 26.0 { 400.0 } else { score });
        let truth = 10.0 - 3.0 * 1e-5f64.ln();
        assert_near(calibration(healthy).far_score(1e-5, false), truth, 0.5);
        assert_near(calibration(faulty).far_score(1e-5, true), truth, 0.5);
    }

    #[test]
    fn the_far_score_rests_on_the_top_quarter_of_few_runs_and_the_top_tenth_of_many() {
        // Where the chance is that share, nothing is extrapolated.
        for (count, top) in [(20, 5), (400, 100), (800, 100), (3000, 300)] {
            let far_score =
                calibration((1..=count).map(f64::from)).far_score(top as f64 / count as f64, false);
            assert_near(far_score, f64::from(count - top), 1e-9);
        }
    }

    #[test]
    fn the_highest_ordinary_scores_are_not_taken_for_novelty() {
        let highest = TailFit::fit(shares(2000), 0.0, 0.0).unwrap().score(1e300);
        assert!(!calibration([highest, highest, NOVEL]).is_novelty_common());
        assert!(calibration([highest, NOVEL, NOVEL]).is_novelty_common());
    }

    #[test]
    fn folds_are_even_and_cut_across_a_grid_of_as_many_levels() {
        for level in 0..FOLDS {
            let mut across = Vec::from_iter((0..FOLDS).map(|row| fold_of(row * FOLDS + level)));
            let mut along = Vec::from_iter((0..FOLDS).map(|place| fold_of(level * FOLDS + place)));
            across.sort_unstable();
            along.sort_unstable();
            assert_eq!([across, along], [[0, 1, 2, 3, 4]; 2]);
        }
    }
}
