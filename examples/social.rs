//! The tests of the WW paper, on a community of bots.

#[path = "models/community.rs"]
mod community;

use community::{Community, Entry, Fault};
use simwarden::events::{ActionCounts, Event, Events, graph};
use simwarden::prelude::*;
use simwarden::record::RunRecord;
use simwarden::stats::{
    Resampling, Separation, ablation, classifier_test, jensen_shannon, jensen_shannon_matrix,
};
use simwarden::{Expectation, Relation, Verdict};

const RAREST: &str = "create event";

fn events() -> Events<Community> {
    let event = |entry: &Entry| Event {
        actor: Some(entry.actor as u64),
        target: entry.target.map(|target| target as u64),
        observed: entry.seen_age.into(),
        error: entry.error.map(str::to_owned),
        ..Event::new(entry.action)
    };
    Events::each_step(|community: &Community| &community.log, event)
}

/// A community that runs for 6,000 actions.
fn community(name: &str, fault: Fault) -> Tester<Community> {
    Tester::new(name, move |seed| Community::new(seed, 0.2, fault))
        .steps(1000)
        .until(events().at_least(6000))
}

fn measured(fault: Fault) -> Tester<Community> {
    let friends = |community: &Community| {
        (community.ages.len(), Vec::from_iter(community.friendships.iter().copied()))
    };
    community("actions", fault)
        .track(events().actions("action"))
        .track(graph("friends", friends).at(Schedule::every(50)))
        .baseline("target/simwarden/examples/actions.json")
}

fn moderated(fault: Fault) -> Tester<Community> {
    let is_gone = |community: &Community, report: &Event| {
        report.target.is_some_and(|post| !community.posts[post as usize].is_visible)
    };
    community("moderation", fault).fact(events().then_within(
        "reported content is gone",
        5,
        |event| event.action == "report",
        is_gone,
    ))
}

fn show(title: &str, verdict: Verdict, expected: Signal) {
    println!("{title}\n{verdict}\n");
    assert_eq!(verdict.signal, expected);
}

fn properties() -> Outcome {
    let succeeds =
        || events().all(always("no action fails", |event: &Event| event.error.is_none()));
    show(
        "An end-to-end test:",
        community("end to end", Fault::None).fact(succeeds()).run()?,
        Signal::Green,
    );

    show("A social property:", moderated(Fault::None).run()?, Signal::Green);
    show(
        "The same, with a gap in moderation:",
        moderated(Fault::ModerationGap).run()?,
        Signal::Red,
    );

    let mingles = eventually("100 friendships form", 100, |community: &Community| {
        community.friendships.len() >= 100
    });
    let typical =
        community("typicality", Fault::None).expect(Expectation::typically(0.9, 0.8, mingles));
    show("A typicality check:", typical.run()?, Signal::Green);

    let older = Relation::model("more bots in their fifties", |seed| {
        Community::new(seed, 0.8, Fault::None)
    });
    let ages = community("ages", Fault::None)
        .track(events().each("age visited", |event| event.observed.as_u64()));
    show(
        "The age relation (Figure 2):",
        ages.relation(older.larger("age visited")).run()?,
        Signal::Green,
    );
    Ok(())
}

/// The share of each successful action in each run, and the actions' names.
fn shares(runs: &[RunRecord]) -> Outcome<(Vec<String>, Vec<Vec<f64>>)> {
    let counts = ActionCounts::of(runs, "action");
    let successful = Vec::from_iter(
        (0..counts.actions.len()).filter(|&action| !counts.actions[action].ends_with("failed")),
    );
    let rows = counts
        .distributions(0.0)?
        .iter()
        .map(|row| successful.iter().map(|&action| row[action]).collect())
        .collect();
    Ok((successful.iter().map(|&action| counts.actions[action].clone()).collect(), rows))
}

fn one_broken_run() -> Outcome {
    let mut runs = measured(Fault::None).runs(12).make_runs()?;
    runs[4] = measured(Fault::MediaCallsFail).runs(5).make_runs()?.remove(4);
    let matrix = jensen_shannon_matrix(&shares(&runs)?.1)?;
    println!("Jensen-Shannon distances between twelve runs (Figure 3):");
    for row in 0..12 {
        println!(
            "  {row:2} {}",
            String::from_iter(
                (0..12).map(|column| format!(" {:.2}", matrix.distance(row, column)))
            )
        );
    }
    let odd = matrix.odd_run().ok_or("no run stands out")?;
    println!("Run {} stands out.\n", odd.index);
    assert_eq!(odd.index, 4);
    Ok(())
}

fn disabled_follow_up() -> Outcome {
    let runs = [
        measured(Fault::None).make_runs()?,
        measured(Fault::NoMessageFollowUp).seed_set(1).runs(30).make_runs()?,
    ]
    .concat();
    let (actions, rows) = shares(&runs)?;
    println!("Two healthy runs, and one with the message follow-up disabled (Figure 4):");
    for (index, action) in actions.iter().enumerate() {
        println!(
            "  {action:14}{}",
            String::from_iter([0, 1, 60].map(|run| format!(" {:5.1}%", 100.0 * rows[run][index])))
        );
    }
    let distances = |offset: usize| {
        (0..30)
            .map(|run| jensen_shannon(&rows[run], &rows[run + offset]))
            .collect::<Result<Vec<_>, _>>()
    };
    let (same, different) = (distances(30)?, distances(60)?);
    let separation = Separation::learn(&same, &different)?;
    println!(
        "Distances: {:.3} between the healthy two, {:.3} to the third.",
        same[0], different[0]
    );
    println!(
        "From 30 pairs of each kind: threshold {:.3}, ROC AUC {:.2}.",
        separation.threshold, separation.auc
    );
    let classified = classifier_test(&rows[..60], &rows[60..], Resampling::default())?;
    println!("A classifier tells the two sets apart at p = {:.4}.", classified.p_value);
    assert!(separation.auc > 0.95 && classified.p_value < 0.01);
    let losses = ablation(&rows[0])?;
    let rarest =
        actions.iter().position(|action| action == RAREST).ok_or("no event was created")?;
    println!(
        "Losing the rarest action would move a run by {:.3}, less than healthy runs differ.\n",
        losses[rarest]
    );
    Ok(())
}

fn main() -> Outcome {
    // The replay commands that this example prints come back here.
    if std::env::var_os("SIMWARDEN_SEED").is_some() {
        let faulty = [
            moderated(Fault::ModerationGap),
            measured(Fault::NoMessageFollowUp),
            measured(Fault::Lost(RAREST)),
        ];
        for tester in faulty {
            println!("{}\n", tester.run()?);
        }
        return Ok(());
    }
    properties()?;
    one_broken_run()?;
    disabled_follow_up()?;
    show(
        "Approving the action counts and the graph:",
        measured(Fault::None).record()?,
        Signal::Green,
    );
    show(
        "With the message follow-up disabled:",
        measured(Fault::NoMessageFollowUp).run()?,
        Signal::Red,
    );
    let lost = measured(Fault::Lost(RAREST)).run()?;
    assert!(lost.changes.iter().any(|change| &*change.metric == "action=create event"));
    show("With the rarest action lost:", lost, Signal::Red);
    Ok(())
}
