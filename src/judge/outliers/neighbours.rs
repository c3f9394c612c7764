//! Normal as a function of the parameters: each run is set against those near it.
//!
//! The space is cut into cells of neighbouring reference runs. In each, every feature gets a
//! robust regression on the parameters and a scale, and is replaced by its scaled residual.

use std::sync::Arc;

use super::features::{Feature, Scales};
use crate::judge::coordinates::coordinates;
use crate::record::RunRecord;
use crate::stats::describe::stride;

/// Turns features into scaled residuals, if the parameters vary. The first `reference` runs set them.
pub(super) fn condition(features: &mut [Feature], runs: &[&RunRecord], reference: usize) {
    let axes = coordinates(runs);
    if axes.is_empty() {
        return;
    }
    let mut cells = Vec::new();
    split(
        &axes,
        (0..reference as u32).collect(),
        (reference as u32..runs.len() as u32).collect(),
        &mut cells,
    );
    let (mut cell_of_run, mut stretch_of_run) = (vec![0; runs.len()], vec![1.0; runs.len()]);
    let mut scales = vec![Vec::with_capacity(cells.len()); features.len()];
    for (index, cell) in cells.iter().enumerate() {
        let regression = Regression::new(&axes, cell);
        for (&run, &stretch) in cell.runs.iter().zip(&regression.stretch) {
            (cell_of_run[run as usize], stretch_of_run[run as usize]) = (index as u32, stretch);
        }
        for (feature, scales) in features.iter_mut().zip(&mut scales) {
            scales.push(regression.replace_by_residuals(cell, &mut feature.values));
        }
    }
    let cell_of_run: Arc<[u32]> = cell_of_run.into();
    let stretch_of_run: Arc<[f64]> = stretch_of_run.into();
    for (feature, mut by_cell) in features.iter_mut().zip(scales) {
        // A cell in which nothing happened to vary must not make every difference enormous.
        let typical = by_cell.iter().map(|scale| scale / by_cell.len() as f64).sum::<f64>();
        if typical > feature.slack {
            by_cell.iter_mut().for_each(|scale| {
                *scale = if *scale > feature.slack { scale.max(0.02 * typical) } else { typical }
            });
            (feature.slack, feature.fallback_scale) = (feature.slack / typical, 1.0);
            feature.tolerated /= typical;
        } else {
            by_cell.fill(1.0);
        }
        let scales = Scales {
            cell_of_run: cell_of_run.clone(),
            stretch_of_run: stretch_of_run.clone(),
            by_cell,
        };
        feature.values.iter_mut().enumerate().for_each(|(run, value)| *value /= scales.of(run));
        feature.scales = Some(scales);
    }
}

struct Cell {
    /// The reference runs, then the others.
    runs: Vec<u32>,
    reference: usize,
}

/// Halves the reference runs along their widest axis until few enough are left.
fn split(axes: &[Vec<f32>], reference: Vec<u32>, others: Vec<u32>, cells: &mut Vec<Cell>) {
    let least = 8 * (2 * axes.len() + 1).max(5);
    let sample = |axis: &Vec<f32>| {
        let mut values = Vec::from_iter(
            reference.iter().step_by(stride(reference.len(), 64)).map(|&run| axis[run as usize]),
        );
        values.sort_unstable_by(f32::total_cmp);
        values
    };
    let cut = |axis: &Vec<f32>| {
        let values = sample(axis);
        let (middle, last) = (values[values.len() / 2], values[values.len() - 1]);
        // With few levels, the cut goes just below the middle one or, if that is the first, just above.
        (last - values[0], if middle > values[0] { middle } else { middle.next_up() })
    };
    if reference.len() >= 2 * least {
        let mut cuts: Vec<_> = axes.iter().map(|axis| (cut(axis), axis)).collect();
        cuts.sort_by(|a, b| b.0.0.total_cmp(&a.0.0));
        for ((_, at), axis) in cuts {
            let sides = |runs: &[u32]| {
                runs.iter().partition::<Vec<u32>, _>(|&&run| axis[run as usize] < at)
            };
            let (below, above) = sides(&reference);
            if below.len().min(above.len()) >= (least * 3 / 4).max(reference.len() / 20) {
                let (others_below, others_above) = sides(&others);
                split(axes, below, others_below, cells);
                return split(axes, above, others_above, cells);
            }
        }
    }
    cells.push(Cell { reference: reference.len(), runs: [reference, others].concat() });
}

/// Least squares in one cell, on a constant, each axis and its square.
struct Regression {
    /// The terms over all the cell's runs, orthonormal over its reference runs.
    basis: Vec<Vec<f64>>,
    /// How much each run's residual is to be stretched, to be like that of a run left out.
    stretch: Vec<f64>,
}

