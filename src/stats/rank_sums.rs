//! Exact null distributions of rank sums, given the ties. Ranks are doubled to make them whole.

use statrs::function::factorial::ln_binomial;

/// The most table updates spent on one exact p-value: some milliseconds.
const BUDGET: f64 = 3e7;

fn common_divisor(a: usize, b: usize) -> usize {
    if b == 0 { a } else { common_divisor(b, a % b) }
}

/// The lower and upper tail of the sum of a random subset of `ranks`, unless that is too costly.
pub(super) fn signed_rank_tails(ranks: &[usize], observed: usize) -> Option<(f64, f64)> {
    let unit = ranks.iter().fold(0, |unit, &rank| common_divisor(unit, rank));
    let most = ranks.iter().sum::<usize>() / unit;
    if most as f64 * ranks.len() as f64 > BUDGET {
        return None;
    }
    let mut mass = vec![0.0; most + 1];
    mass[0] = 1.0;
    let mut reach = 0;
    for step in ranks.iter().map(|rank| rank / unit) {
        for sum in (0..=reach).rev() {
            mass[sum] *= 0.5;
            mass[sum + step] += mass[sum];
        }
        reach += step;
    }
    let observed = observed / unit;
    Some((mass[..=observed].iter().sum(), mass[observed..].iter().sum()))
}

/// The lower and upper tail of Mann-Whitney's U, unless that is too costly. `ties` holds how often
/// each of at least two distinct values occurs, rising.
///
/// The commonest value stays out of the table, which keeps rare events cheap in large samples.
pub(super) fn rank_sum_tails(ties: &[usize], x_count: usize, twice_u: u64) -> Option<(f64, f64)> {
    let total: usize = ties.iter().sum();
    let y_count = total - x_count;
    if x_count > y_count {
        let mirrored = 2 * x_count as u64 * y_count as u64 - twice_u;
        return rank_sum_tails(ties, y_count, mirrored).map(|(lower, upper)| (upper, lower));
    }
    let commonest = (0..ties.len()).max_by_key(|&group| ties[group])?;
    let (mut others, mut common_rank, mut below) = (Vec::new(), 0, 0);
    for (group, &size) in ties.iter().enumerate() {
        let rank = 2 * below + size + 1;
        if group == commonest {
            common_rank = rank;
        } else {
            others.extend(std::iter::repeat_n(rank, size));
        }
        below += size;
    }
    let least = *others.first()?;
    let unit = others.iter().fold(0, |unit, rank| common_divisor(unit, rank - least)).max(1);
    let steps: Vec<usize> = others.iter().map(|rank| (rank - least) / unit).collect();
    let table = subset_sums(&steps, x_count.min(steps.len()))?;

    let observed = twice_u + x_count as u64 * (x_count as u64 + 1);
    let ways = |from: usize, chosen: usize| ln_binomial(from as u64, chosen as u64);
    let (mut lower, mut upper) = (0.0, 0.0);
    for (chosen, sums) in table.iter().enumerate() {
        let common = x_count - chosen;
        let weight = (ways(steps.len(), chosen) + ways(ties[commonest], common)
            - ways(total, x_count))
        .exp();
        let base = common as u64 * common_rank as u64 + chosen as u64 * least as u64;
        for (sum, mass) in sums.iter().enumerate() {
            let rank_sum = base + (sum * unit) as u64;
            lower += if rank_sum <= observed { weight * mass } else { 0.0 };
            upper += if rank_sum >= observed { weight * mass } else { 0.0 };
        }
    }
    Some((lower, upper))
}

/// Chernoff's upper bound on the chance that the rank sum of `size` values lies `offset` or farther
/// from its mean, on that side. It is derived with replacement, and by Hoeffding holds without.
pub(super) fn rank_sum_bound(ties: &[usize], size: f64, offset: f64) -> f64 {
    let total = ties.iter().sum::<usize>() as f64;
    let bound_at = |tilt: f64| {
        let (mut below, mut sum) = (0.0, 0.0);
        for tie in ties.iter().map(|&tie| tie as f64) {
            let centred_rank = below + (tie - total) / 2.0;
            sum += tie * (tilt * (centred_rank - offset / size)).exp();
            below += tie;
        }
        (sum / total).powf(size)
    };
    // Every tilt gives a bound, and they fall to a single minimum.
    let (mut best, mut tilt) = (1.0, offset.signum() / (2.0 * total));
    while tilt.abs() < 1.0 {
        let bound = bound_at(tilt);
        if bound > best {
            break;
        }
        (best, tilt) = (bound, tilt * 1.5);
    }
    best
}

/// For each size up to `most`, the distribution of the sum of a random subset of rising `steps`.
fn subset_sums(steps: &[usize], most: usize) -> Option<Vec<Vec<f64>>> {
    let largest = *steps.last()?;
    if largest == 0 {
        return Some(vec![vec![1.0]; most + 1]);
    }
    if steps.len() as f64 * most as f64 * (1.0 + most as f64 * largest as f64 / 4.0) > BUDGET {
        return None;
    }
    let mut table = vec![Vec::new(); most + 1];
    table[0].push(1.0);
    for (earlier, &step) in steps.iter().enumerate() {
        for size in (1..=most.min(earlier + 1)).rev() {
            let (smaller, rest) = table.split_at_mut(size);
            let (without, row) = (&smaller[size - 1], &mut rest[0]);
            let included = size as f64 / (earlier + 1) as f64;
            row.iter_mut().for_each(|mass| *mass *= 1.0 - included);
            row.resize(without.len() + step, 0.0);
            for (mass, added) in row[step..].iter_mut().zip(without) {
                *mass += included * added;
            }
        }
    }
    Some(table)
}
