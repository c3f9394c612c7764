//! A verdict as plain text, for a terminal 80 columns wide.

use std::fmt::{self, Display, Formatter};

use super::numbers::{counted, digits};
use crate::judge::{Reason, Signal, Verdict};

const WIDTH: usize = 80;

impl Display for Signal {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Green => "GREEN",
            Self::Amber => "AMBER",
            Self::Red => "RED",
        })
    }
}

impl Display for Verdict {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut page = Page::default();
        page.wrap(0, &format!("{}: {}, {}", self.name, self.signal, self.headline()));
        page.list(&self.crashes, 3, "crashed runs", |page, crash| {
            page.wrap(2, &format!("{}, step {}: {}", crash.run, crash.step, crash.cause));
        });
        page.list(&self.broken, 6, "broken facts", |page, broken| {
            page.wrap(2, &broken.phrase());
            page.wrap(4, &format!("first: {}", broken.first));
        });
        for claim in self
            .claims
            .iter()
            .filter(|claim| claim.signal != Signal::Green || self.signal == Signal::Green)
        {
            page.wrap(
                2,
                &format!(
                    "{}: {} ({})",
                    claim.name,
                    claim.signal,
                    counted(claim.runs as u64, "seed")
                ),
            );
            page.list(&claim.evidence, 4, "findings", |page, sentence| page.wrap(4, sentence));
        }
        self.write_changes(&mut page);
        // A precision, as in `{verdict:.10}`, is the number of suspicious runs to list.
        self.write_suspects(&mut page, f.precision().unwrap_or(3));
        self.write_sensitivity(&mut page);
        self.region.iter().for_each(|region| page.wrap(2, &format!("where: {region}")));
        self.shrunk.iter().for_each(|shrunk| page.wrap(2, &format!("smallest case: {shrunk}")));
        self.notes.iter().for_each(|note| page.wrap(2, note));
        for advice in &self.advice {
            // A command is never broken, so that it can be pasted.
            match format!("{}:  {}", advice.purpose, advice.command) {
                line if line.len() + 2 <= WIDTH => page.line(2, &line),
                _ => {
                    page.line(2, &format!("{}:", advice.purpose));
                    page.line(4, &advice.command);
                }
            }
        }
        f.write_str(page.0.trim_end())
    }
}

impl Verdict {
    fn write_changes(&self, page: &mut Page) {
        const SHOWN: usize = 6;
        let rows: Vec<[String; 4]> =
            self.changes.iter().take(SHOWN).map(|change| self.change_cells(change)).collect();
        let width =
            |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let [first, second, third, fourth] = [0, 1, 2, 3].map(width);
        for [metric, place, values, effect] in &rows {
            if first + second + third + fourth + 8 <= WIDTH {
                page.line(
                    2,
                    &format!("{metric:first$}  {place:second$}  {values:third$}  {effect}"),
                );
            } else {
                page.wrap(2, &format!("{metric}: {place}"));
                page.line(6, &format!("{values:third$}  {effect}"));
            }
        }
        page.more(self.changes.len(), SHOWN, "metrics");
        let first_seen =
            self.first_seen.map(|window| format!("first seen in {}", self.window(window)));
        let clearest = self
            .clearest_run
            .as_ref()
            .filter(|_| !rows.is_empty())
            .map(|run| format!("clearest run: {run}"));
        page.wrap(2, &Vec::from_iter(first_seen.into_iter().chain(clearest)).join("; "));
    }

    fn write_suspects(&self, page: &mut Page, most: usize) {
        // Beside a red, or in a comparison that went well, only runs that are far out are news.
        let is_ranking = matches!(self.reason, Reason::Ranked | Reason::Replayed);
        if self.signal == Signal::Red || self.reason == Reason::Recorded {
            return;
        }
        let shown: Vec<_> =
            self.suspects.iter().filter(|suspect| suspect.is_far || is_ranking).collect();
        page.list(&shown, most, "suspicious runs", |page, suspect| {
            page.wrap(2, &format!("{} is odd (p = {})", suspect.run, digits(suspect.p_value, 2)));
            suspect
                .repeats
                .iter()
                .for_each(|repeats| page.wrap(4, &format!("odd again on {repeats} fresh seeds")));
            suspect.oddities.iter().for_each(|oddity| page.wrap(4, &self.oddity_phrase(oddity)));
        });
    }

    fn write_sensitivity(&self, page: &mut Page) {
        const SHOWN: usize = 4;
        if self.signal != Signal::Green {
            return;
        }
        if self.reason == Reason::Identical {
            page.wrap(2, "any shift beyond rounding would have shown");
        }
        if !self.sensitivity.is_empty() {
            let mut phrases: Vec<String> =
                self.sensitivity.iter().take(SHOWN).map(|each| each.phrase()).collect();
            phrases.extend(
                (self.sensitivity.len() > SHOWN)
                    .then(|| format!("and {} more", self.sensitivity.len() - SHOWN)),
            );
            page.wrap(
                2,
                &format!("would have caught these shifts in the mean: {}", phrases.join(", ")),
            );
        }
    }
}

#[derive(Default)]
struct Page(String);

impl Page {
    /// Control characters in users' text are shown, never sent to the terminal.
    fn line(&mut self, indent: usize, text: &str) {
        self.0.extend(std::iter::repeat_n(' ', indent));
        for character in text.chars() {
            match character.is_control() {
                true => self.0.extend(character.escape_default()),
                false => self.0.push(character),
            }
        }
        self.0.push('\n');
    }

    fn wrap(&mut self, indent: usize, text: &str) {
        let (mut line, mut margin) = (String::new(), indent);
        for word in text.split_whitespace() {
            if !line.is_empty() && margin + line.chars().count() + 1 + word.chars().count() > WIDTH
            {
                self.line(margin, &std::mem::take(&mut line));
                margin = indent + 2;
            }
            line.extend([if line.is_empty() { "" } else { " " }, word]);
        }
        if !line.is_empty() {
            self.line(margin, &line);
        }
    }

    fn list<T>(&mut self, items: &[T], shown: usize, noun: &str, write: impl Fn(&mut Self, &T)) {
        items.iter().take(shown).for_each(|item| write(self, item));
        self.more(items.len(), shown, noun);
    }

    fn more(&mut self, count: usize, shown: usize, noun: &str) {
        if count > shown {
            self.line(2, &format!("and {} more {noun}", count - shown));
        }
    }
}
