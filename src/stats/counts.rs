//! Chi-square and G tests of counts.

use super::count_model::CountModel;
use super::distance::{normalised, poisson_deviance};
use super::error::{Error, check_count, check_length, check_range};
use super::result::{Method, TestResult};
use super::tails::chi_square_above;
use rand::{SeedableRng, rngs::Xoshiro256PlusPlus};

/// The textbook 5 serves at a rate of 5%. At 0.1% it lets through several times too many alarms.
const AMPLE_EXPECTED: f64 = 100.0;
const MOST_DRAWS: u32 = 99_999;
/// Drawing stops at this many tables as extreme as the observed one (Besag and Clifford's rule).
const ENOUGH_HITS: u32 = 200;

/// Pearson's test of whether the rows of a table of counts share one distribution.
///
/// The effect is `sqrt(statistic / total)`. Columns that hold only zeros are left out. Unless
/// every expected count is ample, the p-value is exact or drawn with a seed made from the counts.
pub fn chi_square(table: &[impl AsRef<[u64]>]) -> Result<TestResult, Error> {
    homogeneity(&table.iter().map(AsRef::as_ref).collect::<Vec<_>>(), pearson)
}

/// [`chi_square`] with the log-likelihood ratio G as its statistic.
pub fn g_test(table: &[impl AsRef<[u64]>]) -> Result<TestResult, Error> {
    homogeneity(&table.iter().map(AsRef::as_ref).collect::<Vec<_>>(), likelihood_ratio)
}

/// Pearson's test of whether `counts` follow `weights`, which need not sum to 1.
///
/// A count where the weight is 0 gives a p-value of 0. Otherwise as [`chi_square`].
pub fn chi_square_fit(counts: &[u64], weights: &[f64]) -> Result<TestResult, Error> {
    fit(counts, weights, pearson)
}

/// [`chi_square_fit`] with the log-likelihood ratio G as its statistic.
pub fn g_test_fit(counts: &[u64], weights: &[f64]) -> Result<TestResult, Error> {
    fit(counts, weights, likelihood_ratio)
}

/// What one cell adds to the statistic, from its observed and expected count.
type CellTerm = fn(f64, f64) -> f64;

fn pearson(observed: f64, expected: f64) -> f64 {
    (observed - expected).powi(2) / expected
}

fn likelihood_ratio(observed: f64, expected: f64) -> f64 {
    2.0 * poisson_deviance(observed, expected)
}

fn check_total(name: &'static str, counts: &[u64]) -> Result<(), Error> {
    let total: f64 = counts.iter().map(|&count| count as f64).sum();
    check_range(name, total, (1.0..=1e11).contains(&total), "counts with a sum from 1 to 1e11")
}

fn homogeneity(table: &[&[u64]], term: CellTerm) -> Result<TestResult, Error> {
    check_count("table", table.len(), 2)?;
    for row in table {
        check_length("each row of the table", row.len(), table[0].len())?;
        check_total("each row of the table", row)?;
    }
    let column_sum = |column: usize| table.iter().map(|row| row[column]).sum();
    let sums: Vec<u64> = (0..table[0].len()).map(column_sum).collect();
    let cells = table.iter().flat_map(|row| row.iter().zip(&sums));
    let observed: Vec<u64> = cells.filter(|(_, sum)| **sum > 0).map(|(&count, _)| count).collect();
    let model = CountModel::Margins {
        rows: table.iter().map(|row| row.iter().sum()).collect(),
        columns: sums.into_iter().filter(|&sum| sum > 0).collect(),
    };
    Ok(test(&observed, &model, term))
}

fn fit(counts: &[u64], weights: &[f64], term: CellTerm) -> Result<TestResult, Error> {
    check_length("weights", weights.len(), counts.len())?;
    check_total("counts", counts)?;
    let cells = counts.iter().copied().zip(normalised("weights", weights)?);
    let (observed, shares): (Vec<u64>, _) = cells.filter(|&(_, share)| share > 0.0).unzip();
    let total = counts.iter().sum();
    if observed.iter().sum::<u64>() < total {
        return Ok(TestResult::new(f64::INFINITY, 0.0, f64::INFINITY, Method::Exact));
    }
    Ok(test(&observed, &CountModel::Shares { total, shares }, term))
}

fn test(observed: &[u64], model: &CountModel, term: CellTerm) -> TestResult {
    let expected = model.expected();
    let statistic_of = |cells: &[u64]| -> f64 {
        cells.iter().zip(&expected).map(|(&o, &e)| term(o as f64, e)).sum()
    };
    let statistic = statistic_of(observed);
    // The slack keeps rounding from parting two equally extreme tables.
    let is_extreme = |cells: &[u64]| statistic_of(cells) >= statistic * (1.0 - 1e-9) - 1e-12;
    let freedom = model.freedom() as f64;
    let ample = AMPLE_EXPECTED.max(5.0 * freedom.sqrt());
    let (p_value, method) = if freedom == 0.0 {
        (1.0, Method::Exact)
    } else if expected.iter().all(|&count| count >= ample) {
        (chi_square_above(statistic, freedom), Method::Asymptotic)
    } else if freedom == 1.0 {
        let extreme = model.tables_of_one_freedom().into_iter().filter(|cells| is_extreme(cells));
        (extreme.fold(0.0, |sum, cells| sum + model.ln_chance(&cells).exp()), Method::Exact)
    } else {
        (by_drawing(observed, model, &is_extreme), Method::MonteCarlo)
    };
    let effect = (statistic / observed.iter().sum::<u64>() as f64).sqrt();
    TestResult::new(statistic, p_value, effect, method)
}

fn by_drawing(observed: &[u64], model: &CountModel, is_extreme: &dyn Fn(&[u64]) -> bool) -> f64 {
    let bound = loose_p_value(observed, model);
    if bound < 1e-9 {
        return bound;
    }
    // One seed for all data would make the same sampling error every time.
    let seed = observed
        .iter()
        .fold(0, |seed: u64, &count| seed.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(count));
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let (mut cells, mut hits) = (observed.to_vec(), 0);
    for draws in 1..=MOST_DRAWS {
        model.draw(&mut rng, &mut cells);
        hits += u32::from(is_extreme(&cells));
        if hits == ENOUGH_HITS {
            return f64::from(hits) / f64::from(draws);
        }
    }
    let drawn = f64::from(hits + 1) / f64::from(MOST_DRAWS + 1);
    if hits == 0 { drawn.min(bound) } else { drawn }
}

/// A valid p-value that reaches below what drawing can show. It joins two: Chernoff's bound for
/// the oddest cell, and the chance of this table times the number of possible tables.
fn loose_p_value(observed: &[u64], model: &CountModel) -> f64 {
    let cells = observed.iter().zip(model.expected());
    let oddest = cells
        .map(|(&count, expected)| poisson_deviance(count as f64, expected))
        .fold(0.0, f64::max);
    let by_cell = 2.0 * observed.len() as f64 * (-oddest).exp();
    2.0 * by_cell.min((model.ln_chance(observed) + model.ln_table_count()).exp())
}
