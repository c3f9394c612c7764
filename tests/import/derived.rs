//! Relations between the columns of a table.

use simwarden::import::Import;
use simwarden::record::Statistic;
use simwarden::{Judge, Reason, Stream, Verdict};

/// Agents whose tax is a tenth of the income of the agent so many places on, and who earn 1 more
/// at each step. `order` shuffles the rows of each step.
fn table(header: &str, offset: usize, order: &str) -> String {
    let mut text = format!("{header}\n");
    for seed in 0..20 {
        let (mut stream, mut order) = (Stream::new(seed, "incomes"), Stream::new(seed, order));
        let incomes = Vec::from_iter((0..30).map(|_| stream.below(1000)));
        for step in 0..8 {
            let mut agents = Vec::from_iter(0..30);
            order.shuffle(&mut agents);
            for agent in agents {
                let (income, base) = (incomes[agent] + step, incomes[(agent + offset) % 30] + step);
                text += &format!("{seed},{step},{agent},{income},{}\n", base as f64 / 10.0);
            }
        }
    }
    text
}

fn compare(import: Import, before: &str, after: &str) -> Verdict {
    let folder = tempfile::tempdir().unwrap();
    let [before, after] = [("before.csv", before), ("after.csv", after)].map(|(name, text)| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    });
    let baseline = import.baseline(import.read([before]).unwrap()).unwrap();
    let runs = Import::new().like(&baseline).unwrap().read([after]).unwrap().into_runs().unwrap();
    Judge::new().compare("tax", &baseline, runs).unwrap()
}

#[test]
fn a_tax_on_the_neighbours_income_is_red_and_another_order_of_rows_is_not() {
    const HEADER: &str = "seed,step,agent,income,tax";
    let approved = table(HEADER, 0, "one");
    let verdict = compare(Import::new(), &approved, &table("seed,step,agent,Income,TAX", 1, "one"));
    assert_eq!(verdict.reason, Reason::Changed, "{verdict}");
    assert!(
        verdict.changes.iter().any(|own| &*own.metric == "correlation of income and tax"),
        "{verdict}"
    );
    assert_eq!(verdict.runs[0].get("each agent's change in income", Statistic::Mean), Some(1.0));
    assert!(compare(Import::new(), &approved, &table(HEADER, 0, "another")).passes());
}

#[test]
fn rows_without_ids_are_related_and_not_followed() {
    let import = || {
        Import::new()
            .column("agent", simwarden::import::Role::Ignore)
            .rows(simwarden::import::Rows::Agents)
    };
    let [approved, faulty] =
        [0, 1].map(|offset| table("seed,step,agent,income,tax", offset, "one"));
    let verdict = compare(import(), &approved, &faulty);
    assert_eq!(verdict.reason, Reason::Changed, "{verdict}");
    assert_eq!(verdict.runs[0].get("each agent's change in income", Statistic::Mean), None);
}