impl Regression {
    fn new(axes: &[Vec<f32>], cell: &Cell) -> Self {
        let term = |axis: &Vec<f32>, power| {
            Vec::from_iter(cell.runs.iter().map(|&run| f64::from(axis[run as usize]).powi(power)))
        };
        let terms =
            [1, 2].into_iter().flat_map(|power| axes.iter().map(move |axis| term(axis, power)));
        let mut basis: Vec<Vec<f64>> = Vec::new();
        for mut term in
            [vec![1.0; cell.runs.len()]].into_iter().chain(terms).take((cell.reference / 4).max(1))
        {
            let size = dot(&term[..cell.reference], &term);
            for earlier in &basis {
                subtract(&mut term, earlier, cell.reference);
            }
            let left = dot(&term[..cell.reference], &term);
            if left > 1e-12 * size {
                basis.push(term.iter().map(|value| value / left.sqrt()).collect());
            }
        }
        let stretch = |run: usize| {
            let leverage: f64 = basis.iter().map(|term| term[run] * term[run]).sum();
            if run < cell.reference { (1.0 - leverage).max(0.1) } else { 1.0 + leverage }
                .sqrt()
                .recip()
        };
        Self { stretch: (0..cell.runs.len()).map(stretch).collect(), basis }
    }

    /// Returns the residuals' scale.
    fn replace_by_residuals(&self, cell: &Cell, values: &mut [f64]) -> f64 {
        let mut residuals: Vec<f64> = cell.runs.iter().map(|&run| values[run as usize]).collect();
        let mut scratch = Vec::with_capacity(cell.reference);
        let centre =
            order_statistic(residuals[..cell.reference].iter().copied(), 0.5, &mut scratch);
        residuals.iter_mut().for_each(|value| *value -= centre);
        // Each round fits what is left, with the largest residuals clipped, so that a few odd
        // runs cannot pull the fit towards themselves.
        let mut scale = 0.0;
        for _ in 0..2 {
            let reach = 3.0
                * order_statistic(
                    residuals[..cell.reference].iter().map(|value| value.abs()),
                    0.75,
                    &mut scratch,
                );
            let clip =
                |value: &f64| if value.is_nan() { 0.0 } else { value.max(-reach).min(reach) };
            let clipped: Vec<f64> = residuals[..cell.reference].iter().map(clip).collect();
            for term in &self.basis {
                let weight = dot(&clipped, term);
                residuals
                    .iter_mut()
                    .zip(term)
                    .for_each(|(residual, term)| *residual -= weight * term);
            }
            scale = residuals[..cell.reference].iter().map(|value| clip(value).abs()).sum::<f64>()
                / cell.reference as f64;
        }
        for ((&run, residual), stretch) in cell.runs.iter().zip(residuals).zip(&self.stretch) {
            values[run as usize] = residual * stretch;
        }
        scale
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn subtract(term: &mut [f64], unit: &[f64], reference: usize) {
    let weight = dot(&term[..reference], unit);
    term.iter_mut().zip(unit).for_each(|(value, unit)| *value -= weight * unit);
}

/// The value at this share of the way up those that are not NaN, or 0 if there are none.
fn order_statistic(values: impl Iterator<Item = f64>, share: f64, scratch: &mut Vec<f64>) -> f64 {
    scratch.clear();
    scratch.extend(values.filter(|value| !value.is_nan()));
    let rank = (share * scratch.len() as f64) as usize;
    if scratch.is_empty() { 0.0 } else { *scratch.select_nth_unstable_by(rank, f64::total_cmp).1 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::judge::tests::{assert_near, at, feature, normals, point, record, shares};

    /// The residuals of runs at these places on one axis, of which the first 12 are the reference.
    fn residuals(mut values: [f64; 14]) -> ([f64; 14], f64) {
        let axis = [-1.0, -0.8, -0.7, -0.4, -0.3, -0.1, 0.0, 0.2, 0.3, 0.5, 0.9, 1.0, 0.1, 1.5];
        let cell = Cell { runs: (0..14).collect(), reference: 12 };
        let scale =
            Regression::new(&[axis.to_vec()], &cell).replace_by_residuals(&cell, &mut values);
        (values, scale)
    }

    const VALUES: [f64; 14] =
        [0.3, -0.5, 0.4, -0.2, 0.6, -0.4, 0.1, -0.6, 0.5, -0.3, 0.2, -0.1, 2.0, -1.0];

    #[test]
    fn residuals_are_those_of_least_squares_scaled_for_their_leverage() {
        // numpy: a quadratic's residuals, over sqrt(1 - h) for fitted runs and sqrt(1 + h) for others.
        let expected = [
            0.2355, -0.67451, 0.38197, -0.21109, 0.67115, -0.39197, 0.16464, -0.59443, 0.60906,
            -0.27183, 0.26062, -0.1626, 1.89855, -0.59623,
        ];
        for unit in [1e-3, 1.0, 1e3] {
            let (found, scale) = residuals(VALUES.map(|value| unit * (value + 40.0)));
            (0..14).for_each(|run| assert_near(found[run] / unit, expected[run], 1e-4));
            assert_near(scale / unit, 0.33965, 1e-4);
        }
    }

    #[test]
    fn an_odd_run_does_not_pull_the_fit_towards_itself_in_any_units() {
        let mut values = VALUES;
        values[6] = 1e3;
        let (found, _) = residuals(values);
        assert!(found[6] > 990.0 && found[5].abs() < 2.0, "{found:?}");
        let (small, _) = residuals(values.map(|value| value / 1e6));
        (0..14).for_each(|run| assert_near(small[run] * 1e6, found[run], 1e-6));
    }

    /// The cells of runs at these places, each of which is there once as a reference and once as new.
    fn cells(axes: &[Vec<f32>]) -> Vec<Vec<u32>> {
        let (count, mut cells) = (axes[0].len() as u32, Vec::new());
        let doubled = Vec::from_iter(axes.iter().map(|axis| axis.repeat(2)));
        split(&doubled, (0..count).collect(), (count..2 * count).collect(), &mut cells);
        let reference = |cell: Cell| {
            let (reference, others) = cell.runs.split_at(cell.reference);
            assert!(reference.iter().map(|run| run + count).eq(others.iter().copied()));
            reference.to_vec()
        };
        cells.into_iter().map(reference).collect()
    }

    fn sizes(axes: &[Vec<f32>]) -> Vec<usize> {
        cells(axes).iter().map(Vec::len).collect()
    }

    fn line(count: usize) -> Vec<f32> {
        shares(count).map(|share| share as f32).collect()
    }

    #[test]
    fn runs_are_halved_while_each_half_keeps_eight_to_a_term() {
        assert_eq!(sizes(&[line(79)]), [79]);
        assert_eq!(sizes(&[line(80)]), [40, 40]);
        // Four axes give nine terms.
        assert_eq!(sizes(&vec![line(143); 4]), [143]);
        assert_eq!(sizes(&vec![line(144); 4]), [72, 72]);
    }

    #[test]
    fn the_widest_axis_is_cut_first() {
        let narrow = line(80).iter().map(|place| place / 2.0 + 0.01).collect();
        let wide = [-1.0, 1.0].repeat(40);
        assert_eq!(cells(&[narrow, wide])[0], Vec::from_iter((0..80).step_by(2)));
    }

    #[test]
    fn a_cut_goes_between_levels_and_leaves_no_sliver() {
        let levels = |low: usize, high: usize| [[vec![-1.0; low], vec![1.0; high]].concat()];
        assert_eq!(sizes(&levels(70, 30)), [70, 30]);
        assert_eq!(sizes(&levels(30, 70)), [30, 70]);
        assert_eq!(sizes(&levels(71, 29)), [100]);
        assert_eq!(sizes(&levels(960, 40)), [1000]);
    }

    /// A feature over four levels of a parameter, each of which has its own centre and spread.
    fn conditioned(spreads: [f64; 4], slack: f64) -> Feature {
        let place = |run: usize| at(point(&[("level", run / 200)]), record(run, Vec::new()));
        let runs: Vec<RunRecord> = (0..800).map(place).collect();
        let value = |(run, noise): (usize, f64)| {
            [5.0, 900.0, -70.0, 30.0][run / 200] + spreads[run / 200] * noise
        };
        let values = normals(1, 800).into_iter().enumerate().map(value);
        let mut features = [Feature { slack, tolerated: 6.0, ..feature(values) }];
        condition(&mut features, &Vec::from_iter(&runs), 800);
        features.into_iter().next().unwrap()
    }

    /// The mean distance of a standard normal value from its centre.
    const DEVIATION: f64 = 0.79788;

    fn scales(feature: &Feature) -> [f64; 4] {
        [0, 200, 400, 600].map(|run| feature.scales.as_ref().unwrap().of(run))
    }

    #[test]
    fn each_cell_is_put_on_its_own_scale_and_so_are_slack_and_tolerance() {
        let spreads = [2.0, 5.0, 13.0, 20.0];
        let feature = conditioned(spreads, 0.01);
        for (level, values) in feature.values.chunks(200).enumerate() {
            assert_near(scales(&feature)[level] / spreads[level], DEVIATION, 0.12);
            assert_near(values.iter().map(|value| value.abs()).sum::<f64>() / 200.0, 1.0, 0.03);
        }
        assert_near(feature.tolerated * 10.0 * DEVIATION, 6.0, 0.6);
        assert_near(feature.slack * 10.0 * DEVIATION, 0.01, 0.001);
    }

    #[test]
    fn a_cell_that_hardly_varies_borrows_its_scale_from_the_others() {
        let [still, quiet, ..] = scales(&conditioned([0.0, 1e-3, 20.0, 20.0], 0.0));
        assert_near(still / 10.0, DEVIATION, 0.1);
        assert_near(quiet / still, 0.02, 1e-9);
        assert_eq!(scales(&conditioned([0.0; 4], 0.0)), [1.0; 4]);
    }
}
