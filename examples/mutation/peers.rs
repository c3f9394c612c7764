//! The published rules that simwarden is compared with, applied to the same run records.

use simwarden::record::{RunRecord, Statistic};
use simwarden::stats::{Alternative, benjamini_hochberg, kolmogorov_smirnov, welch_t};

/// MASTER leaves the comparison of violation counts to the eye. Here it is a Welch test at 5%.
pub fn master(approved: &[f64], new: &[f64]) -> bool {
    welch_t(approved, new, Alternative::TwoSided).is_ok_and(|test| test.p_value <= 0.05)
}

/// MVK: a Kolmogorov-Smirnov test of each metric's whole-run mean, under Benjamini-Yekutieli.
pub fn mvk(approved: &[RunRecord], new: &[RunRecord], rate: f64) -> bool {
    let test = |metric: &str| {
        kolmogorov_smirnov(&means(approved, metric), &means(new, metric), Alternative::TwoSided)
            .expect("runs with missing values count as crashed")
            .p_value
    };
    let p_values: Vec<f64> = approved[0].metrics.iter().map(|each| test(&each.name)).collect();
    let harmonic: f64 = (1..=p_values.len()).map(|rank| 1.0 / rank as f64).sum();
    let adjusted = benjamini_hochberg(&p_values).expect("these are p-values");
    adjusted.iter().any(|p_value| p_value * harmonic <= rate)
}

fn means(runs: &[RunRecord], metric: &str) -> Vec<f64> {
    runs.iter().map(|run| run.get(metric, Statistic::Mean).unwrap_or(f64::NAN)).collect()
}

/// PyCECT: the principal components of the standardised whole-run means of an ensemble.
pub struct Cect {
    /// The name, mean and standard deviation of each metric that varies.
    metrics: Vec<(String, f64, f64)>,
    /// The variance and direction of each component.
    components: Vec<(f64, Vec<f64>)>,
}

impl Cect {
    /// The number of new runs in one test.
    pub const RUNS: usize = 3;

    /// Leaves out constant metrics, and the components that dependent metrics make empty.
    pub fn fit(ensemble: &[RunRecord]) -> Self {
        let freedom = (ensemble.len() - 1) as f64;
        let describe = |name: &str| {
            let values = means(ensemble, name);
            let mean = values.iter().sum::<f64>() / values.len() as f64;
            let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
            (name.to_owned(), mean, (squares / freedom).sqrt())
        };
        let all = ensemble[0].metrics.iter().map(|metric| describe(&metric.name));
        let metrics = all.filter(|(_, mean, spread)| *spread > 1e-9 * mean.abs()).collect();
        let mut fitted = Self { metrics, components: Vec::new() };
        let rows: Vec<_> = ensemble.iter().map(|run| fitted.standardise(run)).collect();
        let size = fitted.metrics.len();
        let columns = (0..size).map(|metric| rows.iter().map(|row| row[metric]).collect());
        fitted.components = principal_components(columns.collect());
        fitted.components.retain(|(variance, _)| *variance > 1e-9);
        fitted
    }

    /// Whether three components each lie beyond two standard deviations in two of the runs.
    pub fn fails(&self, new: &[RunRecord; Self::RUNS]) -> bool {
        let rows = new.each_ref().map(|run| self.standardise(run));
        let failing = self.components.iter().filter(|(variance, direction)| {
            rows.iter().filter(|row| dot(row, direction).abs() > 2.0 * variance.sqrt()).count() >= 2
        });
        failing.count() >= 3
    }

    fn standardise(&self, run: &RunRecord) -> Vec<f64> {
        let value = |name: &str| run.get(name, Statistic::Mean).unwrap_or(f64::NAN);
        self.metrics.iter().map(|(name, mean, spread)| (value(name) - mean) / spread).collect()
    }
}

/// The variance and direction of each component of centred columns, by one-sided Jacobi rotations.
fn principal_components(mut columns: Vec<Vec<f64>>) -> Vec<(f64, Vec<f64>)> {
    const SWEEPS: usize = 20;
    let size = columns.len();
    let mut directions: Vec<Vec<f64>> =
        (0..size).map(|i| (0..size).map(|j| f64::from(i == j)).collect()).collect();
    let pairs = (0..size).flat_map(|i| (0..i).map(move |j| (i, j)));
    for (i, j) in std::iter::repeat_n(pairs, SWEEPS).flatten() {
        let (a, b) = (&columns[i], &columns[j]);
        let (sin, cos) = (f64::atan2(2.0 * dot(a, b), dot(a, a) - dot(b, b)) / 2.0).sin_cos();
        for vectors in [&mut columns, &mut directions] {
            let (earlier, later) = vectors.split_at_mut(i);
            for (a, b) in later[0].iter_mut().zip(&mut earlier[j]) {
                (*a, *b) = (cos * *a + sin * *b, cos * *b - sin * *a);
            }
        }
    }
    let variances = columns.iter().map(|scores| dot(scores, scores) / (scores.len() - 1) as f64);
    variances.zip(directions).collect()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[test]
fn components_match_the_closed_form() {
    // The covariance matrix is [[5, 4], [4, 5]] * 4 / 3, with eigenvalues 12 and 4 / 3.
    let mut found = principal_components(vec![vec![3., -3., 1., -1.], vec![3., -3., -1., 1.]]);
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    assert!((found[0].0 - 12.0).abs() < 1e-12 && (found[1].0 - 4.0 / 3.0).abs() < 1e-12);
    assert!((found[0].1[0] * found[0].1[1] - 0.5).abs() < 1e-12);
}
