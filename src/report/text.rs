//! A verdict as plain text, for a terminal 80 columns wide.

use std::fmt::{self, Display, Formatter};

use super::escape::printable;
use crate::verdict::{Reason, Signal, Verdict};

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
        page.list(&self.crashes, 3, "crashed runs", |page, crash| page.wrap(2, &crash.phrase()));
        page.list(&self.broken, 6, "broken facts", |page, broken| {
            page.wrap(2, &broken.phrase());
            page.wrap(4, &format!("first: {}", broken.first));
        });
        for claim in self.telling_claims() {
            page.wrap(2, &claim.phrase());
            page.list(&claim.evidence, 4, "findings", |page, sentence| page.wrap(4, sentence));
        }
        self.write_changes(&mut page);
        // A precision, as in `{verdict:.10}`, is the number of suspicious runs to list.
        let most = f.precision().unwrap_or(3);
        page.list(&self.telling_suspects(), most, "suspicious runs", |page, suspect| {
            page.wrap(2, &suspect.phrase());
            suspect.reasons(self).iter().for_each(|reason| page.wrap(4, reason));
        });
        if self.reason == Reason::Identical {
            page.wrap(2, &self.identity());
        }
        if let Some(reach) = self.reach().filter(|_| self.signal == Signal::Green) {
            page.wrap(2, &reach);
        }
        if let Some(region) = &self.region {
            page.wrap(2, &format!("where: {}", region.rule()));
            region.support().iter().for_each(|sentence| page.wrap(4, sentence));
        }
        self.shrunk.iter().for_each(|shrunk| page.wrap(2, &format!("smallest case: {shrunk}")));
        self.notes.iter().for_each(|note| page.wrap(2, note));
        let (replays, others): (Vec<_>, Vec<_>) =
            self.advice.iter().partition(|advice| advice.kind.is_harmless());
        replays.iter().for_each(|advice| page.offer(&advice.purpose, &advice.command));
        // Every report is named on one line, for scripts to find.
        self.report.iter().for_each(|path| page.line(2, &format!("report:  {}", path.display())));
        others.iter().for_each(|advice| page.offer(&advice.purpose, &advice.command));
        f.write_str(page.0.trim_end())
    }
}

impl Verdict {
    fn write_changes(&self, page: &mut Page) {
        // An account hides nothing that an approval would cover.
        let shown = if self.account.is_empty() { 6 } else { usize::MAX };
        let rows: Vec<[String; 4]> = self
            .changes
            .iter()
            .take(shown)
            .map(|change| self.wording().change_cells(change))
            .collect();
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
        page.more(self.changes.len(), shown, "metrics");
        self.onset().iter().for_each(|onset| page.wrap(2, onset));
    }
}

/// Splits text where a reader would pause, but not inside brackets.
fn clauses(text: &str) -> Vec<String> {
    let (mut clauses, mut is_open, mut in_brackets) = (Vec::<String>::new(), false, false);
    for word in text.split_whitespace() {
        let goes_on = in_brackets || (is_open && word != "and" && !word.starts_with('('));
        match clauses.last_mut().filter(|_| goes_on) {
            Some(clause) => clause.extend([" ", word]),
            None => clauses.push(word.to_owned()),
        }
        in_brackets = (in_brackets || word.starts_with(['[', '('])) && !word.contains([']', ')']);
        is_open = !word.ends_with([',', ';', ':']);
    }
    clauses
}

#[derive(Default)]
struct Page(String);

impl Page {
    /// Control characters in users' text are shown, never sent to the terminal.
    fn line(&mut self, indent: usize, text: &str) {
        self.0.extend([&" ".repeat(indent), &printable(text), "\n"]);
    }

    /// A command or a path is never broken, so that it can be pasted.
    fn offer(&mut self, purpose: &str, command: &str) {
        match format!("{purpose}:  {command}") {
            line if line.len() + 2 <= WIDTH => self.line(2, &line),
            _ => {
                self.line(2, &format!("{purpose}:"));
                self.line(4, command);
            }
        }
    }

    /// Breaks lines between clauses, and within one only if it is long.
    fn wrap(&mut self, indent: usize, text: &str) {
        let (mut line, mut margin) = (String::new(), indent);
        for clause in clauses(text) {
            let room = if clause.starts_with('(') { WIDTH - indent - 2 } else { WIDTH * 2 / 3 };
            let most = if clause.chars().count() <= room { 1 } else { usize::MAX };
            for piece in clause.splitn(most, ' ') {
                if !line.is_empty()
                    && margin + line.chars().count() + piece.chars().count() >= WIDTH
                {
                    self.line(margin, &std::mem::take(&mut line));
                    margin = indent + 2;
                }
                line.extend([if line.is_empty() { "" } else { " " }, piece]);
            }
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
