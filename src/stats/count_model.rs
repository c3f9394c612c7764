//! The distribution of a table of counts when nothing is amiss. Cells are in row order.

use super::binomial::Binomial;
use rand::{RngExt, rngs::Xoshiro256PlusPlus};
use statrs::function::factorial::{ln_binomial, ln_factorial};

/// Every share and every margin is above zero.
pub(super) enum CountModel {
    /// One row, drawn with known shares.
    Shares { total: u64, shares: Vec<f64> },
    /// Rows that share one distribution, given the sums of the rows and the columns.
    Margins { rows: Vec<u64>, columns: Vec<u64> },
}

impl CountModel {
    pub fn freedom(&self) -> usize {
        match self {
            Self::Shares { shares, .. } => shares.len() - 1,
            Self::Margins { rows, columns } => (rows.len() - 1) * (columns.len() - 1),
        }
    }

    pub fn expected(&self) -> Vec<f64> {
        match self {
            Self::Shares { total, shares } => {
                shares.iter().map(|share| share * *total as f64).collect()
            }
            Self::Margins { rows, columns } => {
                let total = rows.iter().sum::<u64>() as f64;
                let row_of = |&row: &u64| {
                    columns.iter().map(move |&column| row as f64 * column as f64 / total)
                };
                rows.iter().flat_map(row_of).collect()
            }
        }
    }

    pub fn ln_chance(&self, cells: &[u64]) -> f64 {
        let orders = |counts: &[u64]| counts.iter().map(|&count| ln_factorial(count)).sum::<f64>();
        match self {
            Self::Shares { total, shares } => {
                let one_order: f64 =
                    cells.iter().zip(shares).map(|(&count, share)| count as f64 * share.ln()).sum();
                ln_factorial(*total) - orders(cells) + one_order
            }
            Self::Margins { rows, columns } => {
                orders(rows) + orders(columns) - orders(cells) - ln_factorial(rows.iter().sum())
            }
        }
    }

    /// The logarithm of an upper bound on the number of possible tables.
    pub fn ln_table_count(&self) -> f64 {
        let splits = |total: u64, parts: usize| ln_binomial(total + parts as u64 - 1, total);
        match self {
            Self::Shares { total, shares } => splits(*total, shares.len()),
            Self::Margins { rows, columns } => {
                columns.iter().map(|&sum| splits(sum, rows.len())).sum()
            }
        }
    }

    /// With one degree of freedom and a small expected count: every table whose chance is not
    /// negligible.
    pub fn tables_of_one_freedom(&self) -> Vec<Vec<u64>> {
        // A count expected below 100 exceeds this with a chance below 1e-300.
        const REACH: u64 = 700;
        let table = |count: u64| match self {
            Self::Shares { total, shares } => {
                let mut cells = vec![total.checked_sub(count)?; 2];
                cells[usize::from(shares[1] < shares[0])] = count;
                Some(cells)
            }
            Self::Margins { rows, columns } => {
                let (row, column) =
                    (usize::from(rows[1] < rows[0]), usize::from(columns[1] < columns[0]));
                let (smallest, mut cells) = (2 * row + column, vec![count; 4]);
                cells[smallest ^ 1] = rows[row].checked_sub(count)?;
                cells[smallest ^ 2] = columns[column].checked_sub(count)?;
                cells[smallest ^ 3] = rows[1 - row] - cells[smallest ^ 2];
                Some(cells)
            }
        };
        (0..=REACH).map_while(table).collect()
    }

    pub fn draw(&self, rng: &mut Xoshiro256PlusPlus, cells: &mut [u64]) {
        match self {
            Self::Shares { total, shares } => {
                let (mut left, mut ahead) = (*total, shares.clone());
                // Summing from the far end keeps tiny shares that a running subtraction would lose.
                for index in (1..ahead.len()).rev() {
                    ahead[index - 1] += ahead[index];
                }
                for ((cell, share), ahead) in cells.iter_mut().zip(shares).zip(ahead) {
                    *cell = draw_binomial(rng, left, share / ahead);
                    left -= *cell;
                }
            }
            Self::Margins { rows, columns } => {
                let (earlier, unplaced) = cells.split_at_mut(cells.len() - columns.len());
                unplaced.copy_from_slice(columns);
                for (row, &sum) in earlier.chunks_mut(columns.len()).zip(rows) {
                    let (mut left, mut ahead) = (sum, unplaced.iter().sum::<u64>());
                    for (cell, column) in row.iter_mut().zip(unplaced.iter_mut()) {
                        ahead -= *column;
                        *cell = draw_hypergeometric(rng, *column, ahead, left);
                        *column -= *cell;
                        left -= *cell;
                    }
                }
            }
        }
    }
}

fn draw_binomial(rng: &mut Xoshiro256PlusPlus, trials: u64, share: f64) -> u64 {
    if trials == 0 || share >= 1.0 {
        return trials;
    }
    let mode = (((trials + 1) as f64 * share) as u64).min(trials);
    let odds = share / (1.0 - share);
    let rise = |count: u64| (trials - count) as f64 / (count + 1) as f64 * odds;
    draw_around(rng, [0, mode, trials], Binomial { trials, share }.ln_mass(mode), rise)
}

/// The number of marked items among `taken` items.
fn draw_hypergeometric(rng: &mut Xoshiro256PlusPlus, marked: u64, others: u64, taken: u64) -> u64 {
    let (least, most) = (taken.saturating_sub(others), taken.min(marked));
    if least == most {
        return least;
    }
    let mode = (taken + 1) as f64 * (marked + 1) as f64 / (marked + others + 2) as f64;
    let mode = (mode as u64).clamp(least, most);
    let ln_mass = ln_binomial(marked, mode) + ln_binomial(others, taken - mode)
        - ln_binomial(marked + others, taken);
    let rise = |count: u64| {
        (marked - count) as f64 * (taken - count) as f64
            / ((count + 1) as f64 * (others + count + 1 - taken) as f64)
    };
    draw_around(rng, [least, mode, most], ln_mass, rise)
}

/// Inverts a distribution outward from its mode. `rise(k)` is the mass at `k + 1` over that at `k`.
fn draw_around(
    rng: &mut Xoshiro256PlusPlus,
    [least, mode, most]: [u64; 3],
    ln_mass: f64,
    rise: impl Fn(u64) -> f64,
) -> u64 {
    let (mut down, mut up) = (mode, mode);
    let (mut down_mass, mut up_mass) = (ln_mass.exp(), ln_mass.exp());
    let mut left = rng.random::<f64>() - up_mass;
    while left >= 0.0 && up_mass + down_mass > 1e-20 {
        up_mass *= if up < most { rise(up) } else { 0.0 };
        up += 1;
        left -= up_mass;
        if left < 0.0 {
            return up;
        }
        down_mass *= if down > least { 1.0 / rise(down - 1) } else { 0.0 };
        down = down.saturating_sub(1);
        left -= down_mass;
        if left < 0.0 {
            return down;
        }
    }
    mode
}
