//! The tables and figures of one model's study, and the targets that it has to meet.

use std::fs;
use std::path::Path;

use simwarden::Outcome;

use crate::charts::Chart;
use crate::equivalent;
use crate::feeds::feeds;
use crate::mutants::Mutant;
use crate::scores::{ENSEMBLE, MVK, RULES, Scores, TESTER};
use crate::trial::BUDGETS;

/// Places in [`BUDGETS`].
const AT_12: usize = 0;
const AT_30: usize = 2;

/// The results for one model.
pub struct Report<'a> {
    /// The model's name.
    pub model: &'a str,
    /// How the unchanged model fared.
    pub original: Scores,
    /// How each mutant that compiles fared.
    pub mutants: Vec<(Mutant, Scores)>,
    /// The share of healthy runs with a p-value of 0.01 or less.
    pub healthy_flagged: f64,
}

impl Report<'_> {
    /// Prints the tables, as Markdown.
    pub fn print(&self) {
        let (all, faults) = (self.mutants.len(), self.faults().count());
        let crashed = self.faults().filter(|scores| scores.violations.is_none()).count();
        println!("\n## {}\n", self.model);
        println!(
            "{all} mutants: {} equivalent, {faults} faults, of which {crashed} crash",
            all - faults
        );
        println!("\n| Faults caught with | {} runs |", BUDGETS.map(|n| n.to_string()).join(" | "));
        println!("|---{}|", "|--:".repeat(BUDGETS.len()));
        for (rule, name) in RULES.iter().enumerate() {
            let counts = (0..BUDGETS.len()).map(|budget| self.caught(rule, budget).to_string());
            println!("| {name} | {} |", counts.collect::<Vec<_>>().join(" | "));
        }
        println!(
            "\nPyCECT, with {ENSEMBLE} approved runs and 3 new ones: {:.1}",
            self.mean(|scores| scores.cect) * faults as f64
        );
        println!(
            "The default test: {}, of which {} red, with {:.1} runs a fault",
            self.faults().filter(|scores| scores.default.fails).count(),
            self.faults().filter(|scores| scores.default.is_red).count(),
            self.mean(|scores| scores.default.runs as f64)
        );
        println!(
            "Single runs flagged: {:.1}% where 1% of healthy runs are; {:.1}% at p <= 0.01, as are \
             {:.1}% of healthy runs",
            100.0 * self.mean(|scores| scores.flagged[0]),
            100.0 * self.mean(|scores| scores.flagged[1]),
            100.0 * self.healthy_flagged
        );
        println!(
            "Two-sigma violations in a healthy run: {:.0}",
            self.original.violations.unwrap_or(0.0)
        );
        let is_fed = |(mutant, scores): &(Mutant, Scores)| {
            feeds(&mutant.line, scores.default.leader.as_ref()?)
        };
        let fed = Vec::from_iter(self.mutants.iter().filter_map(is_fed));
        let right = fed.iter().filter(|&&is_fed| is_fed).count();
        println!("The mutated line feeds the first row's metric: {right} of {}", fed.len());
        println!("\nNot caught with 30 runs:");
        for (mutant, scores) in self.mutants.iter().filter(|(_, s)| !s.caught[TESTER][AT_30]) {
            let later =
                if scores.caught[TESTER][AT_30 + 1] { "caught with 60" } else { "survives 60" };
            let fate =
                equivalent::reason(mutant).map_or(later.into(), |why| format!("equivalent: {why}"));
            println!("- {}: `{}`; {fate}", mutant.change, mutant.line);
        }
    }

    /// Writes faults caught against runs spent, and the paper's Figure 6.
    pub fn draw(&self, folder: &Path) -> Outcome {
        let (model, faults) = (self.model, self.faults().count());
        let line = |rule: usize| {
            let points =
                BUDGETS.iter().enumerate().map(|(at, &n)| (n as f64, self.caught(rule, at) as f64));
            (RULES[rule].to_owned(), points.collect())
        };
        let title = format!("{model}: faults caught, of {faults}");
        let caught =
            Chart::new(&title, "runs", faults as f64).lines(&[TESTER, 3, MVK, 6, 7].map(line));
        fs::write(folder.join(format!("{model}-caught.svg")), caught)?;

        let mut counts: Vec<f64> = self.mutants.iter().filter_map(|(_, s)| s.violations).collect();
        counts.sort_by(f64::total_cmp);
        let all = self.original.violations.into_iter().chain(counts);
        let bars: Vec<_> = all.map(|count| (String::new(), count / 1000.0)).collect();
        let largest = bars.iter().map(|bar| bar.1).fold(0.0, f64::max);
        let title = format!("{model}: thousands of two-sigma violations in a run");
        let chart =
            Chart::new(&title, "the original, then each mutant that does not crash", largest);
        Ok(fs::write(folder.join(format!("{model}-violations.svg")), chart.bars(&bars))?)
    }

    /// What the study sets out to show and did not. A sample of mutants is held to less.
    pub fn shortfalls(&self, is_sample: bool) -> Vec<String> {
        let missed = |rule, budget| self.faults().count() - self.caught(rule, budget);
        let fails = |scores: &Scores| {
            scores.default.fails || scores.caught[..MVK].iter().flatten().any(|&caught| caught)
        };
        let mut harmless = self.mutants.iter().filter(|(m, _)| equivalent::reason(m).is_some());
        let (ours, theirs) = (missed(TESTER, AT_30), missed(MVK, AT_30));
        let flagged = self.mean(|scores| scores.flagged[0]);
        let claims = [
            (!fails(&self.original), "the original never fails"),
            (!harmless.any(|(_, scores)| fails(scores)), "no equivalent mutant fails"),
            (ours <= theirs, "no more misses than MVK"),
            (is_sample || 2 * ours <= theirs, "at most half the misses of MVK"),
            (is_sample || missed(TESTER, AT_12) <= theirs, "MVK's 30-run catch with 12"),
            (
                is_sample || self.model != "flockers" || flagged >= 0.75,
                "75% of single runs flagged",
            ),
        ];
        let unmet = claims.into_iter().filter(|(holds, _)| !holds);
        unmet.map(|(_, claim)| format!("{}: {claim}", self.model)).collect()
    }

    fn faults(&self) -> impl Iterator<Item = &Scores> {
        let faults = self.mutants.iter().filter(|(mutant, _)| equivalent::reason(mutant).is_none());
        faults.map(|(_, scores)| scores)
    }

    fn caught(&self, rule: usize, budget: usize) -> usize {
        self.faults().filter(|scores| scores.caught[rule][budget]).count()
    }

    fn mean(&self, of: impl Fn(&Scores) -> f64) -> f64 {
        self.faults().map(of).sum::<f64>() / self.faults().count() as f64
    }
}
