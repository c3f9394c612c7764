//! The classifier test against its definition.

use crate::{Draws, assert_close};
use simwarden::stats::{self, Resampling};

/// For each row, how many of its `voters` nearest others are among the `first` rows.
fn votes_for_first(rows: &[Vec<f64>], first: usize, voters: usize) -> Vec<usize> {
    let variation = |feature: usize| {
        let mean = rows.iter().map(|row| row[feature]).sum::<f64>() / rows.len() as f64;
        rows.iter().map(|row| (row[feature] - mean).powi(2)).sum::<f64>()
    };
    let variations: Vec<f64> = (0..rows[0].len()).map(variation).collect();
    let distance = |a: usize, b: usize| -> f64 {
        variations.iter().enumerate().map(|(at, v)| (rows[a][at] - rows[b][at]).powi(2) / v).sum()
    };
    let votes = |run: usize| {
        let mut others: Vec<usize> = (0..rows.len()).filter(|&other| other != run).collect();
        others.sort_by(|&a, &b| distance(run, a).total_cmp(&distance(run, b)));
        others[..voters].iter().filter(|&&other| other < first).count()
    };
    (0..rows.len()).map(votes).collect()
}

#[test]
fn votes_and_accuracy_are_those_of_the_nearest_standardised_runs() {
    let mut draws = Draws::new();
    // In the first two designs, a run's votes can equal what chance gives it.
    for (n, m) in [(4, 6), (9, 8), (20, 50)] {
        let mut rows = draws.rows(n + m, 3);
        for (run, row) in rows.iter_mut().enumerate() {
            *row = vec![row[0] + f64::from(run < n), row[1] * 1e6, row[2] + 1000.0];
        }
        let voters = (n + m).isqrt();
        let votes = votes_for_first(&rows, n, voters);
        let (mut right_votes, mut accuracy) = (0.0, 0.0);
        for (run, &for_x) in votes.iter().enumerate() {
            let (right, size) = if run < n { (for_x, n) } else { (voters - for_x, m) };
            let share = right as f64 / voters as f64;
            let by_chance = (size - 1) as f64 / (n + m - 1) as f64;
            right_votes += share / size as f64 / 2.0;
            accuracy +=
                (f64::from(share > by_chance) + f64::from(share >= by_chance)) / size as f64 / 4.0;
        }
        let once = Resampling { resamples: 1, seed: 0 };
        let found = stats::classifier_test(&rows[..n], &rows[n..], once).unwrap();
        assert_close(found.statistic, right_votes, 1e-12);
        assert_close(found.effect, accuracy, 1e-12);
    }
}
