//! Where the rank and binomial tests leave their exact methods, and how they fare beyond.

use crate::{assert_close, ln_choose, ramp};
use simwarden::stats::Alternative::{Greater, Less, TwoSided};
use simwarden::stats::Method::{Asymptotic, Exact};
use simwarden::stats::{self, kolmogorov_smirnov, mann_whitney, wilcoxon};

/// `count` values, of which `events` are distinct and above 0, and the rest are 0.
fn rare(count: u32, events: u32, offset: f64) -> Vec<f64> {
    let event = |i| 1.0 + (f64::from(i) + offset) / f64::from(events);
    (0..count).map(|i| if i < events { event(i) } else { 0.0 }).collect()
}

/// So many zeros, ones and so on.
fn repeated(counts: &[u64]) -> Vec<f64> {
    (0..).zip(counts).flat_map(|(value, &count)| vec![f64::from(value); count as usize]).collect()
}

#[test]
fn the_methods_change_where_the_manual_says() {
    for (x, y, method) in [
        (ramp(25, 0.001), ramp(100, 0.0), Exact),
        (ramp(26, 0.001), ramp(26, 0.0), Asymptotic),
        (ramp(1000, 0.0001), ramp(3, 0.0), Exact),
        // 25 and 24 zeros among 60 values.
        (rare(30, 17, 0.5), rare(30, 18, 0.25), Exact),
        (rare(30, 18, 0.5), rare(30, 18, 0.25), Asymptotic),
    ] {
        assert_eq!(mann_whitney(&x, &y, Less).unwrap().method, method);
    }
    for (x, method) in [
        (ramp(60, 1.0), Exact),
        (ramp(61, 1.0), Asymptotic),
        ([ramp(41, 2.0), vec![1.0; 29]].concat(), Exact),
        ([ramp(42, 2.0), vec![1.0; 28]].concat(), Asymptotic),
        (vec![1.0; 6000], Asymptotic),
    ] {
        assert_eq!(wilcoxon(&x, &vec![0.0; x.len()], Less).unwrap().method, method);
    }
    for (count, method) in [(5000, Exact), (5001, Asymptotic)] {
        let found = kolmogorov_smirnov(&ramp(4000, 0.0), &ramp(count, 0.0), TwoSided).unwrap();
        assert_eq!(found.method, method);
    }
}

#[test]
fn approximations_continue_the_exact_methods() {
    for side in [TwoSided, Less] {
        let [exact, limit] = [5000, 5001].map(|count| {
            kolmogorov_smirnov(&ramp(5000, 0.0), &ramp(count, 0.030_05), side).unwrap()
        });
        assert_eq!((exact.method, limit.method), (Exact, Asymptotic));
        assert_close(limit.p_value, exact.p_value, 0.1);
    }
}

/// The expected values come from scipy's `kstwobign.sf`.
#[test]
fn kolmogorovs_limit_matches_scipy() {
    for (shift, expected) in [(0.0, 1.0), (0.01, 0.9736814067219394), (0.03, 0.034247205529311125)]
    {
        let found = kolmogorov_smirnov(&ramp(4000, 0.0), &ramp(5001, shift), TwoSided).unwrap();
        assert_close(found.p_value, expected, 1e-9);
    }
}

/// The expected value comes from scipy's `mannwhitneyu`.
#[test]
fn the_far_tail_of_26_values_is_the_normal_one() {
    let found = mann_whitney(&ramp(26, 2.0), &ramp(2000, 0.0), Greater).unwrap();
    assert_close(found.p_value, 8.731332957604704e-19, 1e-7);
}

#[test]
fn many_differences_of_one_size_make_the_sign_test() {
    let found = wilcoxon(&repeated(&[360, 0, 440]), &[1.0; 800], Greater).unwrap();
    assert_close(found.p_value, stats::binomial(440, 800, 0.5, Greater).unwrap().p_value, 1e-9);
}

#[test]
fn three_values_are_ranked_exactly_in_large_samples() {
    let (x, all) = ([30, 21, 9], [900, 401, 200]);
    let twice_rank = [901, 2202, 2803];
    let rank_sum = |counts: [u64; 3]| (0..3).map(|i| counts[i] * twice_rank[i]).sum::<u64>();
    let ways = |counts: [u64; 3]| (0..3).map(|i| ln_choose(all[i], counts[i])).sum::<f64>();
    let exact: f64 = (0..=60)
        .flat_map(|a| (0..=60 - a).map(move |b| [a, b, 60 - a - b]))
        .filter(|&counts| rank_sum(counts) >= rank_sum(x))
        .map(|counts| (ways(counts) - ln_choose(1501, 60)).exp())
        .sum();
    let y = [0, 1, 2].map(|i| all[i] - x[i]);
    assert_close(mann_whitney(&repeated(&x), &repeated(&y), Greater).unwrap().p_value, exact, 1e-9);
}

/// The expected values come from scipy's `pearson3` and `norm`, at the moments of a sample of the
/// pooled ranks, and a quarter of the number of zeros nearer to the mean.
#[test]
fn rare_events_in_samples_too_large_to_enumerate() {
    let many = rare(20_000, 400, 0.25);
    let found = mann_whitney(&rare(200, 12, 0.5), &many, Greater).unwrap();
    assert_eq!(found.method, Asymptotic);
    assert_close(found.p_value, 0.0010826934511424513, 1e-7);
    let mirrored = mann_whitney(&many, &rare(200, 12, 0.5), Less).unwrap();
    assert_close(mirrored.p_value, found.p_value, 1e-9);
    // Only the skewness correction keeps the far tail near the truth here.
    let by_count = stats::binomial(12, 412, 200.0 / 20_200.0, Greater).unwrap();
    assert_close(found.p_value, by_count.p_value, 0.1);

    let light_side = mann_whitney(&rare(200, 1, 0.5), &many, Less).unwrap();
    assert_close(light_side.p_value, 0.10321582917241501, 1e-7);
}

#[test]
fn seeing_no_rare_event_is_as_unsurprising_as_it_is_likely() {
    for (count, events) in [(100, 550), (30, 400)] {
        let found = mann_whitney(&vec![0.0; count], &rare(20_000, events, 0.0), Less).unwrap();
        let all = 20_000 + count as u64;
        let ways = |from| ln_choose(from, count as u64);
        let exact = (ways(all - u64::from(events)) - ways(all)).exp();
        assert_eq!(found.method, Asymptotic);
        assert!((0.8 * exact..1.5 * exact).contains(&found.p_value), "{found:?}, not {exact}");
    }
}

#[test]
fn a_few_values_beyond_very_many_can_fail_at_a_small_rate() {
    // Three shares that fall short of 1 by 0.03 in all: the chance is near 0.03^3 / 6.
    let (few, exact) = ([19_700.5, 19_800.5, 19_900.5], 4.5e-6);
    // Ties at the far end change nothing of that, but make the ranks lopsided.
    for floor in [0, 6000] {
        let many: Vec<f64> = (0..20_000).map(|value| f64::from(value.max(floor))).collect();
        for found in [mann_whitney(&few, &many, Greater), mann_whitney(&many, &few, Less)] {
            assert!((exact..10.0 * exact).contains(&found.clone().unwrap().p_value), "{found:?}");
        }
    }
}

#[test]
fn both_tails_of_a_fair_coin_count_in_very_many_trials() {
    for trials in [100_000_000, 100_000_001] {
        let p_value = |side| stats::binomial(49_980_000, trials, 0.5, side).unwrap().p_value;
        assert_close(p_value(TwoSided), 2.0 * p_value(Less), 1e-5);
    }
}
