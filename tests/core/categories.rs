//! Text and enum values: their summaries, and what a tolerance forgives.

use simwarden::prelude::*;
use simwarden::record::{Statistic, Window};
use simwarden::trackers::Capture;

use crate::support::*;

#[test]
fn a_category_is_summarised_as_the_number_of_its_values_would_be() {
    for (start, drawn) in [(0, 40), (0, 4), (1_000_000_000, 4)] {
        let mut stream = Stream::new(2, "labels");
        let (mut labels, mut counts) = (Capture::new("label"), Capture::new("count"));
        // Streaks and gaps, over several windows, with more labels than a short search covers.
        for step in (0..700).filter(|step| step % 50 < 30 || step % 7 == 0) {
            let drawn =
                Vec::from_iter((0..drawn).map(|_| stream.below(12 + step / 100).to_string()));
            labels.begin(start + step as u64);
            labels.agents(0, &drawn);
            counts.begin(start + step as u64);
            counts.model(drawn.iter().filter(|label| *label == "11").count());
        }
        let (labels, count) = (labels.finish().unwrap(), counts.finish().unwrap().remove(0));
        assert_eq!(labels.len(), 18);
        let label = labels.iter().find(|metric| &*metric.name == "label=11").unwrap();
        for window in count.windows() {
            let (label, count) = (label.summary(window), count.summary(window));
            let Some(mean) = count.get(Statistic::Mean) else { continue };
            assert!((label.get(Statistic::Count).unwrap() - mean).abs() < 1e-5);
            assert!((label.get(Statistic::Mean).unwrap() - mean / f64::from(drawn)).abs() < 1e-6);
            for (statistic, error) in [(Statistic::Change, 1e-4), (Statistic::Trend, 2e-3)] {
                let [own, theirs] =
                    [label, count].map(|summary| summary.get(statistic).unwrap_or(-9.0));
                assert!((own - theirs).abs() < error, "{statistic}, {window}: {own}, not {theirs}");
            }
        }
        assert!(label.summary(Window::WHOLE).get(Statistic::Change).is_some());
        let [own, theirs] = [label, &count].map(|metric| metric.trace.as_deref().unwrap());
        assert_eq!((own.width, &own.means), (theirs.width, &theirs.means));
    }
}

type Crowd = Toy<Vec<&'static str>>;

/// A crowd of `size` times 50 to 150, in which this share has the `label` and the rest are well.
fn crowd(home: &Home, size: f64, share: f64, label: &'static str) -> Tester<Crowd> {
    let draw = move |toy: &mut Crowd| {
        let count = size * (50 + toy.seed % 100) as f64;
        toy.state = (0..count as usize)
            .map(|_| if toy.stream.chance(share) { label } else { "well" })
            .collect();
    };
    toy(vec![], draw)
        .track(agents(|toy: &Crowd| &toy.state).each("state", |&state| state))
        .baseline(home.baseline())
        .runs(20)
}

#[test]
fn a_tolerance_forgives_a_small_move_in_a_share_and_not_a_lost_population_or_label() {
    let home = Home::new();
    _ = crowd(&home, 1.0, 0.3, "sick").record().unwrap();
    assert_eq!(crowd(&home, 1.0, 0.305, "sick").run().unwrap().signal, Signal::Amber);
    for tolerance in [Tolerance::Relative(0.1), Tolerance::Absolute(0.03)] {
        let signal = |size, share, label| {
            crowd(&home, size, share, label).tolerance("state", tolerance).run().unwrap().signal
        };
        assert_eq!(signal(1.0, 0.305, "sick"), Signal::Green);
        assert_ne!(signal(1.0, 0.4, "sick"), Signal::Green);
        assert_ne!(signal(0.6, 0.3, "sick"), Signal::Green);
        assert_ne!(signal(1.0, 0.3, "dead"), Signal::Green);
    }
}

#[test]
fn a_deterministic_share_is_held_to_its_tolerance() {
    let home = Home::new();
    let tester = |sick: usize, dead: usize| {
        let label = move |place| {
            ["dead", "sick", "well"][usize::from(place >= dead) + usize::from(place >= sick)]
        };
        toy(vec![], move |toy| toy.state = (0..1000).map(label).collect())
            .track(agents(|toy: &Crowd| &toy.state).each("state", |&state| state))
            .deterministic()
            .tolerance("state", Tolerance::Absolute(0.05))
            .baseline(home.baseline())
    };
    _ = tester(300, 0).record().unwrap();
    let signals = [(340, 0), (300, 10), (360, 0), (300, 60)]
        .map(|(sick, dead)| tester(sick, dead).run().unwrap().signal);
    assert_eq!(signals, [Signal::Green, Signal::Green, Signal::Red, Signal::Red]);
}
